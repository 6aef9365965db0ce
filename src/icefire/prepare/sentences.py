"""Find the paragraphs and sentences of a text. Offsets leave out the white space around them."""

import re
from collections.abc import Iterator
from functools import cache

from icefire.languages import language
from icefire.records import Span

LINE = re.compile(r"\S(?:[^\n\r\u2028\u2029]*\S)?")
CLOSERS = "\"'”“’‘»«)]"
OPENERS = "\"'„“‚‘«»([-–—•* \xa0"
# The word before the marks, the marks, and the space that follows any closing quotes.
CANDIDATE = re.compile(rf"(?<![.!?…])(?P<marks>[.!?…]++)[{re.escape(CLOSERS)}]*+(?P<gap>\s++)")
LAST_WORD = re.compile(r"(?<![\w.])\w[\w.]*$")
FIRST_WORD = re.compile(r"\w+")
ROMAN = re.compile(r"(?=[IVX])X{0,3}(IX|IV|V?I{0,3})")
REACH = 30  # characters on either side of a candidate that can bear on it


def paragraphs(text: str) -> list[Span]:
    """Each line that is not blank."""
    return [Span(*line.span()) for line in LINE.finditer(text)]


def sentences(text: str, code: str) -> list[list[Span]]:
    """The sentences of each paragraph."""
    return [list(_cut(text, start, end, code)) for start, end, _ in paragraphs(text)]


def _cut(text: str, start: int, end: int, code: str) -> Iterator[Span]:
    for candidate in CANDIDATE.finditer(text, start, end):
        stop, resume = candidate.span("gap")
        before = text[max(start, candidate.start() - REACH) : candidate.start()]
        after = text[resume : min(end, resume + REACH)].lstrip(OPENERS)
        if _is_boundary(before, text[candidate.start() : stop], after, code):
            yield Span(start, stop)
            start = resume
    yield Span(start, end)


def _is_boundary(before: str, marks: str, after: str, code: str) -> bool:
    if not before.strip() or not after or after[0] in ",;:":
        return False
    last = LAST_WORD.search(before)
    if marks != "." or not last:
        return not after[0].islower()
    word, leading, closing = last[0], *_abbreviations(code)
    if word.lower() in leading and not (word.isupper() and len(word) > 1):
        return False
    if word[-1].isdigit() or ROMAN.fullmatch(word):
        return _ends_after_number(word, before[: last.start()], after, code)
    if word.lower() in closing or "." in word:
        return after[0].isupper() and not (word.isupper() and len(word) <= len("A.B"))
    if len(word) == 1 and word.isupper():  # an initial
        return False
    # Comments often start a sentence in lower case; a short word may be an unlisted abbreviation.
    return not after[0].islower() or len(word) > 4


def _ends_after_number(number: str, before: str, after: str, code: str) -> bool:
    """A full stop also marks an ordinal, the parts of a date, and the number of a list item."""
    is_list_item = not before.strip() and len(number) <= 2
    following = FIRST_WORD.match(after)
    is_month = bool(following and following[0].lower() in language(code).after_ordinals)
    return after[0].isupper() and not is_list_item and not is_month


@cache
def _abbreviations(code: str) -> tuple[frozenset[str], frozenset[str]]:
    known = language(code)
    return frozenset(known.abbreviations.split()), frozenset(known.final_abbreviations.split())
