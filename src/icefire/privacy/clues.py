"""Names that a model misses, but that their place in a comment or a thread gives away."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from icefire.languages import Language
from icefire.privacy.batch import Batch
from icefire.privacy.finds import PERSON, Cover, Find, Found
from icefire.privacy.models import NameModel
from icefire.spelling import WORD, any_of

_NAME = r"[^\W\d_]{2,30}+(?:-[^\W\d_]{2,30}+)?(?![\w@/]|\.\w)"
_SENTENCE_GOES_ON = re.compile(r"[\w,;] $")
_CONTEXT = 40  # characters on each side that the model sees for a second opinion
# How much of the usual threshold the model must still reach.
_NOTHING, _A_TRACE, _HALF = 0.0, 0.1, 0.5


class Reason(Enum):
    """Why a word may be a name, and how certain that makes it."""

    AUTHOR = 0.9  # someone in the thread has this name
    SIGNED = 0.7
    ECHO = 0.6  # it was found elsewhere in the thread
    GREETED = 0.5


class Clue(NamedTuple):
    row: int
    start: int
    end: int
    reason: Reason


class Courtesies:
    """A language's greetings and sign-offs, and the words that follow them."""

    def __init__(self, language: Language) -> None:
        greeting, sign_off = any_of(language.greetings), any_of(language.sign_offs)
        names = rf"(?P<names>{_NAME}(?: {_NAME}){{0,2}})"
        signature = rf"{names}[^\w\n]{{0,20}}(?:\n|$)"
        self._courtesy = re.compile(f"{greeting}|{sign_off}")
        self._places = [
            (reason, rf"(?:^|\W){lead}", re.compile(rf"\b{lead}(?={follower})"))
            for reason, lead, follower in (
                (Reason.GREETED, rf"{greeting},? ", names),
                (Reason.SIGNED, rf"{sign_off}[\s.,:;!-]{{1,6}}", signature),
            )
        ]

    def clues(self, batch: Batch) -> Iterator[Clue]:
        for reason, hint, place in self._places:
            for row in batch.rows_with(hint):
                plain = batch.plain[row]
                for match in place.finditer(plain.lower()):
                    first, *rest = WORD.finditer(match.string, *match.span("names"))
                    if self._courtesy.fullmatch(first[0]):
                        continue
                    yield Clue(row, *first.span(), reason)
                    if plain[first.start()].isupper():
                        capitalised = (word for word in rest if plain[word.start()].isupper())
                        yield from (Clue(row, *word.span(), reason) for word in capitalised)


def follow(clues: Sequence[Clue], batch: Batch, model: NameModel, found: Found) -> None:
    """Add to `found` the clues that turn out to be names."""
    covers = {row: Cover(found.get(row, ())) for row in {clue.row for clue in clues}}
    clues = [clue for clue in clues if not covers[clue.row].holds(clue.start, clue.end)]
    words = [batch.texts[row][start:end] for row, start, end, _ in clues]
    common = model.common(words)
    by_need: dict[float, list[Clue]] = defaultdict(list)
    for clue, word in zip(clues, words, strict=True):
        # An ordinary word in lower case is greeted all the time: "hey idiot", "takk fyrir".
        if not (clue.reason is Reason.GREETED and word in common and not word.istitle()):
            by_need[_need(clue, batch.texts[clue.row], word in common, model)].append(clue)
    for need, group in by_need.items():
        for row, start, end, reason in _confirmed(group, need, batch, model) if need else group:
            found[row].append(Find(start, end, PERSON, reason.value))


def _need(clue: Clue, text: str, is_common: bool, model: NameModel) -> float:
    """The weaker the clue and the more ordinary the word, the more the model must agree."""
    capital = text[clue.start : clue.end].istitle()
    mid_sentence = _SENTENCE_GOES_ON.search(text, max(0, clue.start - 2), clue.start)
    match clue.reason:
        case Reason.AUTHOR:
            return _NOTHING if not is_common or (capital and mid_sentence) else _A_TRACE
        case Reason.ECHO:
            return _NOTHING if not is_common else _A_TRACE if capital else _HALF
        case _ if not model.knows_words:
            return _NOTHING if capital else _HALF
        case Reason.SIGNED:
            return _NOTHING if capital or not is_common else _A_TRACE
        case Reason.GREETED:
            return _A_TRACE if capital and not is_common else _HALF


def _confirmed(clues: list[Clue], need: float, batch: Batch, model: NameModel) -> Iterator[Clue]:
    starts = [max(0, clue.start - _CONTEXT) for clue in clues]
    windows = [
        batch.texts[clue.row][start : clue.end + _CONTEXT]
        for clue, start in zip(clues, starts, strict=True)
    ]
    distinct = list(dict.fromkeys(windows))
    suspects = dict(zip(distinct, model.suspect(distinct, need), strict=True))
    for clue, start, window in zip(clues, starts, windows, strict=True):
        if any(name.start <= clue.start - start < name.end for name in suspects[window]):
            yield clue
