"""Part each block into its author, date and text, by comparing the blocks with one another."""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from icefire.collect.extract.bylines import Byline, find_byline
from icefire.collect.extract.marks import Marks
from icefire.collect.extract.roles import Element, roles, shape
from icefire.markup import element_text

SAMPLE_BLOCKS = 8  # the place of the text is decided from this many
PROSE_TAGS = {"p", "a", "b", "i", "em", "strong", "u", "br", "ul", "ol", "li", "pre", "code"}
BYLINE = "\ue000"  # stands where a name or date was taken out of a text
BYLINE_REST_CHARACTERS = 40


def split_blocks(blocks: list[Element], marks: Marks) -> list[tuple[Byline, str]]:
    """The blocks must not lie inside one another. They are taken apart in the process."""
    sample = blocks[:: max(1, len(blocks) // SAMPLE_BLOCKS)][:SAMPLE_BLOCKS]
    place, is_pure = _place_of_text(sample, marks)
    bodies = [_body(block, place) for block in blocks]
    bylines = [
        find_byline(block, marks, body if is_pure and body is not block else None)
        for block, body in zip(blocks, bodies, strict=True)
    ]
    texts = [
        _text(body, byline, is_pure and body is not block)
        for block, body, byline in zip(blocks, bodies, bylines, strict=True)
    ]
    return list(zip(bylines, texts if is_pure else _without_template(texts), strict=True))


def _place(element: Element, block: Element) -> tuple[str, ...]:
    if element is block:
        return ()
    parent = element.getparent()
    named = shape(element) != element.tag
    return (shape(element),) if named or parent is block else (shape(element), shape(parent))


def _place_of_text(sample: list[Element], marks: Marks) -> tuple[tuple[str, ...], bool]:
    """Where the text is, and whether it is alone there. Each piece of prose votes for its holder."""
    pieces = [list(_prose(block)) for block in sample]
    seen = Counter(text for found in pieces for text in {text for _, text in found})
    votes: Counter[tuple[tuple[str, ...], bool]] = Counter()
    for block, found in zip(sample, pieces, strict=True):
        byline = find_byline(block, marks, None)
        signed = {holder for part in byline.elements for holder in (part, *part.iterancestors())}
        lengths: Counter[Element] = Counter()
        for element, text in found:
            is_template = seen[text] > max(1, len(sample) / 2)
            if not is_template and not _is_inside(element, byline.elements):
                lengths[_holder(element, block, signed)] += len(text)
        for holder, length in lengths.items():
            is_pure = holder not in signed and holder is not block
            weight = 3 if is_pure and "body" in roles(holder) else 1
            votes[_place(holder, block), is_pure] += round(10 * weight * length**0.5)
    return max(votes, key=votes.__getitem__, default=((), False))


def _prose(block: Element) -> Iterator[tuple[Element, str]]:
    """Each piece of text that is not a link, a title or a note about the author."""
    walk = etree.iterwalk(block, events=("start",))
    for _, element in walk:
        if element is not block and (tail := (element.tail or "").strip()):
            yield element.getparent(), tail
        found = roles(element)
        if element is not block and (element.tag == "a" or _is_beside_the_point(element, found)):
            walk.skip_subtree()
        elif text := (element.text or "").strip():
            yield element, text


def _is_beside_the_point(element: Element, found: frozenset[str]) -> bool:
    return "aside" in found or ("title" in found and "body" not in found and len(element) < 3)


def _is_inside(element: Element, others: list[Element]) -> bool:
    return element in others or any(outer in others for outer in element.iterancestors())


def _holder(element: Element, block: Element, signed: set[Element]) -> Element:
    """The nearest element named as a body, or else the widest that keeps clear of the byline."""
    body = widest = None
    for outer in (element, *element.iterancestors()):
        if outer in signed or outer is block:
            break
        widest, found = outer, roles(outer)
        if "quote" in found:
            body = None
        elif body is None and "body" in found and not _has_twin(outer):
            body = outer
    if body is not None:
        return body
    if widest is None:
        return element
    is_paragraph = widest.tag in PROSE_TAGS or widest.tag == "blockquote" or _has_twin(widest)
    return widest.getparent() if is_paragraph else widest


def _has_twin(element: Element) -> bool:
    """Paragraphs may be named as text too, but they come in numbers."""
    neighbours = (element.getprevious(), element.getnext())
    is_named = shape(element) != element.tag
    return is_named and any(
        other is not None and shape(other) == shape(element) for other in neighbours
    )


def _body(block: Element, place: tuple[str, ...]) -> Element:
    tag = place[0].partition(".")[0] if place else None
    found = (element for element in block.iterdescendants(tag) if _place(element, block) == place)
    return next(found, block) if place else block


def _text(body: Element, byline: Byline, is_pure: bool) -> str:
    extras = []
    walk = etree.iterwalk(body, events=("start",))
    for _, element in walk:
        found = roles(element)
        if element is body:
            continue
        if element in byline.elements:
            element.clear(keep_tail=True)
            element.text = BYLINE
        elif (
            element.tag == "form"
            or "aside" in found
            or ("controls" in found and "quote" not in found)
            or (not is_pure and "title" in found)
        ):
            extras.append(element)
            walk.skip_subtree()
    for element in extras:
        element.clear(keep_tail=True)
    text = element_text(body)
    return _without_byline(text) if BYLINE in text else text


def _without_byline(text: str) -> str:
    """What is left on a byline is words such as "wrote", unless the comment starts there."""
    lines = text.split("\n")
    kept = [line for line in lines if BYLINE not in line or len(line) > BYLINE_REST_CHARACTERS]
    rest = "\n".join(kept).strip() or text
    return re.sub(rf"[ ,|·–-]*{BYLINE}[ ,:|·–-]*", " ", rest).strip()


def _without_template(texts: list[str]) -> list[str]:
    """Drop the lines that nearly all comments have, such as "Reply" or "Posts: 12"."""
    if len(texts) < 3:
        return texts

    def pattern(line: str) -> str:
        return re.sub(r"\d+", "", line)

    seen = Counter(line for text in texts for line in set(map(pattern, text.split("\n"))))
    template = {line for line, count in seen.items() if line and count > 0.8 * len(texts)}
    return [
        "\n".join(line for line in text.split("\n") if pattern(line) not in template).strip()
        or text
        for text in texts
    ]
