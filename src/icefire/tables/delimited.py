"""CSV and its kin, with any separator."""

import codecs
import csv
import io
from array import array
from collections.abc import Iterator, Sequence
from functools import partial, reduce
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
from icefire.tables.limits import MAX_FIELD_BYTES, check_shape, long_field
from icefire.tables.sheet import Sheet

SEPARATORS = ",;\t|"
SAMPLE_BYTES = 2**20
BLOCK_BYTES = 2**23

Head = list[tuple[int, list[str]]]


class BrokenQuotesError(IcefireError):
    pass


def read_delimited(path: Path, language: str, wanted: set[str], header: Sequence[str]) -> Sheet:
    name, data = path.name, _as_utf8(path.read_bytes(), language)
    if b"\0" in data[:4096]:
        raise IcefireError(
            f'{name}: it holds NUL bytes, so is not a text file. Save it as "CSV UTF-8".'
        )
    csv.field_size_limit(MAX_FIELD_BYTES)
    heads = {separator: _head(data, separator) for separator in SEPARATORS}
    separator = max(heads, key=lambda candidate: _fit(data, candidate, heads[candidate], wanted))
    head = heads[separator]
    is_spaced = not header and _is_spaced(head, wanted)
    if not is_spaced and (sheet := _read_in_bulk(name, data, separator, head, wanted, header)):
        return sheet
    parse = partial(_parse, name, data, separator, is_spaced)
    try:
        return gather(name, filled(parse(quotes='"')), wanted, header)
    except BrokenQuotesError:
        if separator != "\t" or (path.suffix.lower() == ".csv" and b"\t" not in data):
            raise
    # Many programs write tab-separated files in which a quote is an ordinary character.
    return gather(name, filled(parse(quotes=None)), wanted, header)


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


def _fit(data: bytes, separator: str, head: Head, wanted: set[str]) -> tuple[int, ...]:
    """How well a separator explains the start of a file."""
    if not head:
        return ()
    index, matches = find_header(head, wanted)
    width = len(head[index][1])
    even = [len(row) == width for _, row in head[index:]]
    is_even = width > 1 and sum(even) > 0.7 * len(even)
    first_line = _lines(data).readline(SAMPLE_BYTES).rstrip()
    is_possible = not first_line.startswith('"') or f'"{separator}' in first_line
    # Under a single header, a comma is part of the text.
    strays = data.count(separator.encode(), 0, SAMPLE_BYTES) if width == 1 else 0
    return matches, is_even and is_possible, is_even, width, -strays


def _is_spaced(head: Head, wanted: set[str]) -> bool:
    """Whether a space follows each separator, as in a table that was typed: `id, text`."""
    names = head[find_header(head, wanted)[0]][1][1:] if head else []
    return bool(names) and all(name.startswith(" ") for name in names)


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
    check_shape(name, 0, len(header))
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


def _parse(
    name: str, data: bytes, separator: str, is_spaced: bool, quotes: str | None
) -> Iterator[list[str]]:
    rows = csv.reader(
        _lines(data), delimiter=separator, quotechar=quotes, skipinitialspace=is_spaced, strict=True
    )
    number = width = 0
    row: list[str] = []
    try:
        for row in rows:
            number, width = number + 1, max(width, len(row))
            yield row
    except csv.Error as error:
        if "field limit" in str(error):
            raise long_field(f"{name}, row {number + 1}") from None
        raise BrokenQuotesError(
            f"{name}, row {number + 1}: a quoted text does not end properly ({error}). "
            "If the file was cut short, get it again; otherwise double each quote inside a text."
        ) from None
    if len(row) < width and data[-1] not in b"\r\n" and any(map(str.strip, row)):
        raise IcefireError(
            f"{name}, row {number}: the file ends after {len(row)} of {width} cells. "
            "If it was cut short, get it again; otherwise complete the row."
        )
