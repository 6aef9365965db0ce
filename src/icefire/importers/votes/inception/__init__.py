"""INCEpTION and WebAnno: a project's export, or documents exported one by one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from icefire.errors import IcefireError
from icefire.importers.votes.inception.document import Document, Sentence
from icefire.importers.votes.inception.project import (
    Version,
    is_manifest,
    loose_versions,
    parser_for,
    project_versions,
)
from icefire.importers.votes.members import Member
from icefire.importers.votes.reading import BATCH_PREFIX, Reading
from icefire.importers.votes.responses import Response, add_silences
from icefire.importers.votes.spans import Mark

Extent = tuple[int, int]


class Question(NamedTuple):
    task: str
    layer: str
    feature: str  # empty in a layer that has none
    marks_spans: bool  # otherwise it labels sentences or documents


def read(files: list[Member], reading: Reading) -> list[Response] | None:
    """None if these are not INCEpTION's files. Curated documents are the adjudicator's."""
    if manifests := list(filter(is_manifest, files)):
        versions = [v for manifest in manifests for v in project_versions(manifest, files, reading)]
    elif documents := list(filter(parser_for, files)):
        versions = loose_versions(documents, reading)
    else:
        return None
    questions = _questions([version.document for version in versions], reading)
    responses = [response for version in versions for response in _responses(version, questions)]
    add_silences([each for each in responses if each.item.startswith(BATCH_PREFIX)], reading)
    return responses


def _questions(documents: list[Document], reading: Reading) -> list[Question]:
    """A layer is a task. A layer with several features has one for each: "Layer.feature"."""
    features: dict[str, set[str]] = defaultdict(set)
    partial = set()  # the layers that mark something other than whole sentences
    for document in documents:
        sentences = {(start, end) for start, end, _ in document.sentences} | {(None, None)}
        for layer, start, end, values in document.annotations:
            features[layer] |= set(values)
            if (start, end) not in sentences or not values:
                partial.add(layer)
    questions, unknown = [], []
    for layer, names in sorted(features.items()):
        short = layer.rpartition(".")[2]
        for feature in sorted(names) or [""]:
            called = [*([short] if len(names) < 2 else []), f"{short}.{feature}", feature]
            if key := next(filter(None, map(reading.key, called)), None):
                questions.append(Question(key, layer, feature, reading.tasks[key].kind == "span"))
            else:
                unknown.append(Question(called[0], layer, feature, layer in partial))
    return _of_recipe(questions, unknown, reading) if reading.tasks else unknown


def _of_recipe(known: list[Question], unknown: list[Question], reading: Reading) -> list[Question]:
    if len(unknown) == len(reading.asked) == 1 and not known:
        ((name, task),) = reading.asked.items()
        return [unknown[0]._replace(task=name, marks_spans=task.kind == "span")]
    if unknown and not known:
        raise IcefireError(
            "No layer of the INCEpTION export is a task of the recipe. Add one of these to a "
            f"task's `called`: {', '.join(question.task for question in unknown)}."
        )
    reading.notes["INCEpTION features that are no task of the recipe"] += len(unknown)
    return known


def _responses(version: Version, questions: list[Question]) -> Iterator[Response]:
    """Spans belong to their document and labels to their sentence. A batch has only sentences."""
    name, annotator, document, place = version
    is_batch = any((each.id or "").startswith(BATCH_PREFIX) for each in document.sentences)
    whole = Response(name, document.text, place, annotator, thread=name)
    sentences = [
        Response(
            key if is_batch and key else f"{name}:{number}",
            document.text[start:end],
            f"{place}, sentence {number}",
            annotator,
            thread=name,
        )
        for number, (start, end, key) in enumerate(document.sentences, 1)
    ]
    for question in questions:
        if question.marks_spans:
            for response in sentences if is_batch else [whole]:
                response.marks[question.task] = []
        for layer, start, end, features in document.annotations:
            if layer != question.layer:
                continue
            values = features.get(question.feature, [])
            if start is None or end is None:
                _add(whole, question, (0, len(document.text)), values)
            elif question.marks_spans and not is_batch:
                _add(whole, question, (start, end), values)
            else:
                for index, extent in _by_sentence(document.sentences, start, end):
                    _add(sentences[index], question, extent, values)
    if whole.labels or whole.marks:
        yield whole
    if is_batch or any(sentence.labels for sentence in sentences):
        yield from sentences


def _by_sentence(sentences: list[Sentence], start: int, end: int) -> Iterator[tuple[int, Extent]]:
    """Each sentence that a stretch touches, and the stretch's part of it."""
    first = bisect_right(sentences, start, key=lambda sentence: sentence.end)
    for index in range(first, bisect_left(sentences, end, key=lambda sentence: sentence.start)):
        left, right, _ = sentences[index]
        yield index, (max(start, left) - left, min(end, right) - left)


def _add(response: Response, question: Question, extent: Extent, values: list[str]) -> None:
    if question.marks_spans:
        marks = [Mark(*extent, kind) for kind in values] or [Mark(*extent)]
        response.marks.setdefault(question.task, []).extend(marks)
    elif values:
        response.labels.setdefault(question.task, []).extend(values)
