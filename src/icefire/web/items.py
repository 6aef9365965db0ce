"""The anonymised comments that the pages show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from flask import abort

from icefire.corpus import Corpus, rows_of
from icefire.edits import Round, read_rounds, to_edited
from icefire.records import Post, Span, content_id


class Reply(NamedTuple):
    """An answer as a page holds it: its spans refer to the text that is shown."""

    labels: Sequence[str] = ()
    spans: Sequence[Span] = ()


@dataclass(frozen=True)
class Item:
    row: int
    id: str  # the released one
    raw_id: str
    text: str
    edits: Sequence[Round]
    post: Post | None
    preceding: Sequence[str]

    @property
    def version(self) -> str:
        """Changes when the masks do, and with them the meaning of an offset."""
        return content_id(self.text)

    def reply(self, answer: Mapping[str, Any]) -> Reply:
        """A row of a table of answers, moved from the raw text to this one."""
        spans = (Span(**span) for span in answer["spans"] or ())
        return Reply(answer["labels"], to_edited(spans, self.edits))


class Items:
    """Rows stay in Arrow until they are asked for."""

    def __init__(self, prepared: Corpus) -> None:
        columns = ["item", "id", "text", "edits", "thread", "preceding"]
        self.table = prepared.comments.select(columns).combine_chunks()
        self._rows = {item: row for row, (item,) in enumerate(rows_of(self.table, "item"))}
        self.raw_rows = {raw: row for row, (raw,) in enumerate(rows_of(self.table, "id"))}
        posts = rows_of(prepared.posts, "id", "title", "text")
        self._posts = {
            post: Post(post, title, text) for post, title, text in posts if title or text
        }

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, row: int) -> Item:
        item, raw, text, edits, thread, preceding = (cells[row].as_py() for cells in self.table)
        post = self._posts.get(thread)
        return Item(row, item, raw, text, read_rounds(edits), post, preceding or ())

    def with_raw_id(self, raw_id: str | None) -> Item | None:
        return self[self.raw_rows[raw_id]] if raw_id in self.raw_rows else None

    def find(self, item: str) -> Item:
        if item not in self._rows:
            abort(404, "That comment is no longer in the dataset.")
        return self[self._rows[item]]
