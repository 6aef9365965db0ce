"""Facepager's CSV export: a tree of fetched objects, of which only some are comments."""

from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from icefire.corpus import TEXT, Corpus
from icefire.errors import IcefireError
from icefire.importers.comments.facebook import facebook_id
from icefire.importers.comments.headers import find_columns
from icefire.importers.comments.table import read_rows
from icefire.recipe.columns import CommentColumns
from icefire.records import Post
from icefire.tables import Sheet

HEADERS = ("id", "parent_id", "object_id", "object_type", "query_type")


class Node(NamedTuple):
    parent: str  # the row's number in Facepager
    name: str  # the platform's id
    is_data: bool
    is_comment: bool


def recognise(sheet: Sheet) -> bool:
    return set(HEADERS) <= set(sheet.columns)


def read(sheet: Sheet, columns: CommentColumns, language: str) -> Corpus:
    sheet.check_ids("object_id")
    rows = list(sheet.rows(*HEADERS))
    name = facebook_id if any(row[-1].startswith("Facebook") for row in rows) else str
    nodes = [
        Node(parent, name(own), kind == "data", kind == "data" and "comment" in query.lower())
        for _, parent, own, kind, query in rows
    ]
    chosen = [index for index, node in enumerate(nodes) if node.is_comment]
    if not chosen:
        raise IcefireError(
            f"{sheet.name}: this Facepager export holds no comments: no query_type asks for them. "
            "Fetch the comments of its posts or videos, and export all nodes."
        )
    tree = {row[0]: node for row, node in zip(rows, nodes, strict=True)}
    found = find_columns(sheet, columns.model_copy(update={"id": "", "parent": "", "thread": ""}))
    cells = {part: sheet.table[column].take(chosen) for part, column in found.items()}
    places = [(nodes[index].name, *_above(nodes[index], tree)) for index in chosen]
    for part, values in zip(("id", "thread", "parent"), zip(*places, strict=True), strict=True):
        cells[part] = pa.array(values, TEXT)
    plain = Sheet(sheet.name, pa.table(cells), [sheet.numbers[index] for index in chosen])
    named = columns.model_copy(update={part: part for part in cells})
    texts = zip(nodes, sheet.rows(found["text"]), strict=True)
    posts = (
        Post(node.name, text=text)
        for node, (text,) in texts
        if node.is_data and text and not node.is_comment
    )
    return replace(read_rows(plain, named, language), posts=Corpus.of(posts).posts)


def _above(node: Node, tree: dict[str, Node]) -> tuple[str, str]:
    """The post that a comment is under, and the comment that it answers."""
    above = tree.get(node.parent)
    parent = above.name if above and above.is_comment else ""
    for _ in range(2):  # Replies nest no deeper.
        above = tree.get(above.parent) if above and above.is_comment else above
    return above.name if above else "", parent
