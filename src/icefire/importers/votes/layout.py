"""Where in a table the votes are."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pyarrow.compute as pc

from icefire.errors import IcefireError
from icefire.importers.comments.headers import HEADERS as COMMENT_HEADERS
from icefire.importers.comments.headers import expected_headers as comment_headers
from icefire.importers.votes.reading import Reading
from icefire.recipe.columns import CommentColumns
from icefire.recipe.votes import VoteColumns
from icefire.tables import Sheet, fold

OWN_IDS = ["item", "item id", "comment id", "text id", "tweet id", "id"]
_HEADERS = {
    "item": f"{', '.join(OWN_IDS)}, instance id, example id, unit id",
    "annotator": "annotator, annotator id, annotator name, worker, worker id, workerid, rater, "
    "rater id, coder, coder id, judge, labeler, labeller, reviewer, matsmaður, anotator, "
    "ocjenjivač, označivač, ocenjevalec, označevalec, vlerësuesi, annotatør, annotatör, annoterer, "
    "annotateur, anotador, annotatore, anotátor, аннотатор, анотатор",
    "task": "task, task type, task name, subtask, question",
    "label": "label, labels, answer, vote, annotation, class, rating, response, judgement, "
    "judgment, spans, category, flokkur, oznaka, etiketa",
    "start": "start, start offset, begin",
    "end": "end, end offset",
    "quote": "quote, span text, covered text",
    "skipped": "skipped",
    "flagged": "flagged",
}
HEADERS = {part: names.split(", ") for part, names in _HEADERS.items()}
# Too short to know a header row by, and each file may number its own rows.
NUMBER = r"#|n[or°º]?|numb?er|nummer|r\.? ?br?|(redni |zap\. )?(br|broj|št)|lp|č|row|index"


class Question(NamedTuple):
    """Columns that hold one answer in each row. What is None is read from another column."""

    task: str | None
    annotator: str | None
    column: str = ""  # with the labels themselves
    ticks: Mapping[str, str] = {}  # or: the label that each column stands for


def expected_headers(reading: Reading) -> list[str]:
    """The names by which to know the header row under a title."""
    columns = reading.columns
    return [
        *(name for part in ("item", "annotator", "task", "label") for name in HEADERS[part]),
        *filter(None, (columns.item, columns.annotator, columns.task, columns.label)),
        *columns.annotators,
        *(name for names in reading.named.values() for name in names),
        *comment_headers((reading.spec and reading.spec.comments) or CommentColumns()),
        *(column for column in columns.tasks.values() if isinstance(column, str)),
        *(name for key, task in reading.asked.items() for name in (key, *task.called)),
    ]


def find_column(sheet: Sheet, columns: VoteColumns, part: str) -> str | None:
    """The column that the recipe names for this part, or the one with a usual header."""
    named = getattr(columns, part, None)
    if named is None:
        return sheet.find(*HEADERS[part])
    return sheet.require([named])[0] if named else None


def text_column(sheet: Sheet, reading: Reading) -> str | None:
    """A "comment" that is seldom there, or differs between an item's rows, is an annotator's."""
    if reading.text:
        return sheet.require([reading.text])[0]
    text = sheet.find(*reading.named.get("text", ()), *COMMENT_HEADERS["text"])
    if not text and reading.is_alone and not sheet.find(*HEADERS["item"], *HEADERS["task"]):
        text = wordiest(sheet)
        return text if text and count_distinct(sheet, [text]) > len(sheet) / 4 + 5 else None
    item = find_column(sheet, reading.columns, "item")
    if not text or not item or "text" in fold(text):
        return text
    is_seldom = (pc.sum(pc.equal(sheet.table[text], "")).as_py() or 0) > len(sheet) / 2
    has_annotators = find_column(sheet, reading.columns, "annotator")
    return None if is_seldom or (has_annotators and varies(sheet, [item], text)) else text


def wordiest(sheet: Sheet) -> str | None:
    """The column of several words that repeats itself least."""
    wordy = {}
    for header, column in zip(sheet.columns, sheet.table.columns, strict=True):
        phrases = column.filter(pc.match_substring_regex(column, r"\pL.* .* .*\pL"))
        if header and len(phrases) > len(sheet) / 3:
            wordy[header] = len(column.unique()), pc.sum(pc.utf8_length(column)).as_py()
    return max(wordy, key=wordy.__getitem__, default=None)


def numbering(sheet: Sheet, text: str | None, annotator: str | None) -> str | None:
    """The column that numbers the comments: under "Nr" or the like, or first and counting up."""
    headed = (column for column in sheet.columns if re.fullmatch(NUMBER, fold(column).rstrip(".")))
    column = next(headed, None) or (sheet.columns[0] if _counts_up(sheet) else None)
    if not column or column == text or not all(sheet.table[sheet.require([column])[0]].to_pylist()):
        return None
    ids = count_distinct(sheet, [column])
    if not text:  # beside annotators, a number that never repeats is that of the vote
        return column if (ids < len(sheet)) == bool(annotator) else None
    needed = ids if annotator and ids == len(sheet) else 0.9 * ids
    is_of_comments = count_distinct(sheet, [text]) >= needed and not varies(sheet, [column], text)
    return column if is_of_comments else None


def _counts_up(sheet: Sheet) -> bool:
    cells = sheet.table[0].unique()
    if len(cells) <= 10 or not pc.all(pc.match_substring_regex(cells, r"^[0-9]{1,9}$")).as_py():
        return False
    ends = pc.min_max(cells.cast("int64")).as_py()
    return bool(ends["max"] - ends["min"] < 2 * len(cells))


def count_distinct(sheet: Sheet, columns: list[str]) -> int:
    return len(sheet.table.select(columns).group_by(columns).aggregate([]))


def varies(sheet: Sheet, item: list[str], column: str) -> bool:
    """What describes an item is the same in all its rows. Answers seldom are."""
    return count_distinct(sheet, [*item, column]) > count_distinct(sheet, item)


def offset_columns(sheet: Sheet, columns: VoteColumns, reading: Reading) -> list[str]:
    """The start and end columns of a table with a row per span. Elsewhere they may be times."""
    start, end = (find_column(sheet, columns, part) for part in ("start", "end"))
    kinds = {task.kind for task in reading.asked.values()} or {"span"}
    if not (start and end) or "span" not in kinds or columns.tasks or columns.annotators:
        return []
    is_offset = pc.match_substring_regex(sheet.table[start], r"^\d{0,7}(\.0)?$")
    return [start, end] if pc.all(is_offset).as_py() else []


def questions(sheet: Sheet, columns: VoteColumns, unnamed: str | None) -> Iterator[Question]:
    """`unnamed` is the task of the columns that name none."""
    for column in sheet.require([columns.label] if columns.label else []):
        yield Question(unnamed, None, column)
    for column in sheet.require(columns.annotators):
        yield Question(unnamed, column, column)
    for task, given in columns.tasks.items():
        if isinstance(given, list):
            yield Question(task, None, ticks=dict(zip(sheet.require(given), given, strict=True)))
        elif "{label}" in given or "{annotator}" in given:
            yield from _matching(sheet, task, given)
        else:
            yield Question(task, None, sheet.require([given])[0])


def matches(sheet: Sheet, pattern: str) -> dict[str, dict[str, str]]:
    """The headers that fit a pattern, with the parts that stand for a label and an annotator."""
    expression = re.escape(pattern)
    for part in ("label", "annotator"):
        expression = expression.replace(rf"\{{{part}\}}", f"(?P<{part}>.+)", 1)
    found = ((header, re.fullmatch(expression, header, re.IGNORECASE)) for header in sheet.columns)
    return {header: match.groupdict() for header, match in found if match}


def _matching(sheet: Sheet, task: str, pattern: str) -> Iterator[Question]:
    ticks: dict[str | None, dict[str, str]] = defaultdict(dict)
    found = matches(sheet, pattern)
    if not found:
        raise IcefireError(f'{sheet.name}: no header fits "{pattern}". Correct it in votes.tasks.')
    for column in sheet.require(found):
        parts = found[column]
        if "label" in parts:
            ticks[parts.get("annotator")][column] = parts["label"]
        else:
            yield Question(task, parts["annotator"], column)
    yield from (Question(task, annotator, ticks=labels) for annotator, labels in ticks.items())
