"""Personal data that has a shape. Every repeat is bounded or anchored, so time stays linear."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from icefire.privacy.finds import Find, Found
from icefire.privacy.spelling import Batch

Match = re.Match[str]


@dataclass(frozen=True)
class Pattern:
    """It is matched against text without accents, in any letter case."""

    kind: str
    hint: str  # for Arrow, which has no look-around: only the texts that match it are searched
    shape: str
    weigh: Callable[[Match], float] = lambda match: 1.0  # the certainty; 0 refuses the match

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.shape, re.IGNORECASE)

    def find(self, plain: str) -> Iterator[Find]:
        for match in self._compiled.finditer(plain):
            if certainty := self.weigh(match):
                yield Find(*match.span(), self.kind, certainty)


def find_patterns(batch: Batch, patterns: Sequence[Pattern]) -> Found:
    found: Found = defaultdict(list)
    likely = batch.rows_with("(?i)" + "|".join(pattern.hint for pattern in patterns))
    for pattern in patterns:
        for row in batch.rows_with(f"(?i){pattern.hint}", among=likely):
            found[row] += pattern.find(batch.plain[row])
    return found
