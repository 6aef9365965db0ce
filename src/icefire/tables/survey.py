"""A look inside a zipped workbook, since its reader makes room for every cell without asking."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from lxml import etree

from icefire.archives import Allowance, open_zip, unzipping
from icefire.errors import IcefireError
from icefire.tables.limits import check_shape, check_text_size

PIECE_BYTES = 2**22
SHARED_CELL = re.compile(rb"""t=["']s["'][^<]{0,200}<[\w:]*v>\s*(\d{1,9})""")
SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si\s*>|<(?:\w+:)?si\s*/>")
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"
TABLE = f"{{{OPEN_DOCUMENT}:table:1.0}}"
ROWS, COLUMNS, DOWN = (
    f"{TABLE}number-{n}" for n in ("rows-repeated", "columns-repeated", "rows-spanned")
)
SPACES = etree.XPath("sum(.//t:s/@t:c[. > 0])", namespaces={"t": f"{OPEN_DOCUMENT}:text:1.0"})

Merges = list[tuple[tuple[int, int], tuple[int, int]]]  # the row and column of two corners


def survey(path: Path) -> dict[str, Merges]:
    """Refuse a vast workbook. For ods, whose reader cannot tell, each sheet's merged cells."""
    with open_zip(path, path.name, Allowance(path)) as archive, unzipping(path.name):
        # This reads every part to its end, which shows whether it has the size that it states.
        check_text_size(path.name, _shared_text_size(archive))
        if "content.xml" not in archive.namelist():
            return {}
        with archive.open("content.xml") as content:
            try:
                return _survey_ods(path.name, content)
            except etree.XMLSyntaxError as error:
                raise IcefireError(
                    f"{path.name}: the workbook is damaged, nested too deeply or has a password "
                    f"(line {error.lineno} of its XML). Save it again."
                ) from None


def _shared_text_size(archive: ZipFile) -> int:
    """Excel's cells refer to a list of texts."""
    sizes = [0]
    for name in archive.namelist():
        for piece in _pieces(archive, name) if name.lower().endswith("sharedstrings.xml") else ():
            first, *others = map(len, SHARED_TEXT_END.split(piece))
            sizes[-1] += first
            sizes += others
    pieces = (piece for name in archive.namelist() for piece in _pieces(archive, name))
    used = (index for piece in pieces for index in map(int, SHARED_CELL.findall(piece)))
    return sum(sizes[index] for index in used if index < len(sizes))


def _pieces(archive: ZipFile, name: str) -> Iterator[bytes]:
    """None ends in the middle of a closing tag."""
    with archive.open(name) as file:
        while piece := file.read(PIECE_BYTES):
            while len(piece) < PIECE_BYTES + 16 and piece[-1:] != b">" and (more := file.read(1)):
                piece += more
            yield piece


def _survey_ods(name: str, content: IO[bytes]) -> dict[str, Merges]:
    """Rows, cells and spaces each carry a count of their repeats."""
    merges: dict[str, Merges] = defaultdict(list)
    sheet, top, size = "", 0, 0
    tags = (f"{TABLE}table", f"{TABLE}table-row")
    for event, element in etree.iterparse(
        content, ("start", "end"), tag=tags, resolve_entities=False
    ):
        if element.tag == tags[0]:
            sheet, top = element.get(f"{TABLE}name", ""), 0
        elif event == "end":
            left, height = 0, abs(int(element.get(ROWS, 1)))
            size += _spaces(element)
            for cell in element:
                width = abs(int(cell.get(COLUMNS, 1)))
                if height * width > 1 and (text := _text_size(cell)):
                    check_shape(name, top + height, left + width)
                    size += height * width * text
                if down := cell.get(DOWN):
                    merges[sheet].append(((top, left), (top + int(down) - 1, left)))
                left += width
            check_text_size(name, size)
            top += height
            element.clear()
    return merges


def _text_size(cell: etree._Element) -> int:
    values = (value for key, value in cell.items() if key.endswith("value"))
    return sum(map(len, (*cell.itertext(), *values))) + _spaces(cell)


def _spaces(element: etree._Element) -> int:
    return int(min(SPACES(element), 2**63))  # XPath counts in floats, up to infinity
