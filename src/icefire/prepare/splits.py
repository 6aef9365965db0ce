"""Deal groups of items into splits or folds, by iterative stratification (Sechidis et al. 2011)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]
FREE = -1
LEAST_STRATUM = 20  # smaller sources cannot be divided in proportion
MOST_CROSSED_SOURCES = 30


def deal(
    groups: Rows, labels: list[Rows], sources: Rows, shares: Sequence[float], fixed: Rows
) -> Rows:
    """The part that each item goes to.

    `groups` numbers each item's group, in the order of dealing. Each of `labels` lists the items
    with one label. `fixed` is an item's locked part, or FREE; the rest of its group follows it.
    """
    part_of_group = np.full(groups.max(initial=0) + 1, FREE)
    for part in reversed(range(len(shares))):
        part_of_group[groups[fixed == part]] = part
    everything = np.arange(len(groups))
    strata = [(rows, True) for rows in (*labels, everything)]
    strata += [(rows, False) for rows in _by_source(sources, labels) if len(rows) >= LEAST_STRATUM]
    for rows, reach_all in sorted(strata, key=lambda stratum: len(stratum[0])):
        members, weights = np.unique(groups[rows], return_counts=True)
        parts = part_of_group[members]
        free = parts == FREE
        held = np.bincount(parts[~free], weights[~free], len(shares)).tolist()
        part_of_group[members[free]] = _apportion(weights[free].tolist(), held, shares, reach_all)
    return np.where(fixed == FREE, part_of_group[groups], fixed)


def _by_source(sources: Rows, labels: list[Rows]) -> list[Rows]:
    order = np.argsort(sources, kind="stable")
    each = np.split(order, np.flatnonzero(np.diff(sources[order])) + 1)
    if len(each) == 1:
        return []
    crossed = range(len(each) if len(each) <= MOST_CROSSED_SOURCES else 0)
    return each + [rows[sources[rows] == source] for rows in labels for source in crossed]


def _apportion(
    weights: list[int], held: list[float], shares: Sequence[float], reach_all: bool
) -> list[int]:
    """Sainte-Laguë: each group goes to the part that lags most, but no part stays empty."""
    parts = [part for part, share in enumerate(shares) if share]
    # Between equal parts the last wins, so that a rare label reaches test before validation.
    parts.sort(key=lambda part: (shares[part], part), reverse=True)
    total = sum(held) + sum(weights)
    # One step for all groups, or the small parts would be given only the small groups.
    step = sum(weights) / max(1, len(weights)) / 2
    dealt = []
    for remaining, weight in zip(range(len(weights), 0, -1), weights, strict=True):
        choices = parts
        if reach_all and remaining <= len(parts):
            empty = [part for part in parts if not held[part]]
            choices = empty if remaining <= len(empty) else parts
        roomy = [part for part in choices if held[part] + weight / 2 <= shares[part] * total]
        ahead = step if roomy else weight / 2
        part = min(roomy or choices, key=lambda part: (held[part] + ahead) / shares[part])
        held[part] += weight
        dealt.append(part)
    return dealt
