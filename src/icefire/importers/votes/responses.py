"""What a tool records when one annotator submits one item, and the answers that this makes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Self

from icefire.corpus import Corpus
from icefire.importers.votes.reading import Reading
from icefire.importers.votes.spans import Mark, locate
from icefire.records import Answer, Comment

NOT_LABELS = "free text, rankings and other answers that are neither labels nor spans"
UNSUBMITTED = "drafts that were never submitted"


@dataclass
class Response:
    item: str
    text: str | None
    place: str
    annotator: str | None = None  # None for an item that nobody has answered
    labels: dict[str, list[str]] = field(default_factory=dict)  # by task
    marks: dict[str, list[Mark]] = field(default_factory=dict)
    thread: str | None = None
    skipped: bool = False
    flagged: bool = False
    utf16: bool = False

    def checked(self) -> Self:
        """Its values come from JSON, where a field can hold anything."""
        marks = list(chain(*self.marks.values()))
        words = [self.item, *self.labels, *self.marks, *chain(*self.labels.values())]
        optional = [self.text, self.annotator, *(part for mark in marks for part in mark[2:])]
        if not (
            all(isinstance(word, str) for word in words)
            and all(isinstance(word, str | None) for word in optional)
            and all(isinstance(offset, int) for mark in marks for offset in mark[:2])
        ):
            raise TypeError("a field holds a value of another type")
        return self


def gather(responses: Sequence[Response], reading: Reading) -> Corpus:
    return Corpus.of([*_comments(responses, reading), *_answers(responses, reading)])


def add_silences(responses: Sequence[Response], reading: Reading) -> None:
    """Tools leave out a question on which nothing was marked or ticked. That is an answer too."""
    span_tasks = sorted({task for response in responses for task in response.marks})
    label_tasks = sorted({task for response in responses for task in response.labels})
    may_be_empty = [name for name in label_tasks if reading.allows_no_label(name)]
    for response in responses:
        if response.annotator is not None:
            for name in span_tasks:
                response.marks.setdefault(name, [])
            for name in label_tasks if response.skipped else may_be_empty:
                response.labels.setdefault(name, [])


def _comments(responses: Sequence[Response], reading: Reading) -> Iterator[Comment]:
    first: dict[str, Response] = {}
    for response in responses:
        if response.text is None:
            continue
        earlier = first.setdefault(response.item, response)
        if earlier is response:
            yield Comment(response.item, response.text, response.thread)
        elif earlier.text != response.text:
            reading.faults.append(
                f"{response.place}: it has the id of {earlier.place} but another text. Give each "
                'text an id of its own, and name its field with votes = { item = "FIELD" }.'
            )


def _answers(responses: Sequence[Response], reading: Reading) -> Iterator[Answer]:
    for response in responses:
        if response.annotator is None:
            continue
        answer = Answer(
            response.item,
            "",
            response.annotator,
            skipped=response.skipped,
            flagged=response.flagged,
            place=response.place,
        )
        for task, labels in response.labels.items():
            yield answer._replace(task=task, labels=tuple(labels))
        for task, marks in response.marks.items():
            spans = locate(marks, response.text, response.place, reading, response.utf16)
            yield answer._replace(task=task, spans=spans)
