"""Find the paragraphs and sentences of a text. Offsets leave out the white space around them."""

import re
from collections.abc import Iterator

from icefire.languages import Language, language
from icefire.records import Span

LINE = re.compile(r"\S(?:[^\n\r\u2028\u2029]*\S)?")
ONE_BREAK = re.compile(r"[ \t]*(\r\n?|\n)[ \t]*")
STOPS = ".!?…"
CLOSERS = "\"'”“’‘»«)]"
OPENERS = "\"'„“‚‘«»([-–—•* \xa0"
CANDIDATE = re.compile(rf"(?<![{STOPS}])[{STOPS}]++[{re.escape(CLOSERS)}]*+(?P<gap>\s++)")
LAST_WORD = re.compile(r"(?<![\w.:/–-])\w[\w.:/–-]*$")
INTRODUCTION = re.compile(r"(\s[^\W\d]{1,2}|[:,])\s+$")  # a preposition, or a list's punctuation
FIRST_WORD = re.compile(r"\w*")
ROMAN = re.compile(r"X{0,3}(IX|IV|V?I{0,3})")
INITIALS = re.compile(r"([^\W\d_][.-]+)*[^\W\d_]")
REACH = 40  # characters on either side of a full stop that can bear on it
SHORT_WORD = 4  # letters; a word no longer may be an abbreviation that is not listed


def paragraphs(text: str) -> list[Span]:
    """Each line, joined by the next if that carries on its sentence in lower case."""
    found: list[Span] = []
    for line in LINE.finditer(text):
        unfinished = found and text[found[-1].end - 1] not in STOPS and line[0][0].islower()
        if unfinished and ONE_BREAK.fullmatch(text, found[-1].end, line.start()):
            found[-1] = Span(found[-1].start, line.end())
        else:
            found.append(Span(*line.span()))
    return found


def sentences(text: str, code: str) -> list[list[Span]]:
    """The sentences of each paragraph."""
    return [list(_cut(text, start, end, language(code))) for start, end, _ in paragraphs(text)]


def _cut(text: str, start: int, end: int, known: Language) -> Iterator[Span]:
    for candidate in CANDIDATE.finditer(text, start, end):
        stop, resume = candidate.span("gap")
        before = text[max(start, candidate.start() - REACH) : candidate.start()]
        after = text[resume : min(end, resume + REACH)].lstrip(OPENERS)
        if _is_boundary(before, text[candidate.start() : stop], after, known):
            yield Span(start, stop)
            start = resume
    yield Span(start, end)


def _is_boundary(before: str, marks: str, after: str, known: Language) -> bool:
    if not before.strip() or not after or after[0] in ",;:":
        return False
    last = LAST_WORD.search(before)
    if marks != "." or not last:
        return not after[0].islower()
    word = last[0]
    is_acronym = word.isupper() and len(word) > 1
    if word.lower() in known.abbreviations and not is_acronym:
        return False
    if word.isupper() and INITIALS.fullmatch(word):
        return False
    if word[-1].isdigit() or ROMAN.fullmatch(word):
        return after[0].isupper() and not _is_ordinal(word, before[: last.start()], after, known)
    if word.lower() in known.final_abbreviations or "." in word:
        return after[0].isupper()
    return not after[0].islower() or len(word) > SHORT_WORD


def _is_ordinal(number: str, before: str, after: str, known: Language) -> bool:
    """Of a number before a capital: "U 2010. Vlada", "na 12. Festivalu", "4. III.", "5. Rujna"."""
    if len(before.strip(OPENERS)) <= len("Od"):
        return True
    following = FIRST_WORD.findall(after)[0]
    in_date = after.startswith(f"{following}.") and ROMAN.fullmatch(following)
    introduced = len(number) <= 2 and INTRODUCTION.search(before)
    return bool(in_date or introduced) or following.lower() in known.after_ordinals
