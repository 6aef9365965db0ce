"""Who is shown which item next, in one form."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from icefire.corpus import rows_of
from icefire.prepare.sampling import lots
from icefire.recipe import Recipe
from icefire.web.items import Items

HOLD_SECONDS = 15 * 60  # after this, an item that someone left open goes to others too
ORDER_SEED, OVERLAP_SEED, GROUP_SEED = -2, -3, -4  # apart from those of samples and splits


class Plan:
    """What all forms share, so that the same comments gather all their labels."""

    def __init__(self, items: Items, recipe: Recipe) -> None:
        self._settings = settings = recipe.annotation
        self.order = random_order(items, ORDER_SEED)
        self._overlap_order = random_order(items, OVERLAP_SEED)
        self._groups = list(recipe.annotator_groups.values()) if settings.by_group else []
        threads = pc.coalesce(items.table["thread"], items.table["id"]).to_pylist()
        self._group = lots(threads, seed=GROUP_SEED) % max(1, len(self._groups))

    def votes_wanted(self, askable: NDArray[np.bool_]) -> NDArray[np.int32]:
        wanted = askable.astype(np.int32)
        rows = self._overlap_order[askable[self._overlap_order]]
        wanted[rows[: round(self._settings.overlap * len(rows))]] = self._settings.annotators
        return wanted

    def rows_for(self, annotator: str) -> NDArray[np.bool_]:
        """Someone who is in no group may be given any item."""
        own = [number for number, group in enumerate(self._groups) if annotator in group]
        return np.isin(self._group, own) if own else np.ones(len(self._group), bool)


def random_order(items: Items, seed: int) -> NDArray[np.intp]:
    """Rows in an order that new items join without disturbing it."""
    return np.argsort(lots((raw for (raw,) in rows_of(items.table, "id")), seed=seed))


class Hold(NamedTuple):
    place: int
    until: float


class Queue:
    """Its arrays are in the order of serving, so the next item is the first open place."""

    def __init__(
        self, plan: Plan, askable: NDArray[np.bool_], priorities: Mapping[int, float]
    ) -> None:
        priority = np.full(len(plan.order), -np.inf)
        priority[list(priorities)] = list(priorities.values())
        self.prioritised = frozenset(priorities)
        self._plan = plan
        self._rows = plan.order[np.argsort(-priority[plan.order], kind="stable")]
        self._places = np.argsort(self._rows)
        self._missing = plan.votes_wanted(askable)[self._rows]
        self._met: dict[str, dict[int, bool]] = {}  # by annotator and row: was it a vote?
        self._unmet: dict[str, NDArray[np.bool_]] = {}
        self._holds: dict[str, Hold] = {}

    def next(self, annotator: str) -> int | None:
        """The same row until it is answered. Meanwhile it counts as answered for the others."""
        now = time.monotonic()
        own = self._holds.pop(annotator, None)
        is_open = self._open_to(annotator)
        held = Counter(hold.place for hold in self._holds.values() if hold.until > now)
        for place, holders in held.items():
            if self._missing[place] <= holders:
                is_open[place] = False
        if not is_open.any():
            return None
        place = own.place if own and is_open[own.place] else int(is_open.argmax())
        return self.hold(annotator, int(self._rows[place]))

    def hold(self, annotator: str, row: int) -> int:
        self._holds[annotator] = Hold(int(self._places[row]), time.monotonic() + HOLD_SECONDS)
        return row

    def record(self, annotator: str, row: int, is_vote: bool) -> None:
        """A skip is no vote: the item goes to someone else."""
        self.withdraw(annotator, row)
        self._met.setdefault(annotator, {})[row] = is_vote
        self._missing[self._places[row]] -= is_vote
        self._set_unmet(annotator, [row], False)

    def withdraw(self, annotator: str, row: int) -> None:
        self._missing[self._places[row]] += self._met.get(annotator, {}).pop(row, False)
        self._set_unmet(annotator, [row], True)

    def done(self, annotator: str) -> int:
        return len(self._met.get(annotator, ()))

    def left(self, annotator: str) -> int:
        return int(np.count_nonzero(self._open_to(annotator)))

    def _open_to(self, annotator: str) -> NDArray[np.bool_]:
        if annotator not in self._unmet:
            self._unmet[annotator] = self._plan.rows_for(annotator)[self._rows]
            self._set_unmet(annotator, self._met.get(annotator, ()), False)
        return self._unmet[annotator] & (self._missing > 0)

    def _set_unmet(self, annotator: str, rows: Iterable[int], value: bool) -> None:
        """Only those who use the page have an array: a source may name thousands."""
        if annotator in self._unmet:
            self._unmet[annotator][self._places[list(rows)]] = value
