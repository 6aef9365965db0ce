"""Personal data that has a shape. Every repeat is bounded or anchored, so time stays linear."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from icefire.privacy.batch import Batch
from icefire.privacy.finds import Find, Found

Match = re.Match[str]
Weigh = Callable[[Match], float]  # a match's certainty; 0 refuses it


class Pattern:
    """A shape in text without accents, in any letter case.

    Only the texts in which Arrow finds the hint are searched. Arrow has no look-around.
    """

    def __init__(self, kind: str, hint: str, shape: str, weigh: Weigh = lambda match: 1.0) -> None:
        self.kind, self.hint, self._weigh = kind, hint, weigh
        self._shape = re.compile(shape, re.IGNORECASE)

    def find(self, plain: str) -> Iterator[Find]:
        for match in self._shape.finditer(plain):
            if certainty := self._weigh(match):
                yield Find(*match.span(), self.kind, certainty)


Family = tuple[str, Sequence[Pattern]]  # with a cheap hint that all their matches share


def find_patterns(batch: Batch, families: Sequence[Family]) -> Found:
    found: Found = defaultdict(list)
    for shared_hint, patterns in families:
        likely = batch.rows_with(shared_hint)
        for pattern in patterns:
            for row in batch.rows_with(pattern.hint, among=likely):
                found[row] += pattern.find(batch.plain[row])
    return found


def follows(match: Match, pattern: re.Pattern[str], reach: int) -> bool:
    """Whether a pattern is found in the few characters before a match."""
    return bool(pattern.search(match.string, max(0, match.start() - reach), match.start()))
