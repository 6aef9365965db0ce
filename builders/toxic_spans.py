"""Join the raters' three raw tables to SemEval's split files, which hold only texts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import pyarrow.compute as pc

from icefire.corpus import Corpus
from icefire.errors import raise_together
from icefire.recipe import Recipe
from icefire.records import Answer, Comment, Span, Split
from icefire.tables import fold, read_table


def read(folder: Path, recipe: Recipe) -> Corpus:
    notes: Counter[str] = Counter()
    texts = {
        item: text for _, item, text in _rows(folder / "comments.csv", "comment_id", "comment_text")
    }
    # SemEval took the lowest id of a text that occurs under several.
    lowest = {texts[item]: item for item in sorted(texts, key=lambda item: (len(item), item))[::-1]}
    splits = _official_splits(folder, recipe, lowest)

    comments = [Comment(item, text, source="Civil Comments") for item, text in texts.items()]
    answers = list(_answers(folder, _spans(folder, recipe, notes), notes))
    released, repeats = _with_splits(comments, answers, splits)
    notes["SemEval rows that repeat another's text, kept with a suffix on their id"] = repeats

    corpus = Corpus.of(released, notes=notes)
    official_texts = corpus.comments["text"].filter(corpus.comments["split"].is_valid())
    outside = corpus.comments["split"].is_null()
    repeated = pc.and_(outside, pc.is_in(corpus.comments["text"], official_texts))
    corpus = corpus.drop_comments(repeated, "repeats a SemEval post under a higher comment id")
    return corpus.drop_comments(corpus.comments["split"].is_null(), "not part of SemEval")


def _rows(path: Path, *columns: str) -> Iterator[tuple[str, ...]]:
    sheet = read_table(path, expect=columns)
    return ((sheet.place(index), *row) for index, row in enumerate(sheet.rows(*columns)))


def _official_splits(folder: Path, recipe: Recipe, ids: dict[str, str]) -> dict[str, list[Split]]:
    splits, faults = defaultdict(list), []
    for file in recipe.files:
        if file.split:
            for place, text in _rows(folder / file.name, "text"):
                if text in ids:
                    splits[ids[text]].append(file.split)
                else:
                    faults.append(f"{place}: comments.csv lacks this text. Get both files again.")
    raise_together(faults)
    return splits


def _with_splits(
    comments: list[Comment], answers: list[Answer], splits: dict[str, list[Split]]
) -> tuple[list[Comment | Answer], int]:
    """A text that SemEval lists twice is released twice, so that its splits keep their size."""
    records: list[Comment | Answer] = []
    for comment in comments:
        records.append(comment._replace(split=splits.get(comment.id, [None])[0]))
    records += answers
    repeated = {item: found[1:] for item, found in splits.items() if len(found) > 1}
    for record in list(records):
        item = record.id if isinstance(record, Comment) else record.item
        for number, split in enumerate(repeated.get(item, ()), 2):
            if isinstance(record, Comment):
                records.append(record._replace(id=f"{item}-{number}", split=split))
            else:
                records.append(record._replace(item=f"{item}-{number}"))
    return records, sum(map(len, repeated.values()))


def _spans(folder: Path, recipe: Recipe, notes: Counter[str]) -> dict[str, list[Span]]:
    task = recipe.tasks["spans"]
    names = [fold(name) for name in (*task.labels, *task.spellings)]
    spans, faults = defaultdict(list), []
    for place, judgement, kind, start, end in _rows(
        folder / "spans.csv", "annotation", "type", "start", "end"
    ):
        cut_short = fold(kind) not in names and any(name.startswith(fold(kind)) for name in names)
        notes["spans whose type is blank or cut short, kept without a type"] += cut_short
        if start.strip().isdecimal() and end.strip().isdecimal():
            spans[judgement].append(Span(int(start), int(end), None if cut_short else kind))
        else:
            faults.append(f"{place}: start and end must be whole numbers. Correct the row.")
    raise_together(faults)
    return spans


def _answers(folder: Path, spans: dict[str, list[Span]], notes: Counter[str]) -> Iterator[Answer]:
    columns = ("annotation", "comment_id", "worker", "all toxic", "not toxic")
    for place, judgement, item, worker, *boxes in _rows(folder / "annotations.csv", *columns):
        marked = sorted(spans.pop(judgement, []), key=lambda span: span[:2])
        blank = not marked and "true" not in map(fold, boxes)
        overlaps = any(first.end > second.start for first, second in pairwise(marked))
        notes["judgements with no span and no box ticked, read as marking nothing"] += blank
        notes["judgements whose own spans overlap, kept as drawn"] += overlaps
        yield Answer(item, "spans", worker, spans=tuple(marked), place=place)
    raise_together(
        f"spans.csv: judgement {judgement} is not in annotations.csv. Get both files again."
        for judgement in spans
    )
