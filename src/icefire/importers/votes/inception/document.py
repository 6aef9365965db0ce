"""One annotator's version of a document, whichever format it was exported in."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from icefire.importers.votes.spans import from_utf16


class Sentence(NamedTuple):
    start: int
    end: int
    id: str | None = None


class Annotation(NamedTuple):
    layer: str  # its full name, such as "custom.Span"
    start: int | None  # None for an annotation of the whole document
    end: int | None
    features: Mapping[str, list[str]]  # only those that have a value


class Document(NamedTuple):
    text: str
    sentences: list[Sentence]
    annotations: list[Annotation]

    @classmethod
    def from_utf16(
        cls, text: str, sentences: Iterable[Sentence], annotations: Iterable[Annotation]
    ) -> Self:
        at = from_utf16(text)
        return cls(
            text,
            sorted(
                (Sentence(at(start), at(end), name) for start, end, name in sentences),
                key=lambda sentence: sentence.start,
            ),
            [
                each
                if each.start is None or each.end is None
                else each._replace(start=at(each.start), end=at(each.end))
                for each in annotations
            ],
        )
