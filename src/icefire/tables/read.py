"""Read any table into a `Sheet`, past titles and empty rows."""

import csv
import datetime
import json
import re
import zipfile
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from icefire.corpus import TEXT, to_table
from icefire.errors import IcefireError, raise_together, suggest
from icefire.files import MAX_FILE_BYTES, check_readable, read_text
from icefire.tables.sheet import Sheet, fold

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (*DELIMITED, *WORKBOOKS, *JSON_LINES, ".parquet")
HEAD_ROWS = 30  # the header is looked for among this many rows that are not empty
MAX_CELL_CHARACTERS = 32_000_000
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")

Rows = Iterable[tuple[int, list[str]]]


def read_table(
    path: Path, language: str = "en", expect: Collection[str] = (), header: Sequence[str] = ()
) -> Sheet:
    """`expect` lists names by which to know the header row. `header` is for a file without one."""
    check_readable(path)
    wanted = {fold(name) for name in expect}
    suffix = path.suffix.lower()
    if suffix in DELIMITED:
        return _read_delimited(path.name, read_text(path, language), wanted, header)
    if suffix in WORKBOOKS:
        return _gather(path.name, _workbook_rows(path, wanted), wanted, header)
    if suffix in JSON_LINES:
        return _read_json_lines(path.name, read_text(path, language))
    if suffix == ".parquet":
        return _read_parquet(path)
    raise IcefireError(f'{path}: a "{suffix}" file is not a table. {suggest(suffix, SUFFIXES)}')


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        # The exponent shows that digits may have been lost.
        return str(int(value)) if abs(value) < 1e15 else f"{value:.14e}"
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _filled(rows: Iterable[list[str]]) -> Rows:
    return ((number, row) for number, row in enumerate(rows, 1) if any(map(str.strip, row)))


def _header_index(head: list[list[str]], wanted: set[str]) -> tuple[int, int]:
    """Which row is the header, and how many of the wanted names it has."""
    matches = [len(wanted & set(map(fold, row))) for row in head]
    widths = [sum(1 for cell in row if cell.strip()) for row in head]
    if any(matches):
        return matches.index(max(matches)), max(matches)
    return next((index for index, width in enumerate(widths) if width > 1), 0), 0


def _gather(name: str, rows: Rows, wanted: set[str], header: Sequence[str]) -> Sheet:
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise IcefireError(f"{name}: the file is empty. Save or download it again.")
    if not header:
        index, _ = _header_index([row for _, row in head], wanted)
        header, head = [cell.strip() for cell in head[index][1]], head[index + 1 :]
    width = len(header)
    numbers, faults = array("l"), []

    def even_rows() -> Iterator[list[str]]:
        for number, row in chain(head, rows):
            if len(row) != width:
                if any(map(str.strip, row[width:])) or len(row) == 1 < width - 1:
                    faults.append(
                        f"{name}, row {number}: {len(row)} cells under {width} headers. Put quotes "
                        "around a text that holds the separator or a line break."
                    )
                row = (row + [""] * width)[:width]
            numbers.append(number)
            yield row

    table = to_table(even_rows(), pa.schema([(column, TEXT) for column in header]))
    raise_together(faults)
    return Sheet(name, table, numbers)


def _read_delimited(name: str, text: str, wanted: set[str], header: Sequence[str]) -> Sheet:
    if "\0" in text[:4096]:
        raise IcefireError(f'{name}: this is not a text file. Save it as "CSV UTF-8".')
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    separator = max(",;\t|", key=lambda candidate: _fit(text, candidate, wanted))
    try:
        return _gather(name, _filled(_parse(name, text, separator)), wanted, header)
    except _BrokenQuotesError:
        if separator != "\t":
            raise
    # Many programs write tab-separated files in which a quote is an ordinary character.
    return _gather(name, _filled(_parse(name, text, separator, quoted=False)), wanted, header)


def _fit(text: str, separator: str, wanted: set[str]) -> tuple[int, bool, int]:
    """How well a separator explains the start of a file."""
    lines = LINE.findall(text, endpos=2**20)
    head = [row for _, row in islice(_filled(csv.reader(lines, delimiter=separator)), HEAD_ROWS)]
    if not head:
        return 0, False, 0
    index, matches = _header_index(head, wanted)
    width = len(head[index])
    even = [len(row) == width for row in head[index:]]
    return matches, sum(even) > 0.7 * len(even), width


class _BrokenQuotesError(IcefireError):
    pass


def _parse(name: str, text: str, separator: str, quoted: bool = True) -> Iterator[list[str]]:
    lines = (line[0] for line in LINE.finditer(text))
    quotes = '"' if quoted else None
    number = width = 0
    row: list[str] = []
    try:
        for row in csv.reader(lines, delimiter=separator, quotechar=quotes, strict=True):
            number, width = number + 1, max(width, len(row))
            yield row
    except csv.Error as error:
        raise _BrokenQuotesError(
            f"{name}, row {number + 1}: a quoted text does not end properly ({error}). "
            "If the file was cut short, get it again; otherwise double each quote inside a text."
        ) from None
    if len(row) < width and text[-1] not in "\r\n" and any(map(str.strip, row)):
        raise IcefireError(
            f"{name}, row {number}: the file ends after {len(row)} of {width} cells. "
            "If it was cut short, get it again; otherwise complete the row."
        )


def _workbook_rows(path: Path, wanted: set[str]) -> Rows:
    """The one sheet that holds the table."""
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                    raise IcefireError(f"{path.name}: it unpacks to more than 2 GB. Split it.")
        book = CalamineWorkbook.from_path(path)
        cells = {
            title: book.get_sheet_by_name(title).to_python(skip_empty_area=False)
            for title in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise IcefireError(
            f"{path.name}: the workbook is damaged ({error}). Save it again."
        ) from None
    sheets = {
        title: rows
        for title, grid in cells.items()
        if (rows := list(_filled(list(map(_cell, row)) for row in grid)))
    }
    fit = {
        title: _header_index([row for _, row in rows[:HEAD_ROWS]], wanted)[1]
        for title, rows in sheets.items()
    }
    best = [title for title in sheets if fit[title] == max(fit.values())]
    if len(best) > 1:
        raise IcefireError(
            f"{path.name}: {len(best)} sheets could hold the table. Save each as a file of its own."
        )
    return sheets[best[0]] if best else []


def _read_json_lines(name: str, text: str) -> Sheet:
    records, faults = {}, []
    for number, line in enumerate(LINE.finditer(text), 1):
        try:
            if line[0].strip():
                records[number] = {key: _cell(value) for key, value in json.loads(line[0]).items()}
        except (ValueError, AttributeError, RecursionError):
            faults.append(f"{name}, row {number}: not a JSON object. Put one on each line.")
    raise_together(faults)
    columns = list(dict.fromkeys(chain.from_iterable(records.values())))
    if not columns:
        raise IcefireError(f"{name}: the file is empty. Save or download it again.")
    # JSON can spell half of a surrogate pair, which UTF-8 cannot hold.
    rows = (
        [record.get(column, "").encode(errors="replace") for column in columns]
        for record in records.values()
    )
    return Sheet(name, to_table(rows, pa.schema([(key, TEXT) for key in columns])), list(records))


def _read_parquet(path: Path) -> Sheet:
    try:
        table = pq.read_table(path)
    except (pa.ArrowException, OSError) as error:
        raise IcefireError(
            f"{path.name}: not a whole Parquet file ({error}). Get it again."
        ) from None
    columns = [
        column.cast(TEXT).fill_null("")
        if column.type in (TEXT, pa.large_string()) or pa.types.is_integer(column.type)
        else pa.array(map(_cell, column.to_pylist()), TEXT)
        for column in table.columns
    ]
    return Sheet(path.name, pa.table(columns, table.column_names), range(1, len(table) + 1))
