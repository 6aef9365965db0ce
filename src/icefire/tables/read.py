"""Read any table into a `Sheet`."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from icefire.archives import Allowance
from icefire.corpus import TEXT
from icefire.errors import IcefireError, suggest
from icefire.files import check_readable
from icefire.tables.delimited import read_delimited
from icefire.tables.grid import cell_text, gather
from icefire.tables.limits import check_shape, check_text_size
from icefire.tables.records import JSON_LINES, read_json_lines
from icefire.tables.sheet import Sheet, fold
from icefire.tables.workbook import workbook_rows

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*DELIMITED, *WORKBOOKS, *JSON_LINES, ".parquet")
CODED = pa.dictionary(pa.int32(), TEXT)


def read_table(
    path: Path, language: str = "en", expect: Collection[str] = (), header: Sequence[str] = ()
) -> Sheet:
    """`expect` lists names by which to know the header row. `header` is for a file without one."""
    check_readable(path)
    wanted = {fold(name) for name in expect}
    suffix = path.suffix.lower()
    if suffix in DELIMITED:
        return read_delimited(path, language, wanted, header)
    if suffix in WORKBOOKS:
        return gather(path.name, workbook_rows(path, wanted), wanted, header)
    if suffix in JSON_LINES:
        return read_json_lines(path, language)
    if suffix == ".parquet":
        return _read_parquet(path)
    raise IcefireError(f'{path}: a "{suffix}" file is not a table. {suggest(suffix, SUFFIXES)}')


def _read_parquet(path: Path) -> Sheet:
    try:
        table = _load_parquet(path)
        columns = [_as_text(column) for column in table.columns]
        names = table.column_names
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise IcefireError(
            f"{path.name}: not a whole Parquet file ({error}). Get it again."
        ) from None
    return Sheet(path.name, pa.table(columns, names), range(1, len(table) + 1))


def _load_parquet(path: Path) -> pa.Table:
    """Each distinct text is loaded once, so that the whole can be measured before it is copied."""
    facts = pq.read_metadata(path)
    groups = list(map(facts.row_group, range(facts.num_row_groups)))
    check_shape(path.name, facts.num_rows, facts.num_columns)
    Allowance(path).spend(sum(group.total_byte_size for group in groups))
    flat = [column.name for column in facts.schema if column.path == column.name]
    table = pq.ParquetFile(path, read_dictionary=flat).read()
    table.validate(full=True)
    chunks = (chunk for column in table.columns if column.type == CODED for chunk in column.chunks)
    sizes = (pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)) for chunk in chunks)
    check_text_size(path.name, sum(size.as_py() or 0 for size in sizes))
    return table


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type in (TEXT, CODED, pa.large_string()) or pa.types.is_integer(column.type):
        return column.cast(TEXT).fill_null("")
    return pa.array(map(cell_text, column.to_pylist()), TEXT)
