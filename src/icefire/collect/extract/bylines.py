"""Who wrote a comment, and when."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml import etree

from icefire.collect.extract.marks import DATE_LIKE, LINE_CHARACTERS, Marks, is_profile
from icefire.collect.extract.roles import Element, roles
from icefire.dates import find_date, orders_shown, read_date

NAME_CHARACTERS = 70
DATE_ATTRIBUTES = (
    "datetime",
    "data-datetime",
    "data-timestamp",
    "data-time",
    "data-date",
    "title",
    "content",
)
BEFORE_NAME = re.compile(
    r"^(?:\W*\d+[.):] |#\d+ )?[\s—–~|-]*(?:(?:\w+ )?(?:by|von|par|af|av|por|door|przez|nga|eftir|od|from):? (?=\S)"
    r"|(?:aut[h]?[eo]u?r|name|höfundur|piše|napisa\w+(?:/la)?) ?: ?)?",
    re.IGNORECASE,
)
AFTER_NAME = re.compile(
    r"(?:[\s,:;|·•»@(\[—–…-]|\.{3}|\b(?:says|said|wrote|writes|commented|replied|sagte?|meint"
    r"|schr(?:ie|ei)bt?|dit|a écrit|dice|disse|zegt|segir|skrifar|siger|skriver|kaže|piše|thotë"
    r"|on|at|am|le|el|den|dana|þann|më)\b|\([^()]*\)(?<!^))+$"
)


class Byline(NamedTuple):
    name: str  # as the page words it, such as "Anna says:"
    dates: list[list[str]]  # the spellings of each date that may be the comment's
    elements: list[Element]


def find_byline(block: Element, marks: Marks, body: Element | None) -> Byline:
    found = list(_marks_outside(block, marks, body))
    dates = [mark for mark, _ in found if marks[mark] == "date"]
    early = [mark for mark, is_early in found if is_early and marks[mark] == "date"]
    # A date after the text is only a signature if none stands before it: it may be an edit's.
    dates = [date for date in early if _spellings(date)] or dates
    dates = [date for date in dates if _spellings(date)]
    if body is None:
        dates = _signing_dates(dates)
    authors = [mark for mark, _ in found if marks[mark] == "author" and _is_name(_line(mark))]
    author = max(authors, key=_author_rank, default=None)
    if author is None:
        author = _name_beside(dates, block, body)
    else:
        author = _innermost_name(author)
    name = block.get("data-author") or ("" if author is None else _line(author))
    parts = dates if author is None else [author, *dates]
    return Byline(name, list(map(_spellings, dates)), parts)


def _marks_outside(
    block: Element, marks: Marks, body: Element | None
) -> Iterator[tuple[Element, bool]]:
    """Each mark that is not in the text or a quotation, and whether it comes before the text."""
    is_early = True
    walk = etree.iterwalk(block, events=("start",))
    next(walk)
    for _, element in walk:
        found = roles(element)
        is_early = is_early and element is not body
        is_aside = "aside" in found and "comment" not in found and "name" not in found
        if element is body or is_aside or (element.tag == "blockquote" and "quote" in found):
            walk.skip_subtree()
        elif element in marks:
            yield element, is_early


def _signing_dates(dates: list[Element]) -> list[Element]:
    """Where the text is not known yet, it may mention dates of its own."""
    marked = [date for date in dates if "date" in roles(date) or date.tag == "a"]
    return (
        marked or sorted(dates, key=lambda date: len(_line(date)) - 50 * (":" in _line(date)))[:1]
    )


def _line(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _spellings(date: Element) -> list[str]:
    written = [*map(date.get, DATE_ATTRIBUTES), _line(date), date.getparent().get("title")]
    return [text for text in written if text and len(text) <= LINE_CHARACTERS]


def _is_name(line: str) -> bool:
    return 0 < len(line) <= 2 * NAME_CHARACTERS and not line.startswith("@") and not line.isdigit()


def _author_rank(element: Element) -> tuple[bool, int]:
    found = roles(element)
    is_link = element.tag == "a" and is_profile(element)
    is_plain = len(_line(element)) > 1 and not found & {"controls"}
    return is_plain, 2 * ("name" in found) + is_link + ("author" in found)


def _innermost_name(author: Element) -> Element:
    """In "by <a>Anna</a> on <a>5 May</a>", the name is the first thing that is set apart."""
    for inner in author.iterdescendants("a", "b", "strong", "cite", "span", "h3", "h4", "h5"):
        line = _line(inner)
        before = _line(author).partition(line)[0] if line else ""
        is_plain = not roles(inner) & {"controls", "aside", "date"} and not DATE_LIKE.search(line)
        if (
            len(line) > 1
            and _is_name(line)
            and is_plain
            and _tidy(line)
            and not _tidy(before + " x").removesuffix("x")
        ):
            return _innermost_name(inner)
    return author


def _name_beside(dates: list[Element], block: Element, body: Element | None) -> Element | None:
    """Without a class or a profile link, a name is the bold or linked words beside the date."""
    if not dates:
        return None
    date = dates[0]
    for line in (date, *date.iterancestors()):
        for element in line.iter("b", "strong", "cite", "a", "h3", "h4", "h5", "h6"):
            words = _line(element)
            is_plain = not roles(element) & {"controls"} and "#" not in element.get("href", "")
            in_body = body is not None and body in element.iterancestors()
            if (
                is_plain
                and not in_body
                and _is_name(words)
                and _tidy(words)
                and len(words) <= NAME_CHARACTERS
            ):
                return _innermost_name(element)
        if len(_line(line)) <= LINE_CHARACTERS and _tidy(_line(line)) and line is not block:
            return line
    return None


def _tidy(line: str) -> str:
    """The name in a line such as "Posted by Anna on 5 May 2020"."""
    starts = [date.start for date in [find_date(line)] if date]
    starts += [date.start() for date in [DATE_LIKE.search(line)] if date]
    name = re.split(r" [|»•·—] ", BEFORE_NAME.sub("", line[: min(starts, default=None)] + " "))[0]
    return AFTER_NAME.sub("", name).strip()[:NAME_CHARACTERS]


def names(bylines: Sequence[Byline]) -> list[str | None]:
    return [_tidy(byline.name) or None for byline in bylines]


def dates(bylines: Sequence[Byline], languages: list[str]) -> list[str | None]:
    """Of several dates the comment's is the latest: the others say when its author joined."""
    orders = orders_shown(text for byline in bylines for date in byline.dates for text in date)
    order = min(orders) if len(orders) == 1 else None

    def read(spellings: list[str]) -> str:
        readings = (read_date(text, code, order) for text in spellings for code in languages)
        return next(filter(None, readings), "")

    return [max(map(read, byline.dates), default="") or None for byline in bylines]
