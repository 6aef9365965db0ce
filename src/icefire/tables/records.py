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
from icefire.errors import raise_together
from icefire.files import read_text
from icefire.tables.grid import cell_text, empty
from icefire.tables.sheet import Sheet

JSON_LINES = (".jsonl", ".ndjson")
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

Records = Iterable[tuple[int, dict[str, Any]]]  # each with its number


def json_value(text: str) -> Any:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot hold: that becomes "?"."""
    value = json.loads(text)
    if SURROGATE.search(text):
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def read_json_lines(path: Path, language: str) -> Sheet:
    return sheet_of(path.name, _records(path.name, read_text(path, language)))


def sheet_of(name: str, records: Records) -> Sheet:
    """A column for each key that any record has."""
    stream, numbers, tables = iter(records), array("q"), []
    while batch := list(islice(stream, BATCH_ROWS)):
        numbers.extend(number for number, _ in batch)
        keys = dict.fromkeys(key for _, record in batch for key in record)
        cells = ([cell_text(record.get(key)) for _, record in batch] for key in keys)
        tables.append(pa.table([pa.array(column, TEXT) for column in cells], list(keys)))
    if not any(table.num_columns for table in tables):
        raise empty(name)
    table = pa.concat_tables(tables, promote_options="default")
    columns = [column.fill_null("") for column in table.columns]
    return Sheet(name, pa.table(columns, table.column_names), numbers)


def _records(name: str, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    faults = []
    for number, line in enumerate(LINE.finditer(text), 1):
        try:
            record = json_value(line[0]) if line[0].strip() else {}
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            faults.append(f"{name}, row {number}: not a JSON object. Put one on each line.")
        elif record:
            yield number, record
    raise_together(faults)
