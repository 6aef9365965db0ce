"""Cut a text up for display. Offsets are made here, so the browser never counts characters."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from icefire.privacy import PLACEHOLDER
from icefire.records import Span

# \X is one visible character, however many code points an emoji or an accent takes.
WORD = regex.compile(r"(?:(?=[\p{L}\p{N}])(?!\p{Extended_Pictographic})\X)+")
PIECE = regex.compile(rf"{PLACEHOLDER.pattern}|{WORD.pattern}|\s+|\X")


class Piece(NamedTuple):
    start: int
    end: int
    text: str
    is_mask: bool = False


def pieces(text: str, spans: Iterable[Span] = ()) -> Iterator[Piece]:
    """Words, placeholders, signs and gaps: what can be selected. None straddles a span's edge."""
    cuts = {0, *(match.end() for match in PIECE.finditer(text))}
    cuts.update(edge for span in spans for edge in (span.start, span.end))
    for start, end in pairwise(sorted(cuts)):
        yield Piece(start, end, text[start:end], bool(PLACEHOLDER.fullmatch(text, start, end)))


def stretches(text: str, spans: Iterable[Span] | None = None) -> Iterator[tuple[str, Span | None]]:
    """The text in order, each stretch with its span or None. By default, placeholders are spans."""
    if spans is None:
        spans = (Span(*match.span()) for match in PLACEHOLDER.finditer(text))
    done = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.end > done:
            yield text[done : span.start], None
            yield text[max(done, span.start) : span.end], span
            done = span.end
    yield text[done:], None


def whole_words(text: str, spans: Iterable[Span]) -> list[Span]:
    """Widen each span that begins or ends inside a word."""
    around = {
        inside: match.span()
        for match in WORD.finditer(text)
        for inside in range(match.start() + 1, match.end())
    }
    return [
        Span(around.get(start, (start, start))[0], around.get(end, (end, end))[1], kind)
        for start, end, kind in spans
    ]
