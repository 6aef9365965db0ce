"""CSV and its kin, with any separator."""

import codecs
import csv
import io
from array import array
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from icefire.corpus import TEXT
from icefire.errors import IcefireError
from icefire.files import decode
from icefire.tables.grid import HEAD_ROWS, filled, find_header, gather
from icefire.tables.sheet import Sheet

SEPARATORS = ",;\t|"
MAX_CELL_CHARACTERS = 32_000_000
SAMPLE_BYTES = 2**20
BLOCK_BYTES = 2**23

Head = list[tuple[int, list[str]]]


class BrokenQuotesError(IcefireError):
    pass


def read_delimited(path: Path, language: str, wanted: set[str], header: Sequence[str]) -> Sheet:
    name, data = path.name, _as_utf8(path.read_bytes(), language)
    if b"\0" in data[:4096]:
        raise IcefireError(f'{name}: this is not a text file. Save it as "CSV UTF-8".')
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    heads = {separator: _head(data, separator) for separator in SEPARATORS}
    separator = max(heads, key=lambda candidate: _fit(data, candidate, heads[candidate], wanted))
    if sheet := _read_in_bulk(name, data, separator, heads[separator], wanted, header):
        return sheet
    try:
        return gather(name, filled(_parse(name, data, separator)), wanted, header)
    except BrokenQuotesError:
        if separator != "\t":
            raise
    # Many programs write tab-separated files in which a quote is an ordinary character.
    return gather(name, filled(_parse(name, data, separator, quoted=False)), wanted, header)


def _as_utf8(data: bytes, language: str) -> bytes:
    """A large file that is UTF-8 already never has to be in memory as a Python string."""
    try:
        _as_array(data).cast(pa.large_string())
    except pa.ArrowInvalid:
        return decode(data, language).encode()
    return data


def _as_array(data: bytes) -> pa.Array:
    """One value, without a copy."""
    offsets = np.array([len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8), len(data)], "i8")
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), 1, buffers)


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace", newline="")


def _head(data: bytes, separator: str) -> Head:
    rows = csv.reader(_lines(data[:SAMPLE_BYTES]), delimiter=separator)
    return list(islice(filled(rows), HEAD_ROWS))


def _fit(data: bytes, separator: str, head: Head, wanted: set[str]) -> tuple[int, bool, bool, int]:
    """How well a separator explains the start of a file."""
    if not head:
        return 0, False, False, 0
    index, matches = find_header(head, wanted)
    width = len(head[index][1])
    even = [len(row) == width for _, row in head[index:]]
    is_even = width > 1 and sum(even) > 0.7 * len(even)
    first_line = _lines(data).readline(SAMPLE_BYTES).rstrip()
    is_possible = not first_line.startswith('"') or f'"{separator}' in first_line
    return matches, is_even and is_possible, is_even, width


def _read_in_bulk(
    name: str, data: bytes, separator: str, head: Head, wanted: set[str], header: Sequence[str]
) -> Sheet | None:
    """Arrow is five times as fast, but only a regular file is safe with it; None for any other."""
    above = 0
    if head and not header:
        index, _ = find_header(head, wanted)
        above, header = head[index][0], [cell.strip() for cell in head[index][1]]
        if any(set(cell) & set("\r\n") for _, row in head[: index + 1] for cell in row):
            return None
    cell = rf'(?:"(?:[^"]|"")*"|[^"{separator}\r\n][^{separator}\r\n]*)?'
    well_quoted = rf"\A(?:{cell}[{separator}\r\n])*{cell}\z"
    if not head or not pc.match_substring_regex(_as_array(data), well_quoted)[0].as_py():
        return None
    names = list(map(str, range(len(header))))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(
                use_threads=False, block_size=BLOCK_BYTES, skip_rows=above, column_names=names
            ),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    blanks = (pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)) for cells in table.columns)
    is_filled = ~reduce(pc.and_, blanks).to_numpy()
    numbers = array("q", (np.flatnonzero(is_filled) + above + 1).astype("i8").tobytes())
    table = table if is_filled.all() else table.filter(is_filled)
    return Sheet(name, table.rename_columns(list(header)), numbers)


def _parse(name: str, data: bytes, separator: str, quoted: bool = True) -> Iterator[list[str]]:
    quotes = '"' if quoted else None
    number = width = 0
    row: list[str] = []
    try:
        for row in csv.reader(_lines(data), delimiter=separator, quotechar=quotes, strict=True):
            number, width = number + 1, max(width, len(row))
            yield row
    except csv.Error as error:
        raise BrokenQuotesError(
            f"{name}, row {number + 1}: a quoted text does not end properly ({error}). "
            "If the file was cut short, get it again; otherwise double each quote inside a text."
        ) from None
    if len(row) < width and data[-1] not in b"\r\n" and any(map(str.strip, row)):
        raise IcefireError(
            f"{name}, row {number}: the file ends after {len(row)} of {width} cells. "
            "If it was cut short, get it again; otherwise complete the row."
        )
