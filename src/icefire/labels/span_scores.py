"""The score of SemEval-2021 Task 5 (Pavlopoulos et al., 2021): F1 over a post's characters."""

from collections.abc import Iterable
from statistics import fmean

from icefire.records import Span


def span_f1(predicted: Iterable[Span], gold: Iterable[Span]) -> float:
    """One text's score, from 0 to 1. Marking nothing where nothing is toxic scores 1."""
    marked, true = characters(predicted), characters(gold)
    return 2 * len(marked & true) / (len(marked) + len(true)) if marked or true else 1.0


def mean_span_f1(predicted: Iterable[Iterable[Span]], gold: Iterable[Iterable[Span]]) -> float:
    """The official score of a system: the mean over texts."""
    return fmean(span_f1(*pair) for pair in zip(predicted, gold, strict=True))


def characters(spans: Iterable[Span]) -> set[int]:
    return {offset for span in spans for offset in range(span.start, span.end)}
