"""Which items a model would have annotated first."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from icefire.baselines.examples import Floats, Head, Verdict

Order = Literal["uncertain", "rare"]


def priorities(head: Head, verdicts: Sequence[Verdict], order: Order) -> Floats:
    """From 0 to 1: how near an item is to a toss-up, or its chance of having a rare label."""
    if head.kind == "span":  # here, the rare thing is a span
        worth = _doubt if order == "uncertain" else np.array
        return np.array([worth(np.array(each.chances)).max(initial=0) for each in verdicts])
    chances = np.array([verdict.chances for verdict in verdicts])
    if order == "rare":
        lifts = chances / (chances.mean(axis=0) + 1 / len(chances))
        return np.asarray(lifts.max(axis=1) / lifts.max())
    if head.kind == "multi" or len(head.labels) == 1:
        return np.asarray(_doubt(chances).max(axis=1))
    *_, second, first = np.sort(chances, axis=1).T
    return np.asarray(1 - first + second)


def _doubt(chances: Floats) -> Floats:
    return np.asarray(1 - np.abs(2 * chances - 1))
