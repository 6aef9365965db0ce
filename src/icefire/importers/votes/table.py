"""Votes in a table: a row per answer, a column per annotator or task, or columns of ticks."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import ANSWERS, COMMENTS, TEXT, rows_of, to_table
from icefire.errors import FAULTS_SHOWN, IcefireError
from icefire.importers.comments import row_ids
from icefire.importers.votes import cells
from icefire.importers.votes.guess import vocabulary
from icefire.importers.votes.layout import (
    Question,
    find_column,
    offset_columns,
    questions,
    text_column,
)
from icefire.importers.votes.reading import NOBODY, UNNAMED_TASK, Reading
from icefire.importers.votes.spans import Mark, locate
from icefire.recipe.columns import CommentColumns
from icefire.recipe.votes import VoteColumns
from icefire.records import Comment
from icefire.tables import Sheet, fold

LABELS, SPANS = (ANSWERS.field(name).type for name in ("labels", "spans"))


@dataclass(frozen=True)
class VoteTable:
    sheet: Sheet
    reading: Reading

    @classmethod
    def of(cls, sheet: Sheet, columns: VoteColumns, reading: Reading) -> Self:
        if columns.label and not reading.has_recipe:
            # A row is there because someone answered, and nothing says that "NA" is no label.
            columns = columns.model_copy(update={"not_applicable": []})
            if found := vocabulary(sheet, columns.label, missing=()) & set(cells.NOT_APPLICABLE):
                reading.notes[
                    f'"{min(found).upper()}" is read as a label; leave a missing one empty'
                ] += 1
        return cls(sheet, replace(reading, layout=columns))

    @property
    def columns(self) -> VoteColumns:
        return self.reading.columns

    def answers(self) -> pa.Table:
        """Each distinct cell is interpreted once, so that millions of rows take seconds."""
        parts = [self._answers_to(question) for question in self.questions()]
        return pa.concat_tables(parts)

    def texts(self) -> pa.Table:
        """Each item once, as a comment of which only the text is known."""
        if not self._text:
            return COMMENTS.empty_table()
        pairs = pa.table({"id": self.items, "text": self.sheet.table[self._text]})
        pairs = pairs.filter(pc.not_equal(pairs["text"], ""))
        first = pc.index_in(pairs["id"].unique(), pairs["id"])
        return to_table(starmap(Comment, rows_of(pairs.take(first), "id", "text")), COMMENTS)

    def questions(self) -> Iterator[Question]:
        unnamed = None
        if not self._find("task"):
            label = self.sheet.find(self.columns.label or "label") or "label"
            spans = bool(self._offsets) or self._holds_spans(label)
            usual = "spans" if spans else UNNAMED_TASK
            unnamed = self.reading.sole_task(label if self.reading.task(label) else usual, spans)
        if self._offsets and not self.columns.label:
            yield Question(unnamed, None)
        yield from questions(self.sheet, self.columns, unnamed)

    def _answers_to(self, question: Question) -> pa.Table:
        labels = spans = None
        if question.ticks:
            labels = self._ticked(question)
        elif self._offsets:
            spans = self._span_rows(question)
        elif self._asks_for_spans(question):
            spans = self._span_cells(question.column)
        else:
            labels = self._map(question.column, lambda c: cells.labels_in(c, self.reading), LABELS)
        skipped = self._is_set("skipped")
        given = pc.or_(pc.is_valid(spans if labels is None else labels), skipped)
        if self.columns.label and not self._offsets:
            self.reading.dropped["left empty"] += pc.sum(pc.invert(given)).as_py() or 0
        answers = pa.table(
            {
                "item": self.items,
                "task": self._names("task", question.task),
                "annotator": self._names("annotator", question.annotator),
                "labels": self._filled(labels, LABELS),
                "spans": self._filled(spans, SPANS),
                "origin": self._constant("human", TEXT),
                "context": self._filled(None, LABELS),
                "skipped": skipped,
                "flagged": self._is_set("flagged"),
                "place": self._places,
            },
            schema=ANSWERS,
        )
        return self._checked(answers if pc.all(given).as_py() else answers.filter(given))

    def _checked(self, answers: pa.Table) -> pa.Table:
        for part in ("item", "task", "annotator"):
            if part != "annotator" or self._find(part):
                places = answers["place"].filter(pc.equal(answers[part], ""))
                self.reading.faults.extend(
                    f"{place}: this answer has no {part}. Fill it in, or remove the row."
                    for place in places[: FAULTS_SHOWN + 1].to_pylist()
                )
        return answers

    @cached_property
    def items(self) -> Any:
        """Where the rows hold comments too, they have the ids that those get."""
        spec, column = self.reading.spec, self._find("item")
        comments = (spec and spec.comments) or CommentColumns()
        has_own = self.columns.item or (column and not (spec and spec.comments))
        if column and has_own:
            self.sheet.check_ids(column)
            return self._trimmed(column)
        if text_column(self.sheet, self.reading):
            return pa.array(row_ids(self.sheet, comments), TEXT)
        if self.columns.annotators and not self.reading.tasks:
            return pa.array(map(str, self.sheet.numbers), TEXT)
        raise IcefireError(
            f'{self.sheet.name}: no column says which item a vote is about. Call it "item", or '
            'name it with votes = { item = "HEADER" } in a recipe.'
        )

    def _ticked(self, question: Question) -> Any:
        """Rows without a tick answer only a task that allows several labels, or none."""
        states = np.column_stack([self._ticks(column) for column in question.ticks])
        ticked = states == 1
        task = self.reading.task(question.task or "")
        is_multi = task.kind == "multi" if task else ticked.sum(axis=1).max(initial=0) > 1
        answered = ((states >= 0) if is_multi else ticked).any(axis=1)
        offsets = pa.array(np.cumsum([0, *ticked.sum(axis=1)]), pa.int32())
        labels = pa.array(question.ticks.values(), TEXT).take(np.nonzero(ticked)[1])
        return pa.ListArray.from_arrays(offsets, labels, mask=pa.array(~answered))

    def _ticks(self, column: str) -> Any:
        """1 for a tick, 0 for its refusal, -1 for an empty cell."""

        def state(cell: str) -> int | None:
            return -1 if cells.is_no_answer(cell, self.reading) else cells.TICKS.get(fold(cell))

        states = self._map(column, lambda c: s if (s := state(c)) is None else int(s), pa.int8())
        self.reading.faults.extend(
            f'{self.sheet.place(index)}: the cell under "{column}" is not a tick. Write 1 or 0.'
            for index in pc.indices_nonzero(states.is_null())[: FAULTS_SHOWN + 1].to_pylist()
        )
        return states.fill_null(-1).to_numpy()

    def _is_set(self, part: str) -> Any:
        column = self._find(part)
        return pa.array(self._ticks(column) == 1) if column else self._constant(False, pa.bool_())

    def _asks_for_spans(self, question: Question) -> bool:
        task = self.reading.task(question.task or "")
        return task.kind == "span" if task else self._holds_spans(question.column)

    def _holds_spans(self, column: str) -> bool:
        if column not in self.sheet.columns:
            return False
        values = self.sheet.table[column]
        lists = values.filter(pc.match_substring_regex(values, r"^\[\s*[^\]\s]"))
        return len(lists) > 0 and cells.holds_spans(lists[0].as_py(), column)

    def _span_cells(self, column: str) -> Any:
        spans: list[Any] = []
        for index, (cell, text) in enumerate(self._rows(column, self._text)):
            place = self.sheet.place(index)
            try:
                marks = (
                    None if cells.is_no_answer(cell, self.reading) else cells.marks_in_cell(cell)
                )
                spans.append(None if marks is None else locate(marks, text, place, self.reading))
            except (ValueError, TypeError, OverflowError):
                spans.append(None)
                self.reading.faults.append(
                    f'{place}: the cell under "{column}" is not a list of spans. Write it as '
                    "[[start, end], ...], or [] for none."
                )
        return pa.array(spans, SPANS)

    def _span_rows(self, question: Question) -> Any:
        """A row for each span. The first row of an answer gets all its spans."""
        keys = zip(
            self.items.to_pylist(), self._rows(*map(self._find, ("task", "annotator"))), strict=True
        )
        rows = self._rows(*self._offsets, question.column, self._find("quote"), self._text)
        first: dict[object, int] = {}
        spans: dict[int, list[Any]] = defaultdict(list)
        for index, (key, (start, end, kind, quote, text)) in enumerate(
            zip(keys, rows, strict=True)
        ):
            found, place = spans[first.setdefault(key, index)], self.sheet.place(index)
            try:
                marks = [Mark(int(start), int(end), kind or None, quote)] if start or end else []
                found += locate(marks, text, place, self.reading)
            except ValueError:
                self.reading.faults.append(f"{place}: start and end must be whole numbers.")
        return pa.array(map(spans.get, range(len(self.sheet))), SPANS)

    @cached_property
    def _offsets(self) -> list[str]:
        return offset_columns(self.sheet, self.columns, self.reading)

    @cached_property
    def _text(self) -> str | None:
        return text_column(self.sheet, self.reading)

    @cached_property
    def _places(self) -> Any:
        numbers = pa.array(np.fromiter(self.sheet.numbers, np.int32)).cast(TEXT)
        return pc.binary_join_element_wise(f"{self.sheet.name}, row ", numbers, "")

    def _find(self, part: str) -> str | None:
        return find_column(self.sheet, self.columns, part)

    def _names(self, part: str, fixed: str | None) -> Any:
        column = self._find(part)
        if fixed is None and column:
            return self._trimmed(column)
        return self._constant(fixed or NOBODY, TEXT)

    def _trimmed(self, column: str) -> Any:
        return pc.utf8_trim_whitespace(self.sheet.table[column])

    def _rows(self, *columns: str | None) -> Iterator[tuple[Any, ...]]:
        nothing = self._constant(None, TEXT)
        chosen = {str(n): self.sheet.table[c] if c else nothing for n, c in enumerate(columns)}
        return rows_of(pa.table(chosen), *chosen)

    def _map(self, column: str, read: Callable[[str], object], kind: pa.DataType) -> Any:
        values = self.sheet.table[column]
        distinct = values.unique()
        rows = pc.index_in(values, distinct).combine_chunks()
        return pa.array(map(read, distinct.to_pylist()), kind).take(rows)

    def _constant(self, value: object, kind: pa.DataType) -> Any:
        return pa.repeat(pa.scalar(value, kind), len(self.sheet))

    def _filled(self, lists: Any, kind: pa.DataType) -> Any:
        """With empty lists for the missing ones, which `fill_null` would build one by one."""
        if lists is None:
            offsets, values = np.zeros(len(self.sheet) + 1, np.int32), pa.array([], kind.value_type)
        else:
            offsets, values = lists.offsets, lists.values
        return pa.ListArray.from_arrays(offsets, values)
