"""Tables as people save them: CSV, TSV, spreadsheets, JSON lines and Parquet."""

from icefire.tables.read import SUFFIXES, read_table
from icefire.tables.sheet import Sheet, fold
from icefire.tables.write import write_table

__all__ = ["SUFFIXES", "Sheet", "fold", "read_table", "write_table"]
