"""Part each block into its byline and its text, by comparing the blocks with one another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml import etree

from icefire.collect.extract.bylines import Byline, Bylines
from icefire.collect.extract.judge import LENGTH
from icefire.collect.extract.marks import line
from icefire.collect.extract.roles import Element, roles, shape, without_digits
from icefire.markup import element_text

PROSE_TAGS = {"p", "b", "i", "em", "strong", "u", "ul", "ol", "li", "pre", "code", "span", "font"}
NAMED_WEIGHT = 3  # for an element that the page itself calls the text
INWARD = 1.02  # of two elements with the same prose, the inner one has fewer controls
CONTROL_CHARACTERS = 60  # a longer "read more" holds the rest of the comment
BYLINE = "\ue000"  # stands where a name or date was taken out of a text
BYLINE_REST_CHARACTERS = 40
NOT_A_SUBJECT = re.compile(r"(?i)(re|aw|sv) ?:|\W*\d*\W*$")
PINGBACK = re.compile(r"(?:Ping|Track)back:|\[(?:…|\.\.\.)\].*\[(?:…|\.\.\.)\]$", re.DOTALL)


class Place(NamedTuple):
    """Where in a block its text is."""

    shapes: tuple[str, ...] = ()  # of the element, and of its parent if it has no name
    is_pure: bool = False  # the byline is not in it
    has_titles: bool = False  # its author gave it a subject line


class Parts(NamedTuple):
    byline: Byline
    title: str
    text: str


def place_of_text(sample: list[Element], bylines: Bylines) -> Place:
    """Each piece of prose votes for its holders, unless most blocks have the very same words."""
    signatures = [bylines.find(block, None).elements for block in sample]
    pieces = [list(_prose(*pair)) for pair in zip(sample, signatures, strict=True)]
    seen = Counter(text for found in pieces for text in {text for _, text in found})
    votes: dict[Place, float] = defaultdict(float)
    for block, signature, found in zip(sample, signatures, pieces, strict=True):
        signed = {block, *_around(signature)}
        lengths: Counter[Element] = Counter()
        for element, text in found:
            if seen[text] <= max(1, len(sample) / 2):
                lengths.update(dict.fromkeys(_holders(element, signed), len(text)))
        for holder, length in lengths.items():
            is_pure = holder not in signed
            weight = NAMED_WEIGHT if is_pure and "body" in roles(holder) else 1
            depth = sum(1 for _ in holder.iterancestors())
            votes[Place(_shapes(holder, block), is_pure)] += weight * length**0.3 * INWARD**depth
    place = max(votes, key=votes.__getitem__, default=Place())
    titles = list(map(_title, sample, signatures))
    # In a forum the subject is the thread's, and is repeated on each post.
    are_own = len(set(titles)) == len(titles) and not any(map(NOT_A_SUBJECT.match, titles))
    return place._replace(has_titles=are_own and all("comment" in roles(block) for block in sample))


def take_apart(block: Element, place: Place, bylines: Bylines) -> Parts:
    """The block must hold no other, and is of no use afterwards."""
    tag = place.shapes[0].partition(".")[0] if place.shapes else None
    inner = block.iterdescendants(etree.Element if tag is None or ":" in tag else tag)
    alike = (element for element in inner if (shape(element),) == place.shapes[:1])
    body = next((element for element in alike if _shapes(element, block) == place.shapes), block)
    is_pure = place.is_pure and body is not block
    byline = bylines.find(block, body if is_pure else None)
    if any(map(is_automatic, (body, *body.iterancestors()))):
        return Parts(byline, "", "")
    title = _title(block, byline.elements) if place.has_titles else ""
    for extra in list(_extras(body, byline.elements, titles_too=not is_pure)):
        extra.clear(keep_tail=True)
        extra.text = BYLINE if extra in byline.elements else None
    text = element_text(body)
    text = _without_byline(text) if BYLINE in text else text
    return Parts(byline, title, "" if PINGBACK.match(text) else text)


def with_titles(parts: Sequence[Parts], texts: Sequence[str]) -> list[str]:
    """A subject line is part of a comment, unless it only repeats something."""
    seen = Counter(part.title for part in parts)

    def whole(part: Parts, text: str) -> str:
        if not part.title:
            return text
        is_opening = " ".join(text.split()).startswith(part.title.rstrip(".…"))
        is_name = bool(part.byline.name and part.byline.name in part.title)
        is_own = text and seen[part.title] == 1 and not is_opening and not is_name
        return f"{part.title}\n\n{text}" if is_own else text

    return list(map(whole, parts, texts))


def is_automatic(element: Element) -> bool:
    """A pingback, or the notice that stands for a deleted comment."""
    return any("not a person" in roles(part) for part in (element, *element[:1]))


def without_template(texts: Sequence[str]) -> list[str]:
    """Drop the lines that nearly all comments have, such as "Reply" or "Posts: 12"."""
    patterns = [without_digits(text).split("\n") for text in texts]
    seen = Counter(pattern for lines in patterns for pattern in set(lines) if pattern)
    often = max(2, 0.8 * len(texts))

    def own_lines(text: str, lines: list[str]) -> str:
        pairs = zip(text.split("\n"), lines, strict=True)
        return "\n".join(own for own, pattern in pairs if seen[pattern] <= often).strip() or text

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


def _prose(block: Element, signature: list[Element]) -> Iterator[tuple[Element, str]]:
    """Each piece of text that is not a link, a title or part of the byline, without its digits."""
    left_out = {*_extras(block, signature, titles_too=True), *block.iterdescendants("a")}
    walk = etree.iterwalk(block, events=("start",))
    for _, element in walk:
        if element is not block and (tail := (element.tail or "").strip()):
            yield element.getparent(), without_digits(tail)
        if element in left_out:
            walk.skip_subtree()
        elif text := (element.text or "").strip():
            yield element, without_digits(text)


def _title(block: Element, signature: list[Element]) -> str:
    taken = {*signature, *_around(signature)}
    for element in block.iterdescendants("h2", "h3", "h4", "h5", "div"):
        if roles(element) & {"title", "aside", "author"} == {"title"} and element not in taken:
            return line(element)
    return ""


def _around(elements: list[Element]) -> set[Element]:
    return {outer for element in elements for outer in element.iterancestors()}


def _extras(body: Element, signature: list[Element], titles_too: bool) -> Iterator[Element]:
    """What is in the body but is no part of the comment."""
    signed = _around(signature)
    walk = etree.iterwalk(body, events=("start",))
    next(walk)
    for _, element in walk:
        if element in signature or (element not in signed and _is_extra(element, titles_too)):
            walk.skip_subtree()
            yield element


def _is_extra(element: Element, titles_too: bool) -> bool:
    found = roles(element)
    if element.tag == "form" or "aside" in found:
        return True
    if "body" in found or not ("controls" in found or (titles_too and "title" in found)):
        return False
    if any("body" in roles(inner) for inner in element.iterdescendants("div", "p")):
        return False
    prose = LENGTH(element) - sum(map(LENGTH, element.iter("a")))
    return "title" in found or bool(prose < CONTROL_CHARACTERS)


def _holders(element: Element, signed: set[Element]) -> list[Element]:
    """The elements around a piece of prose that could hold all the text, or else the byline's."""
    holders: list[Element] = []
    for outer in (element, *element.iterancestors()):
        if outer in signed:
            return holders or [outer]
        found = roles(outer)
        if "quote" in found:
            holders = []
        elif ("body" in found or outer.tag not in PROSE_TAGS) and not _is_paragraph(outer):
            holders.append(outer)
    return holders


def _is_paragraph(element: Element) -> bool:
    """Paragraphs may be named as text too, but they come in numbers."""
    neighbours = (
        other for other in (element.getprevious(), element.getnext()) if other is not None
    )
    return shape(element) != element.tag and shape(element) in map(shape, neighbours)


def _without_byline(text: str) -> str:
    """What is left on a byline is words such as "wrote", unless the comment starts there."""
    lines = text.split("\n")
    kept = [own for own in lines if BYLINE not in own or len(own) > BYLINE_REST_CHARACTERS]
    rest = "\n".join(kept).strip() or text
    return re.sub(rf"[ ,|·–-]?{BYLINE}[ ,:|·–{BYLINE}-]*", " ", rest).strip()
