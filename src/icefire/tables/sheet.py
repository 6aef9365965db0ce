"""A table that knows where its rows came from."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import rows_of
from icefire.errors import IcefireError, raise_together, suggest
from icefire.tables.limits import check_fields

# Spreadsheet programs keep 15 digits of a number, and show the rest as an exponent or as zeros.
EXPONENT = r"^\d([.,]\d+)?[eE]\+\d\d$"
LONG_NUMBER = r"^\d{17,}$"
ZEROED = r"^\d{15}00+$"


def fold(name: str) -> str:
    """A header or label without the differences that typing brings: case, spaces, underscores."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFC", name)).strip().casefold()


@dataclass(frozen=True)
class Sheet:
    """Every cell is a string, so that "007", "NA" and long ids survive. An empty cell is ""."""

    name: str
    table: pa.Table
    numbers: Sequence[int]  # each row's number, as a spreadsheet program shows it

    def __post_init__(self) -> None:
        check_fields(self.name, self.table)

    def __len__(self) -> int:
        return len(self.table)

    @property
    def columns(self) -> list[str]:
        return list(self.table.column_names)

    def place(self, index: int) -> str:
        return f"{self.name}, row {self.numbers[index]}"

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that is present, however it was typed."""
        for name in names:
            matches = [column for column in self.columns if fold(column) == fold(name)]
            if matches.count(name) == 1:
                return name
            if len(matches) > 1:
                raise IcefireError(f'{self.name}: two columns are called "{name}". Rename one.')
            if matches:
                return matches[0]
        return None

    def require(self, names: Iterable[str]) -> list[str]:
        """These columns as the file spells them, or an error that lists all the missing ones."""
        found = {name: self.find(name) for name in names}
        # A long header is probably a comment in a file without headers, and must not be quoted.
        headers = [column for column in self.columns if 0 < len(column) <= 40]
        raise_together(
            f'{self.name}: there is no column "{name}". {suggest(name, headers)}'
            for name, column in found.items()
            if column is None
        )
        return [column for column in found.values() if column is not None]

    def rows(self, *names: str) -> Iterator[tuple[Any, ...]]:
        """The cells of the named columns, row by row."""
        return rows_of(self.table, *self.require(names))

    def check_ids(self, *names: str) -> None:
        """Refuse columns of ids that a spreadsheet program has rounded."""
        raise_together(
            f'{self.place(index)}: the id under "{name}" was rounded to 15 digits by a spreadsheet '
            "program. Go back to the original file, and open that column as text."
            for name in self.require(names)
            if (index := _first_rounded(self.table[name])) >= 0
        )


def _first_rounded(ids: pa.ChunkedArray) -> int:
    rounded = pc.match_substring_regex(ids, EXPONENT)
    long = ids.filter(pc.match_substring_regex(ids, LONG_NUMBER)).unique()
    if len(long) > 1 and pc.all(pc.match_substring_regex(long, ZEROED)).as_py():
        rounded = pc.is_in(ids, long)
    return int(pc.index(rounded, True).as_py())
