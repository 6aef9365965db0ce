"""Workbooks and archives written from their parts, as no well-behaved library would write them."""

import io
import zipfile

import xlsxwriter

OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def parts_of(packed):
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def xlsx(rows, **changes):
    """`changes` replace the contents of `sheetData` or `sst`."""
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    parts = parts_of(packed.getvalue())
    del parts["docProps/core.xml"], parts["xl/theme/theme1.xml"]  # the time, and mere bulk
    for tag, inside in changes.items():
        name = {"sheetData": "xl/worksheets/sheet1.xml", "sst": "xl/sharedStrings.xml"}[tag]
        xml = parts[name].decode()
        start, end = xml.index(">", xml.index(f"<{tag}")) + 1, xml.index(f"</{tag}>")
        parts[name] = xml[:start] + inside + xml[end:]
    return zipped(parts)


def ods(*rows, prologue=""):
    spaces = (f'xmlns:{name}="{OPEN_DOCUMENT}:{name}:1.0"' for name in ("office", "table", "text"))
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"{prologue}<office:document-content {' '.join(spaces)}><office:body>"
            f'<office:spreadsheet><table:table table:name="Sheet">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def ods_row(*cells, times=1):
    """A plain string stands for a cell with that text."""
    inside = "".join(cell if cell.startswith("<table:") else ods_cell(cell) for cell in cells)
    return f'<table:table-row table:number-rows-repeated="{times}">{inside}</table:table-row>'


def ods_cell(text="", times=1, down=1, tag="table-cell"):
    counts = f'table:number-columns-repeated="{times}"'
    counts += f' table:number-rows-spanned="{down}"' * (down > 1)
    value = f' office:value-type="string"><text:p>{text}</text:p>' if text else ">"
    return f"<table:{tag} {counts}{value}</table:{tag}>"
