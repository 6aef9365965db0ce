"""The names and dates on a page. Where they repeat in the same markup, there are comments."""

import re
from typing import Literal

from lxml import etree

from icefire.collect.extract.roles import Element, roles, shape

Marks = dict[Element, Literal["author", "date"]]
Stamp = tuple[str, str, str]  # a mark's kind, its shape and something of its parent's

LINE_CHARACTERS = 110  # a longer text is prose, whatever date it mentions
LINE_TAGS = {"p", "div", "dt", "td", "h3", "h4", "h5", "h6"}
EMPTY_DATE_TAGS = {"time", "meta", "span", "abbr"}  # the date is in an attribute
DATE_LIKE = re.compile(
    r"(?<!\d)\d(?:\d?[./-] ?\d\d?[./-] ?\d\d|\d?[:h]\d\d\b|\d{3}[-/年]\d"
    r"|\d?(?:\.|[a-z]{2})?,? (?:de )?(?:[^\W\d]{3,}\.?,? (?:de )?)?(?:19|20)\d\d\b"
    r"|\d? ?\w+\.? (?:ago|síðan|sid[ae]n|sedan|temu|fa|geleden|më parë|назад|önce|sitten)\b)"
    r"|\b(?i:vor|il y a|hace|prije|pre|pred|před|há|para|acum|fyrir) \d+ ?\w+\W*$"
)
JOINED = re.compile(r"Join|Regist|Member since|Anmeld|Dabei|Mitglied seit|Inscri|Pridru|Skráð")
STRING = etree.XPath("string()", smart_strings=False)
HAS_DIGIT = re.compile("[0-9]").search
PROFILE = re.compile(
    r"[/?=](?:member|profile?\b|(?:users?|u|author|people|benutzer|nutzer)[/=?.-]|showuser|@\w+/?$)"
    r"(?!/?(?:log|sign|regist))"
)


def find_marks(root: Element) -> Marks:
    """A date that is loose text among other things gets an element of its own."""
    marks: Marks = {}
    loose = []
    for element in root.iterdescendants("*"):
        text = element.text
        if text or len(element) or element.tag in EMPTY_DATE_TAGS:
            found = roles(element)
            if "date" in found and "body" not in found:
                marks[element] = "date"
            elif "author" in found or (element.tag == "a" and is_profile(element)):
                marks[element] = "author"
        if text and not text.isspace() and _is_date(text):
            if len(element) or (element.tag in LINE_TAGS and "date" not in found):
                loose.append((element, False))
            else:
                marks[element] = "date"
        if (tail := element.tail) and not tail.isspace() and _is_date(tail):
            loose.append((element, True))
    for element, is_tail in loose:
        marks[_wrap_text(element, is_tail)] = "date"
    return marks


def stamp(mark: Element, marks: Marks) -> Stamp:
    own, parent = shape(mark), mark.getparent()
    return marks[mark], own, shape(parent) if own == mark.tag else parent.tag


def is_profile(link: Element) -> bool:
    return bool(PROFILE.search("/" + link.get("href", "")))


def line(element: Element) -> str:
    return " ".join((STRING(element) if len(element) else element.text or "").split())


def _is_date(text: str) -> bool:
    if len(text) > 3 * LINE_CHARACTERS or not HAS_DIGIT(text):
        return False
    words = " ".join(text.split())
    return (
        len(words) <= LINE_CHARACTERS and bool(DATE_LIKE.search(words)) and not JOINED.match(words)
    )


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
