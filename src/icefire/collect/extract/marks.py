"""The names and dates on a page. Where they repeat in the same markup, there are comments."""

import re
from typing import Literal

from lxml import etree

from icefire.collect.extract.roles import Element, roles

Marks = dict[Element, Literal["author", "date"]]

LINE_CHARACTERS = 110  # a longer text is prose, whatever date it mentions
DATE_LIKE = re.compile(
    r"\d(?:\d?[./-] ?\d\d?[./-] ?\d\d|\d?[:h]\d\d\b|\d{3}[-/年]\d"
    r"|\d?(?:\.|[a-z]{2})?,? (?:de )?(?:[^\W\d]{3,}\.?,? (?:de )?)?(?:19|20)\d\d\b"
    r"| ?\w+\.? (?:ago|síðan|sid[ae]n|sedan|temu|fa|geleden|më parë|назад|önce|sitten)\b)"
    r"|\b(?i:vor|il y a|hace|prije|pre|pred|před|há|para|acum|fyrir) \d+ ?\w+\W*$"
)
HAS_DIGIT = re.compile(r"\d")
PROFILE = re.compile(
    r"member|profile?\b|\b(?:users?|u|author|people|benutzer|nutzer)[/=?.-]|showuser|/@\w+/?$"
)


def find_marks(root: Element) -> Marks:
    """In page order. A date that is loose text gets an element of its own."""
    marks: Marks = {}
    loose = []
    for element in root.iter("*"):
        found = roles(element)
        text = element.text
        if text and _is_date(text):
            if len(element):
                loose.append((element, False))
            else:
                marks[element] = "date"
        elif "date" in found and ("body" not in found or not len(element)):
            marks[element] = "date"
        elif "author" in found or (element.tag == "a" and is_profile(element)):
            marks[element] = "author"
        if (tail := element.tail) and _is_date(tail):
            loose.append((element, True))
    for element, is_tail in loose:
        marks[_wrap_text(element, is_tail)] = "date"
    return marks


def is_profile(link: Element) -> bool:
    return bool(PROFILE.search(link.get("href", "")))


def _is_date(text: str) -> bool:
    if not HAS_DIGIT.search(text):
        return False
    line = " ".join(text.split()) if len(text) < 10 * LINE_CHARACTERS else text
    return len(line) <= LINE_CHARACTERS and bool(DATE_LIKE.search(line))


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
