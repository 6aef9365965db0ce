"""Anonymise the text column of a table that belongs to no recipe."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from icefire.errors import IcefireError
from icefire.privacy.anonymiser import Anonymiser
from icefire.privacy.finder import Thread
from icefire.recipe.privacy import Privacy
from icefire.tables import Sheet
from icefire.terminal import progress

ROW = "row"
_THREADS_PER_STEP = 2000


class Anonymised(NamedTuple):
    table: pa.Table
    masked: Counter[str]  # by kind
    left_out: list[str]  # columns


def anonymise_sheet(
    sheet: Sheet, language: str, privacy: Privacy, parts: Mapping[str, str], keep: Sequence[str]
) -> Anonymised:
    """A row number, the masked text, and `keep` as it is. `parts` are a comment's columns."""
    [text_column, *keep] = dict.fromkeys(sheet.require([parts["text"], *keep]))
    if ROW in (text_column, *keep):
        raise IcefireError(f'{sheet.name}: the output has its own column "{ROW}". Rename this one.')
    texts = sheet.table[text_column].to_pylist()
    authors = _cells(sheet, parts.get("author"))
    anonymiser = Anonymiser(language, **dict(privacy), names=set(authors))

    groups = _rows_by_thread(_cells(sheet, parts.get("thread")))
    counts: Counter[str] = Counter()
    for first in progress(range(0, len(groups), _THREADS_PER_STEP), "Anonymising"):
        step = groups[first : first + _THREADS_PER_STEP]
        threads = [Thread([texts[r] for r in rows], {authors[r] for r in rows}) for rows in step]
        for rows, results in zip(step, anonymiser.mask_threads(threads), strict=True):
            for row, masked in zip(rows, results, strict=True):
                texts[row] = masked.text
                counts.update(find.kind for find in masked.finds)

    columns = {
        ROW: pa.array(range(1, len(sheet) + 1), pa.int64()),
        text_column: pa.array(texts, pa.string()),
        **{name: sheet.table[name] for name in keep},
    }
    left_out = [name for name in sheet.columns if name not in (text_column, *keep)]
    return Anonymised(pa.table(columns), counts, left_out)


def _cells(sheet: Sheet, column: str | None) -> list[str]:
    return sheet.table[column].to_pylist() if column else [""] * len(sheet)


def _rows_by_thread(threads: Sequence[str]) -> list[list[int]]:
    rows: dict[str | int, list[int]] = defaultdict(list)
    for row, thread in enumerate(threads):
        rows[thread or row].append(row)
    return list(rows.values())
