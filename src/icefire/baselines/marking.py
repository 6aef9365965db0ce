"""From spans to tokens, and from each token's chance of being marked back to spans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from icefire.baselines.examples import Examples, Floats, Mask, Verdict
from icefire.baselines.scores import Tally
from icefire.records import Span, Token

THRESHOLDS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.8, 0.9)
FLOORS = (1.0, 0.1, 0.0)
NOISE = 0.002  # a smaller gain is no reason to leave the first threshold or floor
MOST_TRIED = 10_000  # items; more would not change the choice


class Reading(NamedTuple):
    """What a tagger makes of a text's tokens."""

    labels: Sequence[str]
    tokens: Sequence[Token]
    chances: Floats  # of being marked
    types: Floats  # the chance of each label, if it is
    begins: Mask  # whether it is apart from a marked token before it


class Cut(NamedTuple):
    threshold: float
    floor: float  # a text's likeliest token need only pass this

    def verdict(self, reading: Reading) -> Verdict:
        labels, tokens, chances, types, begins = reading
        best = chances.max(initial=0)
        marked = (chances >= self.threshold) | ((chances == best) & (best > self.floor))
        runs: list[list[int]] = []
        for n in np.flatnonzero(marked).tolist():
            if not (n and marked[n - 1]) or begins[n]:
                runs.append([])
            runs[-1].append(n)
        spans = (
            Span(tokens[run[0]].start, tokens[run[-1]].end, labels[types[run].sum(0).argmax()])
            for run in runs
        )
        return Verdict(spans=tuple(spans), chances=tuple(chances.tolist()))


def best_cut(held: Examples, readings: Sequence[Reading]) -> Cut:
    """The readings must not come from having memorised these items."""
    tried = Examples(held.head, held.items[:MOST_TRIED])

    def score(cut: Cut) -> float:
        changes = (cut.threshold != THRESHOLDS[0]) + (cut.floor != FLOORS[0])
        verdicts = list(map(cut.verdict, readings[:MOST_TRIED]))
        return Tally.of(tried, verdicts).score - NOISE * changes

    floor = max(FLOORS, key=lambda floor: score(Cut(THRESHOLDS[0], floor)))
    return max((Cut(threshold, floor) for threshold in THRESHOLDS), key=score)


def covering(tokens: Sequence[Token], spans: Sequence[Span]) -> list[Span | None]:
    """For each token, the span that holds its middle."""
    holders = {offset: span for span in spans for offset in range(span.start, span.end)}
    return [holders.get((token.start + token.end) // 2) for token in tokens]
