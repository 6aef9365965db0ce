"""Rows of cells as a `Sheet`: the header is found under any title, and empty rows are left out."""

import datetime
import json
import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median_low
from typing import Any

import pyarrow as pa

from icefire.corpus import TEXT, to_table
from icefire.errors import IcefireError, raise_together
from icefire.tables.limits import check_shape
from icefire.tables.sheet import Sheet, fold

HEAD_ROWS = 30  # the header is looked for among this many rows that are not empty

Rows = Iterable[tuple[int, list[str]]]  # each with its number


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        # The exponent shows that digits may have been lost.
        return str(int(value)) if abs(value) < 1e15 else f"{value:.14e}"
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def filled(rows: Iterable[list[str]]) -> Rows:
    return ((number, row) for number, row in enumerate(rows, 1) if any(map(str.strip, row)))


def find_header(head: Sequence[tuple[int, list[str]]], wanted: set[str]) -> tuple[int, int]:
    """Which of these rows is the header, and how many of the wanted names it has."""
    matches = [len(wanted & set(map(fold, row))) for _, row in head]
    widths = [max(index for index, cell in enumerate(row) if cell.strip()) for _, row in head]
    usual = median_low(widths[len(widths) // 2 :])
    # A title may be a wanted name too, such as "Comments", but it is narrower than the table.
    ranks = [(count, width >= usual) for count, width in zip(matches, widths, strict=True)]
    best = ranks.index(max(ranks))
    return best, matches[best]


def gather(name: str, rows: Rows, wanted: set[str], header: Sequence[str]) -> Sheet:
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise empty(name)
    if not header:
        index, _ = find_header(head, wanted)
        header, head = [cell.strip() for cell in head[index][1]], head[index + 1 :]
    width = len(header)
    check_shape(name, 0, width)
    numbers, faults = array("q"), []

    def even_rows() -> Iterator[list[str]]:
        for number, row in chain(head, rows):
            if len(row) != width:
                if any(map(str.strip, row[width:])) or len(row) == 1 < width - 1:
                    faults.append(
                        f"{name}, row {number}: {len(row)} cells under {width} headers. Put quotes "
                        "around a text that holds the separator or a line break."
                    )
                check_shape(name, len(numbers), width)
                row = (row + [""] * width)[:width]
            numbers.append(number)
            yield row

    table = to_table(even_rows(), pa.schema([(column, TEXT) for column in header]))
    raise_together(faults)
    return Sheet(name, table, numbers)


def empty(name: str) -> IcefireError:
    return IcefireError(f"{name}: the file is empty. Save or download it again.")
