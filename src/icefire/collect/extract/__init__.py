"""Find the comments or forum posts on a page of any site."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from urllib.parse import urldefrag

from lxml import etree

from icefire.collect.addresses import thread_key
from icefire.collect.extract import document
from icefire.collect.extract.blocks import find_blocks
from icefire.collect.extract.bylines import Bylines
from icefire.collect.extract.marks import Marks, find_marks
from icefire.collect.extract.replies import find_parents
from icefire.collect.extract.roles import Element, forget_page
from icefire.collect.extract.texts import (
    is_automatic,
    place_of_text,
    take_apart,
    with_titles,
    without_template,
)
from icefire.records import Comment, content_id

NEVER_PROSE = ("script", "style", "template", "svg", "nav", "select", "textarea", "label", "button")
SAMPLE_BLOCKS = 6  # a template is learnt from this many


def extract_comments(
    html: bytes | str, url: str = "", language: str | None = None
) -> list[Comment]:
    """The comments on a page in their order, without the article, pingbacks or forms.

    A comment's `parent` is the `id` of the one that it answers. `language` helps to read a page
    that does not state its own language or encoding.
    """
    text = html if isinstance(html, str) else document.decode(html, language or "en")
    return comments_in(document.parse(text), url, language)


def comments_in(root: Element, url: str, language: str | None) -> list[Comment]:
    """The same for a parsed page, which is taken apart in the process."""
    try:
        return _comments(root, url, language)
    finally:
        forget_page()


def _comments(root: Element, url: str, language: str | None) -> list[Comment]:
    etree.strip_elements(root, "head", *NEVER_PROSE, with_tail=False)
    marks = find_marks(root)
    blocks = find_blocks(root, marks)
    anchors = _anchors(blocks)
    parents = find_parents(blocks, anchors)
    found = list(_read(blocks, marks, document.languages(root, url, language))) if blocks else []
    thread, page = thread_key(url), urldefrag(url).url
    names = [anchor or content_id(*content) for anchor, content in zip(anchors, found, strict=True)]
    comments = {
        name: Comment(
            id=f"{thread}#{name}",
            text=text,
            thread=thread or None,
            parent=None if parent is None else f"{thread}#{names[parent]}",
            author=author,
            created=created,
            url=(f"{page}#{name}" if name == anchor else page) if page else None,
        )
        for name, anchor, parent, (text, author, created) in zip(
            names, anchors, parents, found, strict=True
        )
        if text
    }
    return list(comments.values())


def _read(
    blocks: list[Element], marks: Marks, languages: list[str]
) -> Iterator[tuple[str, str | None, str | None]]:
    """The text, author and date of each block. One that no person wrote has no text."""
    for block in blocks:
        block.getparent().remove(block)  # which takes replies out of their parents
    sample = [block for block in blocks if not is_automatic(block)]
    sample = sample[:: max(1, len(sample) // SAMPLE_BLOCKS)][:SAMPLE_BLOCKS]
    bylines = Bylines(sample, marks, languages)
    place = place_of_text(sample, bylines)
    parts = [take_apart(block, place, bylines) for block in blocks]
    signatures, _, texts = zip(*parts, strict=True)
    whole = with_titles(parts, texts if place.is_pure else without_template(texts))
    return zip(
        whole, (byline.name for byline in signatures), bylines.dates(signatures), strict=True
    )


def _anchors(blocks: list[Element]) -> list[str | None]:
    """The name by which the page itself points to each block, where it has one of its own."""
    anchors = list(map(_anchor, blocks))
    counts = Counter(anchors)
    return [anchor if counts[anchor] == 1 else None for anchor in anchors]


def _anchor(block: Element) -> str | None:
    for element in chain([block], block[:2], islice(block.iterdescendants("div", "table"), 3)):
        name = element.get("id") or element.get("name") or element.get("data-id") or ""
        if re.search(r"\d", name):
            return re.sub(r"^(?:li|div|js)-", "", name)
    return None
