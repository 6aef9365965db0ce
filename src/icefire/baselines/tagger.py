"""The default model for spans and BIO tags.

Each word gets odds from its spelling. A second stage weighs them against the rest of the text; it
learns from odds that came from inner folds, which are as unsure as those of new texts.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from icefire.baselines import overlap_net
from icefire.baselines.examples import Examples, Floats, Head, Mask, Verdict
from icefire.baselines.features import BUCKETS
from icefire.baselines.marking import Cut, Reading, best_cut, covering
from icefire.baselines.word_odds import (
    Stream,
    context_columns,
    fit_contexts,
    fit_spelling,
    spelling_odds,
)
from icefire.labels.span_scores import characters
from icefire.records import Span

INNER_FOLDS = 5
MOST_WEIGHED = 20_000  # texts for the second stage, which has few weights to learn
NO_WORD = -8.0  # the log-odds beyond a text's ends


def fit(examples: Examples, seed: int) -> dict[str, Any]:
    stream = Stream.of(examples.texts)
    pairs = zip(stream.tokens, examples.gold, strict=True)
    spans = [span for tokens, gold in pairs for span in covering(tokens, gold.spans)]
    marked = np.array([span is not None for span in spans], bool)
    # A word in a long span says less about itself than one that was marked alone.
    in_text = np.maximum(np.bincount(stream.texts, marked), 1)[stream.texts]
    weights = np.where(marked, in_text**-0.5, 1)

    folds = examples.dealt([1 / INNER_FOLDS] * INNER_FOLDS, seed)[stream.texts]
    odds, contexts = _unseen(stream, weights, marked, folds)
    model = fit_spelling(stream, weights, marked) | fit_contexts(stream, weights, marked, odds)
    model |= _fit_types(examples.head, stream, spans, marked)

    inputs, rows = _inputs(stream, odds, contexts)
    first = rows & (stream.texts < MOST_WEIGHED)
    gold = np.array([len(characters(gold.spans)) for gold in examples.gold[:MOST_WEIGHED]], float)
    lengths = stream.shapes[first, 0]
    model["net"] = overlap_net.fit(
        inputs[first], marked[first], lengths, stream.texts[first], gold, seed
    )
    model["cut"] = np.array(best_cut(examples, _read(examples.head, model, stream, inputs, rows)))
    return model


def predict(head: Head, model: Mapping[str, Any], texts: Sequence[str]) -> list[Verdict]:
    stream = Stream.of(texts)
    odds = spelling_odds(stream, model["columns"], model["weights"])
    readings = _read(head, model, stream, *_inputs(stream, odds, context_columns(stream, model)))
    return list(map(Cut(*model["cut"]).verdict, readings))


def _unseen(stream: Stream, weights: Floats, marked: Mask, folds: Any) -> tuple[Floats, Floats]:
    """The first stage's output for each token, as learned from the other folds."""
    odds, contexts = np.zeros(len(marked)), np.zeros((len(marked), len(stream.contexts) + 1))
    for held in (folds == fold for fold in np.unique(folds)):
        odds[held] = spelling_odds(stream, **fit_spelling(stream, weights * ~held, marked))[held]
    for held in (folds == fold for fold in np.unique(folds)):
        learned = fit_contexts(stream, weights * ~held, marked, odds)
        contexts[held] = context_columns(stream, learned)[held]
    return odds, contexts


def _inputs(stream: Stream, odds: Floats, contexts: Floats) -> tuple[Floats, Mask]:
    """The second stage's columns, each within a few units of 0, and the tokens worth weighing."""
    texts, chances = stream.texts, expit(odds)
    order = np.lexsort((-odds, texts))
    rank = np.empty(len(odds))
    rank[order] = stream.places
    firsts = np.arange(len(odds)) - stream.places
    best, second = odds[order][firsts], stream.beside(odds[order], 1, NO_WORD)[firsts]
    near = [stream.beside(odds, step, NO_WORD) for step in (-1, 1, -2, 2)]
    length, is_word, capitals = stream.shapes.T
    size = np.bincount(texts)[texts]
    own = [odds, np.ones(len(odds)), 4 * chances, np.log(length) - 1, is_word, capitals]
    learned = [*(2 * contexts[:, :-1].T), contexts[:, -1] / 2 - 2]
    around = [*(each / 2 + 2 for each in near), *(stream.beside(is_word, n, 0) for n in (-1, 1))]
    rivals = [best / 2, (best - odds) / 2, second / 2 + 1, np.log1p(rank)]
    whole = [np.log(np.bincount(texts, chances)[texts] + 0.01), np.log(size) - 3]
    earlier = [stream.places / size, stream.best_before(odds, NO_WORD) / 2 + 2, *stream.repeats()]
    columns = [*own, *learned, *around, *rivals, *whole, *earlier]
    hopeful = (odds + contexts[:, :-1].max(axis=1) > -3) | (np.maximum(*near[:2]) > -1.4)
    return np.stack(columns, axis=1, dtype=np.float32), hopeful | (rank < 3)


def _fit_types(
    head: Head, stream: Stream, spans: Sequence[Span | None], marked: Mask
) -> dict[str, Any]:
    """Which type a marked word has, and which pairs of marked words are one span."""
    if not head.tagged:
        return {}
    model: dict[str, Any] = {}
    for number, label in enumerate(head.labels):
        is_kind = np.array([span is not None and span.kind == label for span in spans], bool)
        fitted = fit_spelling(stream, marked.astype(float), is_kind)
        model |= {f"{name}{number}": array for name, array in fitted.items()}
    same = np.array([a == b for a, b in zip(spans, [None, *spans], strict=False)], bool)
    votes = np.where(same, 1, -1) * (marked & stream.beside(marked, -1, False))
    usual = 0.5 if votes.sum() > 0 else -0.5
    return model | {"joins": np.bincount(stream.contexts[2], votes, BUCKETS) + usual > 0}


def _read(
    head: Head, model: Mapping[str, Any], stream: Stream, inputs: Floats, rows: Mask
) -> list[Reading]:
    chances = np.zeros(len(rows))
    chances[rows] = overlap_net.chances(inputs[rows], model["net"])
    types, begins = np.ones((len(rows), 1)), np.zeros(len(rows), bool)
    if head.tagged:
        fitted = ((model[f"columns{n}"], model[f"weights{n}"]) for n in range(len(head.labels)))
        types = expit(np.column_stack([spelling_odds(stream, *each) for each in fitted]))
        begins = ~model["joins"][stream.contexts[2]]
    parts = zip(stream.tokens, *map(stream.per_text, (chances, types, begins)), strict=True)
    return [Reading(head.labels, *part) for part in parts]
