"""JSON objects as the rows of a table."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from icefire.corpus import BATCH_ROWS, TEXT
from icefire.errors import IcefireError, raise_together
from icefire.files import read_text
from icefire.tables.grid import cell_text, empty
from icefire.tables.limits import check_shape
from icefire.tables.sheet import Sheet

JSON_LINES = (".jsonl", ".ndjson")
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

Records = Iterable[tuple[int, dict[str, Any]]]  # each with its number


def json_value(text: str) -> Any:
    return storable(json.loads(text), text)


def storable(value: Any, spelled: str) -> Any:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot hold: that becomes "?"."""
    if SURROGATE.search(spelled):
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def too_deep(place: str) -> IcefireError:
    return IcefireError(f"{place}: the JSON is nested too deeply. Export it again, or flatten it.")


def read_json_lines(path: Path, language: str) -> Sheet:
    return sheet_of(path.name, _records(path.name, read_text(path, language)))


def sheet_of(name: str, records: Records) -> Sheet:
    """A column for each key that any record has."""
    stream, numbers, tables = iter(records), array("q"), []
    columns: set[str] = set()
    while batch := list(islice(stream, BATCH_ROWS)):
        numbers.extend(number for number, _ in batch)
        keys = dict.fromkeys(key for _, record in batch for key in record)
        columns.update(keys)
        check_shape(name, len(numbers), len(columns))
        cells = ([cell_text(record.get(key)) for _, record in batch] for key in keys)
        try:
            tables.append(pa.table([pa.array(column, TEXT) for column in cells], list(keys)))
        except RecursionError:
            raise too_deep(name) from None
    if not columns:
        raise empty(name)
    table = pa.concat_tables(tables, promote_options="default")
    filled = [column.fill_null("") for column in table.columns]
    return Sheet(name, pa.table(filled, table.column_names), numbers)


def _records(name: str, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    faults = []
    for number, line in enumerate(LINE.finditer(text), 1):
        try:
            record = json_value(line[0]) if line[0].strip() else {}
        except RecursionError:
            raise too_deep(f"{name}, row {number}") from None
        except ValueError:
            record = None
        if not isinstance(record, dict):
            faults.append(f"{name}, row {number}: not a JSON object. Put one on each line.")
        elif record:
            yield number, record
    raise_together(faults)
