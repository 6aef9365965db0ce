"""Choose a batch's items, and who gets which."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from icefire.edits import Round
from icefire.records import Span


class Suggestion(NamedTuple):
    labels: list[str]
    spans: list[Span]  # in the text that is shown


class Item(NamedTuple):
    id: str  # this, the text, the title and the suggestions are all that annotators get
    text: str
    title: str  # of its post
    suggestions: Mapping[str, Suggestion]  # by task
    raw_id: str
    thread: str | None
    created: str | None
    edits: Sequence[Round]


class Bundle(NamedTuple):
    """Items that stay together, and the annotators who get them."""

    items: list[Item]
    annotators: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    groups: Sequence[Sequence[str]]  # all the members of a group get the same items
    number: int | None = None  # of items; whole threads may exceed it
    overlap: float = 0.2  # the share of the items that go to several groups
    copies: int | None = None  # how many groups those go to; None is all
    threads: bool = False  # keep threads and documents whole
    tasks: Sequence[str] = ()  # empty is all
    suggest: bool = False  # show a model's or a lexicon's answers
    again: bool = False  # also take items that were answered or batched before
    check: str | None = None  # hand out this check set of the recipe, whole, to everyone


def deal(items: Iterable[Item], plan: Plan) -> Iterator[Bundle]:
    """Keyed ids give an order that is random, but the same each time."""
    units = list(_first(_units(items, plan.threads), plan.number))
    shared = round(plan.overlap * sum(map(len, units)))
    together = np.zeros((len(plan.groups),) * 2, int)  # the items that two groups share
    for unit in units:
        chosen = _least_busy(together, (plan.copies or len(together)) if shared > 0 else 1)
        together[np.ix_(chosen, chosen)] += len(unit)
        shared -= len(unit)
        yield Bundle(unit, tuple(name for group in sorted(chosen) for name in plan.groups[group]))


def _least_busy(together: NDArray[np.int_], count: int) -> list[int]:
    """Among equals, those with the least in common, so that every pair can be compared."""
    chosen: list[int] = []
    while len(chosen) < min(count, len(together)):
        order = np.lexsort((together[chosen].sum(axis=0), together.diagonal()))
        chosen.append(next(group for group in order.tolist() if group not in chosen))
    return chosen


def _units(items: Iterable[Item], threads: bool) -> list[list[Item]]:
    units = defaultdict(list)
    for item in sorted(items, key=lambda item: item.id):
        units[(threads and item.thread) or item.id].append(item)
    return [sorted(unit, key=_reading_order) for unit in units.values()]


def _reading_order(item: Item) -> tuple[str, str]:
    return item.created or "", re.sub(r"\d+", lambda digits: digits[0].zfill(24), item.raw_id)


def _first(units: list[list[Item]], number: int | None) -> Iterator[list[Item]]:
    taken = 0
    for unit in units:
        if number is not None and taken >= number:
            return
        taken += len(unit)
        yield unit


def by_annotator(bundles: Iterable[Bundle]) -> dict[str, list[Item]]:
    """Shared items are mixed in with the others, so that nobody can tell them apart."""
    items: dict[str, list[Item]] = defaultdict(list)
    for bundle in sorted(bundles, key=lambda bundle: bundle.items[0].id[::-1]):
        for name in bundle.annotators:
            items[name] += bundle.items
    return dict(sorted(items.items()))
