"""How large a table may be. docs/importing.md lists the limits."""

import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import TEXT
from icefire.errors import IcefireError
from icefire.files import MAX_FILE_BYTES

MAX_FIELD_BYTES = 32_000_000
MAX_COLUMNS = 16_384  # as in Excel
MAX_CELLS = 100_000_000  # as in the reader of workbooks


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise too_many_cells(name)


def too_many_cells(name: str) -> IcefireError:
    return IcefireError(
        f"{name}: it has over {MAX_COLUMNS:,} columns or 100 million cells, counting the empty "
        "ones. Delete what is not needed, or split it."
    )


def check_text_size(name: str, size: int) -> None:
    """Workbooks and Parquet store a repeated text once, but each cell that is read has its copy."""
    if size > MAX_FILE_BYTES:
        raise IcefireError(f"{name}: its cells hold more than 2 GB of text. Split it into several.")


def check_fields(name: str, table: pa.Table) -> None:
    for column in table.columns:
        if (
            column.type == TEXT
            and (pc.max(pc.binary_length(column)).as_py() or 0) > MAX_FIELD_BYTES
        ):
            raise long_field(name)


def long_field(place: str) -> IcefireError:
    return IcefireError(f"{place}: a field is larger than 32 MB. Shorten or remove it.")
