"""Change a text and move its spans with it. A round of edits is sorted and does not overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from icefire.records import Edit, Span

Round = Sequence[Edit]


def apply(text: str, edits: Round) -> str:
    pieces = []
    done = 0
    for start, end, replacement in edits:
        pieces += [text[done:start], replacement]
        done = end
    return "".join([*pieces, text[done:]])


def read_rounds(stored: Iterable[Iterable[Mapping[str, Any]]]) -> list[Round]:
    """A cell of the `edits` column as records."""
    return [[Edit(**edit) for edit in edits] for edits in stored]


def to_edited(spans: Iterable[Span], rounds: Sequence[Round]) -> list[Span]:
    """Raw-text spans in the edited text. A span that touches a replacement covers all of it."""
    moved = list(spans)
    for edits in rounds:
        before, after = _extents(edits)
        moved = _move(moved, before, after)
    return moved


def to_raw(spans: Iterable[Span], rounds: Sequence[Round]) -> list[Span]:
    """Spans drawn on the edited text, in the raw text."""
    moved = list(spans)
    for edits in reversed(rounds):
        before, after = _extents(edits)
        moved = _move(moved, after, before)
    return moved


def excerpts(spans: Iterable[Span], rounds: Sequence[Round]) -> list[tuple[Span, list[Round]]]:
    """Stretches of a raw text: where each is in the edited text, and its own share of the edits."""
    found: list[tuple[Span, list[Round]]] = [(span, []) for span in spans]
    for edits in rounds:
        before, after = _extents(edits)
        starts, ends = [span.start for span in before], [span.end for span in before]
        for index, ((start, end, _), own) in enumerate(found):
            first = bisect_right(ends, start)
            inside = [
                Edit(max(edit.start, start) - start, min(edit.end, end) - start, edit.text)
                for edit in edits[first : bisect_left(starts, end)]
            ]
            moved = min(start, edits[first].start) if inside else start
            moved += after[first - 1].end - ends[first - 1] if first else 0
            growth = sum(len(edit.text) - (edit.end - edit.start) for edit in inside)
            found[index] = Span(moved, moved + end - start + growth), [*own, inside]
    return found


def _extents(edits: Round) -> tuple[list[Span], list[Span]]:
    """Where each edit lies before and after the round."""
    before, after = [], []
    shift = 0
    for start, end, replacement in edits:
        before.append(Span(start, end))
        after.append(Span(start + shift, start + shift + len(replacement)))
        shift = after[-1].end - end
    return before, after


def _move(spans: list[Span], old: list[Span], new: list[Span]) -> list[Span]:
    starts = [extent.start for extent in old]
    moved = []
    for start, end, kind in spans:
        if (index := bisect_right(starts, start) - 1) >= 0:
            past = start - old[index].end
            start = new[index].start if past < 0 else new[index].end + past
        if (index := bisect_left(starts, end) - 1) >= 0:
            end = new[index].end + max(0, end - old[index].end)
        if start < end:  # otherwise all its words were removed
            moved.append(Span(start, end, kind))
    return moved
