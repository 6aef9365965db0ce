"""A dataset's private SQLite file: everything that is written bit by bit."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from icefire.corpus import Corpus
from icefire.erasures import Erasures, Mark
from icefire.errors import IcefireError
from icefire.key import Key
from icefire.records import Answer, Comment, Post, Span
from icefire.workspace import Workspace

FORMAT = 1
STORED_COMMENT_FIELDS = Comment._fields.index("preceding")
WAIT_SECONDS = 60  # for another command's transaction


@dataclass(frozen=True)
class Store:
    db: sqlite3.Connection
    key: Key

    @property
    def erasures(self) -> Erasures:
        """Read afresh each time, so that a running crawl honours a new erasure."""
        marks = self.db.execute("SELECT * FROM erased")
        return Erasures(self.key, frozenset(map(Mark._make, marks)))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block is on disk afterwards, or none of it. Blocks may nest."""
        if self.db.in_transaction:
            yield
            return
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def add(self, records: Iterable[Comment | Post | Answer]) -> Counter[str]:
        """Count what is new. A stored text never changes, since spans may point into it."""
        counts: Counter[str] = Counter()
        with self.transaction():
            for record in filter(None, map(self.erasures.admit, records)):
                if isinstance(record, Answer):
                    counts["answers"] += self._add_answer(record)
                elif isinstance(record, Post):
                    counts["posts"] += self._insert("IGNORE", "posts", record)
                else:
                    row = record[:STORED_COMMENT_FIELDS]
                    counts["comments"] += self._insert("IGNORE", "comments", row)
        return counts

    def corpus(self) -> Corpus:
        with self.transaction():
            return Corpus.of(self._records())

    def compact(self) -> None:
        """Leave no deleted bytes in the file or its log."""
        self.db.execute("VACUUM")
        if self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise IcefireError("Another command is reading the store. Stop it, and run this again.")

    def _add_answer(self, answer: Answer) -> int:
        """An annotator's new answer replaces their earlier one."""
        row = tuple(json.dumps(value) if isinstance(value, tuple) else value for value in answer)
        query = "SELECT * FROM answers WHERE (item, task, annotator) = (?, ?, ?)"
        earlier = self.db.execute(query, row[:3]).fetchone()
        return (
            0 if earlier and earlier[:-1] == row[:-1] else self._insert("REPLACE", "answers", row)
        )

    def _insert(self, on_conflict: str, table: str, row: tuple[Any, ...]) -> int:
        marks = ", ".join("?" * len(row))
        return self.db.execute(
            f"INSERT OR {on_conflict} INTO {table} VALUES ({marks})", row
        ).rowcount

    def _records(self) -> Iterator[Comment | Post | Answer]:
        yield from (Post(*row) for row in self.db.execute("SELECT * FROM posts"))
        yield from (Comment(*row) for row in self.db.execute("SELECT * FROM comments"))
        yield from self.answers()

    def answers(self, **equal: str) -> Iterator[Answer]:
        """All of them, or those whose columns have these values."""
        where = "".join(f" AND {column} = :{column}" for column in equal)
        for row in self.db.execute(f"SELECT * FROM answers WHERE true{where}", equal):
            item, task, annotator, labels, spans, origin, context, skipped, flagged, place = row
            yield Answer(
                item,
                task,
                annotator,
                tuple(json.loads(labels)),
                tuple(Span(*span) for span in json.loads(spans)),
                origin,
                tuple(json.loads(context)),
                bool(skipped),
                bool(flagged),
                place,
            )


def has_store(workspace: Workspace, name: str) -> bool:
    return (workspace.root / "private" / name / "store.sqlite").exists()


def read_erasures(workspace: Workspace, name: str) -> Erasures:
    if not has_store(workspace, name):
        return Erasures(workspace.key)
    with open_store(workspace, name) as store:
        return store.erasures


@contextmanager
def open_store(workspace: Workspace, name: str) -> Iterator[Store]:
    """The store of a dataset, made on first use. One thread at a time may use it."""
    key = workspace.key
    path = workspace.private(name) / "store.sqlite"
    try:
        db = sqlite3.connect(
            path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        with closing(db):
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON")
            store = Store(db, key)
            _check_format(store, path)
            yield store
    except sqlite3.DatabaseError as error:
        raise IcefireError(
            f"{path}: {error}. Check that the disk has room and that no other command is "
            "writing; if the file is damaged, restore it from your backup."
        ) from error


def _check_format(store: Store, path: Path) -> None:
    with store.transaction():
        (found,) = store.db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise IcefireError(f"{path} was written by a newer icefire. Upgrade icefire.")
        if found == 0:
            for statement in Path(__file__).with_suffix(".sql").read_text("utf-8").split(";\n"):
                store.db.execute(statement)
            store.db.execute(f"PRAGMA user_version = {FORMAT}")
