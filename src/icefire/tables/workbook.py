"""Spreadsheets in Excel's and LibreOffice's own formats."""

import zipfile
from itertools import islice
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from icefire.errors import IcefireError
from icefire.tables.grid import HEAD_ROWS, Rows, cell_text, filled, find_header
from icefire.tables.limits import too_many_cells
from icefire.tables.sheet import fold
from icefire.tables.survey import Merges, survey


def workbook_rows(path: Path, wanted: set[str]) -> Rows:
    """The one sheet that holds the table."""
    merges = survey(path) if zipfile.is_zipfile(path) else {}
    try:
        with path.open("rb") as file:  # so that its content says what it is, and not its name
            book = CalamineWorkbook.from_filelike(file)
        shown = (
            sheet for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
        )
        sheets = [_load(book, sheet.name, merges) for sheet in shown]
    except BaseException as error:
        # A damaged xls file can make the reader panic, which has no class that could be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        if "limit exceeded" in str(error):
            raise too_many_cells(path.name) from None
        raise IcefireError(
            f"{path.name}: the workbook is damaged or has a password ({error}). Save it again."
        ) from None
    heads = [(pair, list(islice(_rows(pair[0]), HEAD_ROWS))) for pair in sheets if pair[0].height]
    fits = [(find_header(head, wanted)[1], pair) for pair, head in heads if head]
    best = [pair for fit, pair in fits if fit == max(fit for fit, _ in fits)]
    if len(best) > 1:
        raise IcefireError(
            f"{path.name}: {len(best)} sheets could hold the table. Save each as a file of its own."
        )
    return _unmerged(*best[0], wanted) if best else []


def _load(
    book: CalamineWorkbook, name: str, surveyed: dict[str, Merges]
) -> tuple[CalamineSheet, Merges]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in LibreOffice's format
        return book.get_sheet_by_name(name, load_merged_cells=False), surveyed.get(name, [])
    return sheet, sheet.merged_cell_ranges


def _unmerged(sheet: CalamineSheet, merges: Merges, wanted: set[str]) -> Rows:
    """A cell that is merged down, such as a post beside its comments, belongs to all its rows."""
    first_column = sheet.start[1] if sheet.start else 0
    last_rows = {(top + 1, left - first_column): bottom + 1 for (top, left), (bottom, _) in merges}
    carried: dict[int, tuple[int, str]] = {}  # for a column, its merged cell's last row and text
    for number, row in _rows(sheet):
        for column, cell in enumerate(row) if merges else ():
            if (number, column) in last_rows and fold(cell) not in wanted:
                carried[column] = last_rows[number, column], cell
            elif column in carried and number <= carried[column][0]:
                row[column] = carried[column][1]
        yield number, row


def _rows(sheet: CalamineSheet) -> Rows:
    return filled(list(map(cell_text, row)) for row in sheet.iter_rows())
