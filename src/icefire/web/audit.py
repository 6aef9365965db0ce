"""The privacy audit: the curator reads comments unmasked, and corrects the masks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from icefire.build import Job
from icefire.build.audits import Audit, read_audits, write_audit
from icefire.build.masking import cleaned, shards
from icefire.corpus import Corpus, rows_of
from icefire.edits import apply, to_edited, to_raw
from icefire.privacy import Correction, Find, least_certain
from icefire.privacy.finds import Cover
from icefire.records import Span
from icefire.store import Store
from icefire.web.items import Item, Items
from icefire.web.queue import random_order

AUDIT_SEED = -5
EVERY_FIND = 2**62


class Reading(NamedTuple):
    """A comment as the anonymiser saw it."""

    text: str
    masks: list[Span]
    doubt: Find | None  # the least certain find


class Auditor:
    """A correction is the difference between the anonymiser's masks and the curator's."""

    def __init__(
        self, job: Job, raw: Corpus, names: frozenset[str], items: Items, store: Store
    ) -> None:
        self._job, self._raw, self._names, self._items, self._store = job, raw, names, items, store
        self._raw_rows = {raw_id: row for row, (raw_id,) in enumerate(rows_of(raw.comments, "id"))}
        self._random = items.table["id"].take(random_order(items, AUDIT_SEED)).to_pylist()
        self.audits = read_audits(job, raw.comments)

    @cached_property
    def _finds(self) -> dict[str, list[Find]]:
        """Without corrections. Comments and their finds both come least certain first."""
        recipe = self._job.recipe
        doubts = [
            doubt
            for shard in shards(replace(self._raw, answers=self._raw.answers[:0]))[1]
            for doubt in least_certain(
                cleaned(shard, recipe), recipe.language, recipe.privacy, EVERY_FIND, self._names
            )
        ]
        finds = defaultdict(list)
        for comment, find in sorted(doubts, key=lambda doubt: doubt.find.certainty):
            if comment in self._items.raw_rows:
                finds[comment].append(find)
        return dict(finds)

    def next_at_random(self) -> str | None:
        """None may be passed over, or the sample would no longer be random."""
        audits = self.audits
        return next((c for c in self._random if c not in audits or not audits[c].at_random), None)

    def next_in_doubt(self) -> str | None:
        doubtful = (comment for comment, finds in self._finds.items() if finds[0].certainty < 1)
        return next((comment for comment in doubtful if comment not in self.audits), None)

    def read(self, item: Item) -> Reading:
        text = self._raw_text(item)
        for edits in item.edits[:-1]:
            text = apply(text, edits)
        finds = self._finds.get(item.raw_id, [])
        audit = self.audits.get(item.raw_id, Audit(False, False, Correction()))
        mask, spare = (to_edited(spans, item.edits[:-1]) for spans in audit.correction)
        left = Cover([*mask, *spare]).cut_from(finds, text)
        masks = sorted([*(Span(*find[:3]) for find in left), *mask], key=lambda span: span[:2])
        return Reading(text, masks, finds[0] if finds else None)

    def save(self, item: Item, masks: Sequence[Span], at_random: bool) -> None:
        found = [Span(*find[:3]) for find in self._finds.get(item.raw_id, [])]
        by_curator, by_anonymiser = Cover(masks), Cover(found)
        mask = [span for span in masks if span not in found]
        spare = [span for span in found if not by_curator.holds(span.start, span.end)]
        earlier = self.audits.get(item.raw_id)
        audit = Audit(
            at_random or bool(earlier and earlier.at_random),
            not all(by_anonymiser.holds(span.start, span.end) for span in mask),
            Correction(*(to_raw(spans, item.edits[:-1]) for spans in (mask, spare))),
        )
        write_audit(self._store, item.raw_id, self._raw_text(item), audit)
        self.audits[item.raw_id] = audit

    def _raw_text(self, item: Item) -> str:
        return str(self._raw.comments["text"][self._raw_rows[item.raw_id]].as_py())
