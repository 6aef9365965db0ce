"""Find the comments or forum posts on a page of any site."""

import re
from collections import Counter
from urllib.parse import urldefrag

from lxml import etree

from icefire.collect.extract import bylines, document
from icefire.collect.extract.blocks import find_blocks
from icefire.collect.extract.fields import split_blocks
from icefire.collect.extract.marks import find_marks
from icefire.collect.extract.replies import find_parents
from icefire.collect.extract.roles import Element, roles
from icefire.records import Comment, content_id

PINGBACK = re.compile(r"(?:Ping|Track)back\b|\[(?:…|\.\.\.)\].*\[(?:…|\.\.\.)\]$", re.DOTALL)


def extract_comments(
    html: bytes | str, url: str = "", language: str | None = None
) -> list[Comment]:
    """The comments on a page in their order, without the article, pingbacks or forms.

    Their `thread` is the page's address, and `parent` is the `id` of the comment that one answers.
    `language` helps to read dates where the page does not state its own.
    """
    return comments_in(document.parse(html), url, language)


def comments_in(root: Element, url: str, language: str | None) -> list[Comment]:
    """The same for a parsed page, which is taken apart in the process."""
    page = urldefrag(url).url
    etree.strip_elements(root, "head", *document.NEVER_PROSE, with_tail=False)
    marks = find_marks(root)
    blocks = find_blocks(root, marks)
    if not blocks:
        return []
    anchors = _anchors(blocks)
    parents = find_parents(blocks, anchors)
    for block in blocks:
        block.getparent().remove(block)
    by_people = [not _is_automatic(block) for block in blocks]
    signatures, texts = zip(*split_blocks(blocks, marks), strict=True)
    names = bylines.names(signatures)
    dates = bylines.dates(signatures, document.languages(root, page, language))
    ids = [
        f"{page}#{anchor or content_id(*content)}"
        for anchor, *content in zip(anchors, names, dates, texts, strict=True)
    ]
    comments = {
        id_: Comment(
            id_,
            text,
            page or None,
            None if parent is None else ids[parent],
            name,
            date,
            id_ if anchor else page or None,
        )
        for id_, text, parent, name, date, anchor, by_person in zip(
            ids, texts, parents, names, dates, anchors, by_people, strict=True
        )
        if text and by_person and not PINGBACK.match(text)
    }
    return list(comments.values())


def _anchors(blocks: list[Element]) -> list[str | None]:
    """The name by which the page itself points to each block, where it has one of its own."""
    anchors = list(map(_anchor, blocks))
    counts = Counter(anchors)
    return [anchor if counts[anchor] == 1 else None for anchor in anchors]


def _anchor(block: Element) -> str | None:
    for element in (block, *block[:2]):
        name = element.get("id") or element.get("name") or element.get("data-id") or ""
        if re.search(r"\d", name):
            return re.sub(r"^(?:li|div|js)-", "", name)
    return None


def _is_automatic(block: Element) -> bool:
    return any("not a person" in roles(element) for element in block.iter("*"))
