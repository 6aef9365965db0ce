"""Part each block into its byline and its text, by comparing the blocks with one another."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from icefire.collect.extract.bylines import Byline, Bylines
from icefire.collect.extract.judge import LENGTH
from icefire.collect.extract.roles import Element, roles, shape
from icefire.markup import element_text

PROSE_TAGS = {"p", "b", "i", "em", "strong", "u", "ul", "ol", "pre", "code", "blockquote"}
NAMED_WEIGHT = 3  # for an element that the page itself calls the text
CONTROL_CHARACTERS = 60  # a longer "read more" holds the rest of the comment
BYLINE = "\ue000"  # stands where a name or date was taken out of a text
BYLINE_REST_CHARACTERS = 40


class Place(NamedTuple):
    """Where in a block its text is."""

    shapes: tuple[str, ...] = ()  # of the element, and of its parent if it has no name
    is_pure: bool = False  # the byline is not in it


def place_of_text(sample: list[Element], bylines: Bylines) -> Place:
    """Each piece of prose votes for its holder, unless most blocks have the very same words."""
    pieces = [list(_prose(block)) for block in sample]
    seen = Counter(text for found in pieces for text in {text for _, text in found})
    votes: Counter[Place] = Counter()
    for block, found in zip(sample, pieces, strict=True):
        parts = bylines.find(block, None).elements
        byline = {element for part in parts for element in part.iter()}
        signed = {block, *byline, *(outer for part in parts for outer in part.iterancestors())}
        lengths: Counter[Element] = Counter()
        for element, text in found:
            if element not in byline and seen[text] <= max(1, len(sample) / 2):
                lengths[_holder(element, signed)] += len(text)
        for holder, length in lengths.items():
            is_pure = holder not in signed
            weight = NAMED_WEIGHT if is_pure and "body" in roles(holder) else 1
            votes[Place(_shapes(holder, block), is_pure)] += round(10 * weight * length**0.3)
    return max(votes, key=votes.__getitem__, default=Place())


def take_apart(block: Element, place: Place, bylines: Bylines) -> tuple[Byline, str]:
    """The block must hold no other, and is of no use afterwards."""
    tag = place.shapes[0].partition(".")[0] if place.shapes else None
    inner = block.iterdescendants(etree.Element if tag is None or ":" in tag else tag)
    body = next((element for element in inner if _shapes(element, block) == place.shapes), block)
    is_pure = place.is_pure and body is not block
    byline = bylines.find(block, body if is_pure else None)
    for extra in list(_extras(body, byline, is_pure)):
        extra.clear(keep_tail=True)
        extra.text = BYLINE if extra in byline.elements else None
    text = element_text(body)
    return byline, _without_byline(text) if BYLINE in text else text


def without_template(texts: list[str]) -> list[str]:
    """Drop the lines that nearly all comments have, such as "Reply" or "Posts: 12"."""
    patterns = [[re.sub(r"\d+", "", line) for line in text.split("\n")] for text in texts]
    seen = Counter(pattern for lines in patterns for pattern in set(lines) if pattern)
    often = max(2, 0.8 * len(texts))

    def own_lines(text: str, lines: list[str]) -> str:
        pairs = zip(text.split("\n"), lines, strict=True)
        return "\n".join(line for line, pattern in pairs if seen[pattern] <= often).strip() or text

    return list(map(own_lines, texts, patterns))


def _shapes(element: Element, block: Element) -> tuple[str, ...]:
    if element is block:
        return ()
    own, parent = shape(element), element.getparent()
    if own != element.tag:
        return (own,)
    # Cells and other nameless elements are told apart by their position.
    twins = sum(shape(other) == own for other in element.itersiblings(preceding=True))
    return (own, str(twins), *_shapes(parent, block))


def _prose(block: Element) -> Iterator[tuple[Element, str]]:
    """Each piece of text that is not a link, a title or a note about the author."""
    if text := (block.text or "").strip():
        yield block, text
    walk = etree.iterwalk(block, events=("start",))
    next(walk)
    for _, element in walk:
        if tail := (element.tail or "").strip():
            yield element.getparent(), tail
        if element.tag == "a" or _is_extra(element, with_titles=True):
            walk.skip_subtree()
        elif text := (element.text or "").strip():
            yield element, text


def _extras(body: Element, byline: Byline, is_pure: bool) -> Iterator[Element]:
    walk = etree.iterwalk(body, events=("start",))
    next(walk)
    for _, element in walk:
        if element in byline.elements or _is_extra(element, with_titles=not is_pure):
            walk.skip_subtree()
            yield element


def _is_extra(element: Element, with_titles: bool) -> bool:
    found = roles(element)
    if element.tag == "form" or "aside" in found:
        return True
    if "body" in found or not ("controls" in found or (with_titles and "title" in found)):
        return False
    if any("body" in roles(inner) for inner in element.iterdescendants("div", "p")):
        return False
    prose = LENGTH(element) - sum(map(LENGTH, element.iter("a")))
    return "title" in found or bool(prose < CONTROL_CHARACTERS)


def _holder(element: Element, signed: set[Element]) -> Element:
    """The nearest element named as the text, or else the widest that keeps clear of the byline."""
    body = widest = None
    for outer in (element, *element.iterancestors()):
        if outer in signed:
            break
        widest, found = outer, roles(outer)
        if "quote" in found:
            body = None
        elif body is None and "body" in found and not _is_paragraph(outer):
            body = outer
    if body is not None:
        return body
    if widest is None:
        return element
    return widest.getparent() if widest.tag in PROSE_TAGS or _is_paragraph(widest) else widest


def _is_paragraph(element: Element) -> bool:
    """Paragraphs may be named as text too, but they come in numbers."""
    neighbours = (
        other for other in (element.getprevious(), element.getnext()) if other is not None
    )
    return shape(element) != element.tag and shape(element) in map(shape, neighbours)


def _without_byline(text: str) -> str:
    """What is left on a byline is words such as "wrote", unless the comment starts there."""
    lines = text.split("\n")
    kept = [line for line in lines if BYLINE not in line or len(line) > BYLINE_REST_CHARACTERS]
    rest = "\n".join(kept).strip() or text
    return re.sub(rf"[ ,|·–-]?{BYLINE}[ ,:|·–{BYLINE}-]*", " ", rest).strip()
