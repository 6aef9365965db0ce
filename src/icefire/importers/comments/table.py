"""A table with a comment in each row: copied by hand, or published as a dataset."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import COMMENTS, POSTS, TEXT, Corpus, map_strings, rows_of
from icefire.dates import Order, orders_shown, read_date
from icefire.errors import IcefireError, raise_together
from icefire.importers.comments.headers import find_columns
from icefire.markup import html_to_text
from icefire.recipe.columns import CommentColumns
from icefire.records import SPLITS, content_id
from icefire.tables import Sheet, fold

Cells = dict[str, pa.ChunkedArray]  # by part of a comment; an empty cell is null

SPLIT_NAMES: dict[str, str] = {
    **{split: split for split in SPLITS},
    **dict.fromkeys(("dev", "val", "valid", "trial", "development"), "validation"),
    **{"training": "train", "testing": "test"},
}
# The end of an address that points at one comment on a page.
COMMENT_IN_URL = re.compile(r"#.*|[?&](?:comment_id|reply_comment_id|lc)=.*")


def row_ids(sheet: Sheet, columns: CommentColumns) -> list[str]:
    """Each row's comment id: its id column, or else a hash of its content."""
    ids: list[str] = _cells(sheet, columns)["id"].to_pylist()
    return ids


def read_rows(sheet: Sheet, columns: CommentColumns, language: str) -> Corpus:
    """A comment for each row, even where rows repeat one."""
    cells = _cells(sheet, columns)
    raise_together([*_id_faults(sheet, cells), *_split_faults(sheet, cells)])
    notes: Counter[str] = Counter()
    if "created" in cells:
        written = cells["created"]
        cells["created"] = _read_dates(sheet.name, written, language, columns.date_order)
        notes["dates that are relative or unreadable, left empty"] += (
            cells["created"].null_count - written.null_count
        )
    if "split" in cells:
        cells["split"] = map_strings(cells["split"], lambda name: SPLIT_NAMES[fold(name)])
    for part in {"text", "post_title", "post_text"} & set(cells) if columns.html else ():
        cells[part] = map_strings(cells[part], html_to_text)
    nothing = pa.repeat(pa.scalar([], COMMENTS.field("preceding").type), len(sheet))
    no_edits = pa.repeat(pa.scalar([], COMMENTS.field("edits").type), len(sheet))
    comments = _table(COMMENTS, len(sheet), cells | {"preceding": nothing, "edits": no_edits})
    return Corpus(comments, _posts(cells), notes=notes)


def _read_dates(name: str, cells: Any, language: str, order: Order | None) -> Any:
    """A column of dates, all with day and month in the same order."""
    orders = _orders(cells, order)
    if len(orders) > 1:
        raise IcefireError(
            f"{name}: its dates do not show whether the day or the month comes first. Say which "
            'with --date-order, or with comments = { date_order = "day-first" } in a recipe.'
        )
    return map_strings(
        cells, partial(read_date, language=language, order=min(orders, default=None))
    )


def _orders(dates: Any, given: Order | None) -> set[Order]:
    return {given} if given else orders_shown(dates.unique().drop_null().to_pylist())


def _cells(sheet: Sheet, columns: CommentColumns) -> Cells:
    found = find_columns(sheet, columns)
    sheet.check_ids(*(found[part] for part in ("id", "thread", "parent") if part in found))
    # A text stays exactly as it is, since spans may point into it.
    cells = {"text": sheet.table[found.pop("text")]}
    for part, column in found.items():
        trimmed = pc.utf8_trim_whitespace(sheet.table[column])
        cells[part] = pc.if_else(pc.equal(trimmed, ""), None, trimmed)
    if "thread" not in cells and "url" in cells:
        cells["thread"] = map_strings(cells["url"], partial(COMMENT_IN_URL.sub, ""))
    elif "thread" not in cells and {"post_title", "post_text"} & set(cells):
        cells["thread"] = _content_ids(cells, "post_title", "post_text")
    if "id" not in cells or cells["id"].null_count:
        hashes = _content_ids(_with_plain_dates(cells, columns), "text", "thread", "author", "day")
        cells["id"] = pc.coalesce(cells.get("id", hashes), hashes)
    if "parent" in cells:
        is_top = pc.is_in(cells["parent"], pa.array(["0", "root", "None", "NULL", "null"]))
        is_top = pc.and_not(is_top, pc.is_in(cells["parent"], cells["id"]))
        cells["parent"] = pc.if_else(is_top, None, cells["parent"])
    return cells


def _with_plain_dates(cells: Cells, columns: CommentColumns) -> Cells:
    """Add each date in one spelling, so that saving the sheet in another way keeps its ids."""
    if "created" not in cells:
        return cells
    order = min(_orders(cells["created"], columns.date_order), default=None)

    def plain(cell: str) -> str:
        return (read_date(cell, order=order) or cell)[:16].removesuffix("T00:00")

    return cells | {"day": map_strings(cells["created"], plain)}


def _content_ids(cells: Cells, *parts: str) -> Any:
    present = [part for part in parts if part in cells]
    rows = rows_of(pa.table({part: cells[part] for part in present}), *present)
    hashes = (content_id(*row) if any(cell is not None for cell in row) else None for row in rows)
    return pa.chunked_array([pa.array(hashes, TEXT)])


def _table(schema: pa.Schema, length: int, cells: Cells) -> pa.Table:
    columns = [cells.get(part.name, pa.nulls(length, part.type)) for part in schema]
    return pa.table(columns, schema=schema)


def _posts(cells: Cells) -> pa.Table:
    parts = {part: cells[f"post_{part}"] for part in ("title", "text") if f"post_{part}" in cells}
    if not parts:
        return POSTS.empty_table()
    # People often copy the post only once, beside any one of its comments.
    rows = pa.table({"id": cells["thread"], **parts}).filter(cells["thread"].is_valid())
    posts = rows.group_by("id", use_threads=False).aggregate([(part, "first") for part in parts])
    firsts = {part: posts[f"{part}_first"] for part in parts}
    return _table(POSTS, len(posts), {"id": posts["id"], **firsts})


def _id_faults(sheet: Sheet, cells: Cells) -> Iterable[str]:
    first = pc.index_in(cells["id"], cells["id"]).to_numpy()
    later = np.flatnonzero(first != np.arange(len(sheet)))
    if not len(later):
        return
    texts = pc.replace_substring(cells["text"], "\r\n", "\n")
    differs = pc.not_equal(texts.take(later), texts.take(first[later]))
    for index in later[differs.to_numpy()]:
        yield (
            f"{sheet.place(index)}: it has the id of row {sheet.numbers[first[index]]} but another "
            'text. Correct one, or set the column id to "" if these are not the ids of comments.'
        )


def _split_faults(sheet: Sheet, cells: Cells) -> Iterable[str]:
    for name in cells["split"].unique().drop_null().to_pylist() if "split" in cells else ():
        if fold(name) not in SPLIT_NAMES:
            place = sheet.place(pc.index(cells["split"], name).as_py())
            yield f"{place}: its split is unknown. Use one of: {', '.join(SPLITS)}."
