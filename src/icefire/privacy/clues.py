"""Names that a model misses, but that their place in a comment or a thread gives away."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from icefire.languages import Language
from icefire.privacy.finds import PERSON, Cover, Find, Found
from icefire.privacy.models import NameModel
from icefire.privacy.spelling import WORD, Batch, any_of

_NAME = r"[^\W\d_]{2,30}+(?:-[^\W\d_]{2,30}+)?(?![\w@/]|\.\w)"
_CONTEXT = 40  # characters on each side that the model sees for a second opinion
_SENTENCE_GOES_ON = re.compile(r"[\w,;] $")


class Reason(Enum):
    """Why a word may be a name, and how certain that makes it."""

    AUTHOR = 0.9  # someone in the thread has this name
    ECHO = 0.6  # it was found elsewhere in the thread
    SIGNED = 0.7
    GREETED = 0.5


class Clue(NamedTuple):
    row: int
    start: int
    end: int
    reason: Reason


class Courtesies:
    """A language's greetings and sign-offs."""

    def __init__(self, language: Language) -> None:
        greeting, sign_off = any_of(language.greetings), any_of(language.sign_offs)
        self.words = re.compile(rf"(?i){greeting}|{sign_off}")
        names = rf"(?P<names>{_NAME}(?: (?-i:(?=[A-ZÞÆ])){_NAME}){{0,2}})"
        signature = rf"(?P<names>{_NAME}(?: {_NAME}){{0,2}})"
        self._places = {
            Reason.GREETED: (rf"{greeting}[, ]", rf"(?<!\w){greeting},? (?={names})"),
            Reason.SIGNED: (
                rf"{sign_off}[\s.,:;!-]",
                rf"(?<!\w){sign_off}[\s.,:;!-]{{1,6}}(?={signature}[^\w\n]{{0,20}}(?:\n|$))",
            ),
        }

    def clues(self, batch: Batch) -> Iterator[Clue]:
        for reason, (hint, shape) in self._places.items():
            pattern = re.compile(shape, re.IGNORECASE)
            for row in batch.rows_with(rf"(?i)(?:^|\W){hint}"):
                for match in pattern.finditer(batch.plain[row]):
                    for word in WORD.finditer(batch.plain[row], *match.span("names")):
                        if not self.words.fullmatch(word[0]):
                            yield Clue(row, *word.span(), reason)


def follow(clues: Sequence[Clue], batch: Batch, model: NameModel, found: Found) -> None:
    """Add to `found` the clues that turn out to be names."""
    covers = {row: Cover(found.get(row, ())) for row in {clue.row for clue in clues}}
    clues = [clue for clue in clues if not covers[clue.row].holds(clue.start, clue.end)]
    words = [batch.texts[row][start:end] for row, start, end, _ in clues]
    common = model.common(words)
    names, doubts = [], []
    for clue, word in zip(clues, words, strict=True):
        is_plain = _is_plainly_a_name(clue, batch.texts[clue.row], word in common, model)
        (names if is_plain else doubts).append(clue)
    for row, start, end, reason in (*names, *_second_opinion(doubts, batch, model)):
        found[row].append(Find(start, end, PERSON, reason.value))


def _is_plainly_a_name(clue: Clue, text: str, is_common: bool, model: NameModel) -> bool:
    capital = text[clue.start : clue.end].istitle()
    if clue.reason is Reason.GREETED:
        return capital and not is_common
    if clue.reason is Reason.SIGNED:
        return capital or (model.knows_words and not is_common)
    mid_sentence = _SENTENCE_GOES_ON.search(text, max(0, clue.start - 2), clue.start)
    return not is_common or bool(capital and mid_sentence)


def _second_opinion(doubts: list[Clue], batch: Batch, model: NameModel) -> Iterator[Clue]:
    starts = [max(0, clue.start - _CONTEXT) for clue in doubts]
    windows = [
        batch.texts[clue.row][start : clue.end + _CONTEXT]
        for clue, start in zip(doubts, starts, strict=True)
    ]
    for clue, start, names in zip(doubts, starts, model.suspect(windows), strict=True):
        if any(name.start <= clue.start - start < name.end for name in names):
            yield clue
