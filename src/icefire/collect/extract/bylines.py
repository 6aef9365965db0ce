"""Who wrote a comment, and when."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from lxml import etree

from icefire.collect.extract.marks import DATE_LIKE, LINE_CHARACTERS, Marks, is_profile, line, stamp
from icefire.collect.extract.roles import Element, roles
from icefire.dates import find_date, month_names, orders_shown, read_date, weekday_names

NAME_CHARACTERS = 70
NAME_TAGS = ("a", "b", "strong", "cite", "h3", "h4", "h5", "h6")
DATE_ATTRIBUTES = ("datetime", "data-datetime", "data-timestamp", "data-time", "title", "content")
OTHER_DATE = re.compile(
    r"edit|modifi|update|bearbeit|geändert|\blast|zuletzt|derni|join|regist|since|seit|inscri"
    r"|anmeld|dabei|skráður|pridru"
)
BEFORE_NAME = re.compile(
    r"^(?:#?\d+[.):]? )?[\s—–~|-]*"
    r"(?:(?:[a-z]*(?:ed|en|ment|tar|ap?ire|é|ado) )?"
    r"(?:by|von|par|af|av|por|door|przez|nga|eftir|od|from):? "
    r"|(?:auth?[eo]u?r|name|höfundur|piše|napisa[\w/]+) ?: ?)?",
    re.IGNORECASE,
)
AFTER_NAME = re.compile(
    r"(?i:\s(?:says|said|wrote|writes|commented|replied|posted|sagte?|meint|schrieb|schreibt|dit"
    r"|a écrit|dice|disse|zegt|segir|skrifa\w+|siger|skriver|skrev|kaže|piše|thotë)\W*)$"
)
BEFORE_DATE = "by on at am um le à el den dana þann më kl today yesterday heute gestern hier posted"


class Byline(NamedTuple):
    name: str | None
    dates: list[list[str]]  # the spellings of each date that may be the comment's
    elements: list[Element]


class Bylines:
    """Reads the bylines of one page. `sample` is some of its blocks, to learn their habits from."""

    def __init__(self, sample: list[Element], marks: Marks, languages: list[str]) -> None:
        self.marks = marks
        held = [[mark for mark in block.iter("*") if marks.get(mark) == "date"] for block in sample]
        seen = Counter(
            found
            for dates in held
            for found in {stamp(date, marks) for date in dates if date not in sample}
        )
        self.usual = {found for found, count in seen.items() if 2 * count >= len(sample)}
        written = [line(date) for dates in held[:2] for date in dates[:3]]
        readable = (code for code in languages if any(find_date(text, code) for text in written))
        self.language = next(readable, languages[0])
        self._tidy = cache(self._name_on_line)

    def find(self, block: Element, body: Element | None) -> Byline:
        """`body` holds the text and nothing else, if such an element is known."""
        found = list(self._marks_outside(block, body))
        dates = self._own_dates([mark for mark in found if self.marks[mark] == "date"], body)
        authors = [mark for mark in found if self.marks[mark] == "author"]
        if len(authors) > 1:
            authors.sort(key=_rank)
        named = ((author, self._name_in(author)) for author in authors or self._beside(dates, body))
        author, name = next((pair for pair in named if pair[1]), (None, None))
        elements = dates if author is None else [author, *dates]
        return Byline(block.get("data-author") or name, list(map(_spellings, dates)), elements)

    def dates(self, bylines: Sequence[Byline]) -> list[str | None]:
        """Of several dates the comment's is the latest: the others say when its author joined."""
        orders = orders_shown(text for byline in bylines for date in byline.dates for text in date)
        order = min(orders) if len(orders) == 1 else None

        def read(spellings: list[str]) -> str:
            readings = (read_date(text, self.language, order) for text in spellings)
            return next(filter(None, readings), "")

        return [max(map(read, byline.dates), default="") or None for byline in bylines]

    def _marks_outside(self, block: Element, body: Element | None) -> Iterator[Element]:
        walk = etree.iterwalk(block, events=("start",))
        next(walk)
        for _, element in walk:
            if element is body or (element.tag == "blockquote" and "quote" in roles(element)):
                walk.skip_subtree()
            elif element in self.marks:
                yield element

    def _own_dates(self, dates: list[Element], body: Element | None) -> list[Element]:
        dates = [date for date in dates if _spellings(date)]
        dates = [date for date in dates if stamp(date, self.marks) in self.usual] or [
            date for date in dates if body is not None or "date" in roles(date)
        ]
        if len(dates) > 1:
            dates = [date for date in dates if not _is_other_date(date)] or dates
        if body is None and len(dates) > 1:
            # The text may mention dates too, in sentences that are longer than a signature.
            marked = [date for date in dates if "date" in roles(date)]
            return marked or [min(dates, key=lambda date: len(DATE_LIKE.sub("", line(date))))]
        return dates

    def _beside(self, dates: list[Element], body: Element | None) -> Iterator[Element]:
        """Without a class or a profile link, a name is bold, linked or on the line of the date."""
        for around in (dates[0], *dates[0].iterancestors()) if dates else ():
            for element in around.iterdescendants(*NAME_TAGS):
                is_plain = "controls" not in roles(element) and "#" not in element.get("href", "")
                if is_plain and body not in element.iterancestors():
                    yield element
            if around is dates[0] or around is dates[0].getparent():
                yield around
            for before in islice(around.itersiblings("span", "div", preceding=True), 1):
                if before is not body and len(line(before).split()) <= 3:
                    yield before

    def _name_in(self, author: Element) -> str | None:
        """In "by <a>Anna</a> from Split", the name is the first thing that is set apart."""
        words = line(author)
        if len(words) > 2 * LINE_CHARACTERS or words.startswith("@"):
            return None
        for inner in author.iterdescendants(*NAME_TAGS, "span"):
            name = self._tidy(line(inner))
            if name and not roles(inner) & {"controls", "aside"}:
                if not self._tidy(words.partition(name)[0] + " "):
                    return self._name_in(inner)
                break
        return self._tidy(words)

    def _name_on_line(self, words: str) -> str | None:
        """The name in a line such as "Posted by Anna on Tuesday, 5 May 2020"."""
        words = re.split(r" [|»•·—] | \(", BEFORE_NAME.sub("", f"{self._before_date(words)} "))[0]
        name = AFTER_NAME.sub("", f" {words.strip()}").strip(" ,:;|–-")
        is_name = len(name) <= NAME_CHARACTERS and re.search(r"[^\W\d]|[^\0-\u2bff]", name)
        return name if is_name else None

    def _before_date(self, words: str) -> str:
        if not (loose := DATE_LIKE.search(words)):
            return words
        date = find_date(words, self.language)
        kept = words[: min(loose.start(), date.start) if date else loose.start()].split()
        fillers = {"", *BEFORE_DATE.split(), *weekday_names(self.language)}
        # A date without a year is only known by its time of day.
        fillers |= set() if date else {*month_names(self.language), "#"}
        while kept and re.sub(r"^\d+\w*", "#", kept[-1].strip(".,:;|@-–—[(«»").lower()) in fillers:
            kept.pop()
        return " ".join(kept)


def _spellings(date: Element) -> list[str]:
    written = [*map(date.get, DATE_ATTRIBUTES), line(date), date.getparent().get("title")]
    return [text for text in written if text and len(text) <= LINE_CHARACTERS]


def _is_other_date(date: Element) -> bool:
    """When the author joined, or when the comment was edited."""
    parent = date.getparent()
    labels = (date.getprevious(), parent.getprevious() if parent.tag == "dd" else None)
    words = [line(date), parent.text or "", *(line(tag) for tag in labels if tag is not None)]
    is_labelled = bool(
        OTHER_DATE.search(" ".join(text for text in words if len(text) <= LINE_CHARACTERS).lower())
    )
    return (
        is_labelled or "aside" in roles(date) or roles(parent) & {"aside", "comment"} == {"aside"}
    )


def _rank(author: Element) -> tuple[bool, int]:
    """The likeliest name first. A single letter is an avatar."""
    found = roles(author)
    is_link = author.tag == "a" and is_profile(author)
    is_doubtful = bool(found & {"controls", "aside"}) or len(line(author)) < 2
    return is_doubtful, -(2 * ("name" in found) + is_link + ("author" in found))
