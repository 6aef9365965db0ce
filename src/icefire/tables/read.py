"""Read any table into a `Sheet`."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from icefire.corpus import TEXT
from icefire.errors import IcefireError, suggest
from icefire.files import check_readable
from icefire.tables.delimited import read_delimited
from icefire.tables.grid import cell_text, gather
from icefire.tables.records import JSON_LINES, read_json_lines
from icefire.tables.sheet import Sheet, fold
from icefire.tables.workbook import workbook_rows

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*DELIMITED, *WORKBOOKS, *JSON_LINES, ".parquet")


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
        table = pq.read_table(path)
    except (pa.ArrowException, OSError) as error:
        raise IcefireError(
            f"{path.name}: not a whole Parquet file ({error}). Get it again."
        ) from None
    columns = [
        column.cast(TEXT).fill_null("")
        if column.type in (TEXT, pa.large_string()) or pa.types.is_integer(column.type)
        else pa.array(map(cell_text, column.to_pylist()), TEXT)
        for column in table.columns
    ]
    return Sheet(path.name, pa.table(columns, table.column_names), range(1, len(table) + 1))
