"""The names and dates on a page. Where they repeat in the same markup, there are comments."""

import re
from typing import Literal

from lxml import etree

from icefire.collect.extract.roles import Element, roles, shape

Marks = dict[Element, Literal["author", "date"]]
Stamp = tuple[str, str, str]  # a mark's kind, its shape and its parent's shape

LINE_CHARACTERS = 110  # a longer text is prose, whatever date it mentions
DATE_LIKE = re.compile(
    r"(?<!\d)\d(?:\d?[./-] ?\d\d?[./-] ?\d\d|\d?[:h]\d\d\b|\d{3}[-/年]\d"
    r"|\d?(?:\.|[a-z]{2})?,? (?:de )?(?:[^\W\d]{3,}\.?,? (?:de )?)?(?:19|20)\d\d\b"
    r"|\d? ?\w+\.? (?:ago|síðan|sid[ae]n|sedan|temu|fa|geleden|më parë|назад|önce|sitten)\b)"
    r"|\b(?i:vor|il y a|hace|prije|pre|pred|před|há|para|acum|fyrir) \d+ ?\w+\W*$"
)
HAS_DIGIT = re.compile(r"\d")
PROFILE = re.compile(
    r"member|profile?\b|\b(?:users?|u|author|people|benutzer|nutzer)[/=?.-]|showuser|/@\w+/?$"
)


def find_marks(root: Element) -> Marks:
    """A date that is loose text among other things gets an element of its own."""
    marks: Marks = {}
    loose = []
    for element in root.iterfind("body//*"):
        found = roles(element)
        text = element.text
        has_date = bool(text) and _is_date(text)
        if has_date and len(element):
            loose.append((element, False))
        if "author" in found or (element.tag == "a" and is_profile(element)):
            marks[element] = "author"
        if (has_date and not len(element)) or ("date" in found and "body" not in found):
            marks[element] = "date"
        if (tail := element.tail) and _is_date(tail):
            loose.append((element, True))
    for element, is_tail in loose:
        marks[_wrap_text(element, is_tail)] = "date"
    return marks


def stamp(mark: Element, marks: Marks) -> Stamp:
    return marks[mark], shape(mark), shape(mark.getparent())


def is_profile(link: Element) -> bool:
    return bool(PROFILE.search(link.get("href", "")))


def line(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _is_date(text: str) -> bool:
    if len(text) > 5 * LINE_CHARACTERS or not HAS_DIGIT.search(text):
        return False
    words = " ".join(text.split())
    return len(words) <= LINE_CHARACTERS and bool(DATE_LIKE.search(words))


def _wrap_text(element: Element, is_tail: bool) -> Element:
    span = etree.Element("span")
    # lxml reads control characters from a page, but refuses to be given them.
    span.text = re.sub(r"[\0-\x1f\ufffe\uffff]", " ", element.tail if is_tail else element.text)
    if is_tail:
        element.tail = None
        element.addnext(span)
    else:
        element.text = None
        element.insert(0, span)
    return span
