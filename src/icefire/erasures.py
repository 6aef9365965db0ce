"""People and comments that must stay out. Only keyed hashes of them are kept."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from icefire.corpus import Corpus, rows_of, with_columns
from icefire.key import Key
from icefire.records import Answer, Comment, Post
from icefire.tables import fold

R = TypeVar("R", bound=Comment | Post | Answer)

# Takes the place of each erased character, so that spans keep their offsets. No text has it.
BLANK = "\ufdd0"
REASON = "erased on request"
WORD = re.compile(r"(?:[^\W_][\u0300-\u036f]*)+")
# A quotation stands on a line of its own, after a ">" or between tags.
LONG_LINE = re.compile(r"[^\n<>]{30,}")
LONGEST_NAME = 8  # words


class Mark(NamedTuple):
    kind: str  # "person", "comment", or for searching texts: "name", "first word", "text", "line"
    digest: str


@dataclass(frozen=True)
class Erasures:
    key: Key
    marks: frozenset[Mark] = frozenset()

    def __len__(self) -> int:
        return len(self.marks)

    def adding(self, people: Iterable[str], comments: Iterable[Comment]) -> "Erasures":
        values = [value for name in people for value in _of_person(name)]
        for comment in comments:
            values += [("comment", comment.id), ("text", _line(comment.text))]
            values += [("line", _line(line)) for line in LONG_LINE.findall(comment.text)]
        marks = (self._mark(kind, value) for kind, value in values if value)
        return replace(self, marks=self.marks.union(marks))

    def is_person(self, name: str | None) -> bool:
        return bool(name and self._has("person", fold(name)))

    def covers(self, item: str, person: str | None) -> bool:
        """Whether a comment with this author, or an answer by this annotator, is erased."""
        return self._has("comment", item) or self.is_person(person)

    def admit(self, record: R) -> R | None:
        """What may be stored of a record."""
        if not self.marks:
            return record
        if isinstance(record, Answer):
            return None if self.covers(record.item, record.annotator) else record
        if isinstance(record, Post):
            if self.is_person(record.author):
                return record._replace(title=None, text=None, author=None)
            title, text = (part and self.scrub(part) for part in (record.title, record.text))
            return record._replace(title=title, text=text)
        assert isinstance(record, Comment)
        if self.covers(record.id, record.author):
            return None
        preceding = (text for text in record.preceding if not self._has("text", _line(text)))
        return record._replace(
            text=self.scrub(record.text), preceding=tuple(map(self.scrub, preceding))
        )

    def scrub(self, text: str) -> str:
        """Blank out erased names and quotations of erased comments."""
        quoted = (line for line in LONG_LINE.finditer(text) if self._has("line", _line(line[0])))
        pieces, done = [], 0
        for start, end in sorted([*(line.span() for line in quoted), *self._names_in(text)]):
            start = max(start, done)
            pieces += [text[done:start], BLANK * (end - start)]
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def _names_in(self, text: str) -> Iterator[tuple[int, int]]:
        words = list(WORD.finditer(text))
        for index, first in enumerate(words):
            if self._starts_name(first[0]):
                for stop in range(index + 1, min(len(words), index + LONGEST_NAME) + 1):
                    if self._has("name", _name([word[0] for word in words[index:stop]])):
                        yield first.start(), words[stop - 1].end()

    @cached_property
    def _starts_name(self) -> Callable[[str], bool]:
        return lru_cache(2**17)(lambda word: self._has("first word", fold(word)))

    def _mark(self, kind: str, value: str) -> Mark:
        return Mark(kind, self.key.digest(f"erased {kind}", value))

    def _has(self, kind: str, value: str) -> bool:
        return self._mark(kind, value) in self.marks


def _of_person(name: str) -> list[tuple[str, str]]:
    words = WORD.findall(name)
    if len("".join(words)) < 3 or "".join(words).isdecimal():  # annotator "3" is in no text
        return [("person", fold(name))]
    return [("person", fold(name)), ("name", _name(words)), ("first word", fold(words[0]))]


def _name(words: list[str]) -> str:
    """A name of one word may also be an ordinary word, so its letter case has to match."""
    return fold(" ".join(words)) if len(words) > 1 else unicodedata.normalize("NFC", words[0])


def _line(text: str) -> str:
    return fold(" ".join(WORD.findall(text)))


def erase_from(corpus: Corpus, erasures: Erasures) -> Corpus:
    if not erasures:
        return corpus
    fields = Comment._fields[: Comment._fields.index("preceding") + 1]
    gone, texts, contexts = [], [], []
    for row in rows_of(corpus.comments, *fields):
        kept = erasures.admit(Comment(*row))
        gone.append(kept is None)
        texts.append(kept.text if kept else "")
        contexts.append(kept.preceding if kept else ())
    posts = (erasures.admit(Post(*row)) for row in rows_of(corpus.posts, *Post._fields))
    corpus = replace(
        corpus,
        comments=with_columns(corpus.comments, text=texts, preceding=contexts),
        posts=Corpus.of(filter(None, posts)).posts,
    ).drop_comments(np.array(gone, bool), REASON)
    answers = rows_of(corpus.answers, "item", "annotator")
    return corpus.drop_answers(
        np.fromiter((erasures.covers(*row) for row in answers), bool), REASON
    )


def count_erased(corpus: Corpus, erasures: Erasures) -> Corpus:
    """Comments that were deleted from the store were once collected too."""
    erased = Counter({REASON: sum(mark.kind == "comment" for mark in erasures.marks)})
    return replace(corpus, dropped_comments=corpus.dropped_comments | erased)
