"""The default model for classes: logistic regression on n-grams that naive Bayes has weighed.

That is NBSVM (Wang and Manning, 2012), one label against the rest. Inner folds of the training
items calibrate its chances and set its cuts.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from icefire.baselines.examples import Examples, Floats, Head, Mask, Verdict, choose
from icefire.baselines.features import Matrix, damped, grams, presence
from icefire.words import TOKEN, plain

INNER_FOLDS = 5
LOOSENESS = 0.2  # scikit-learn's C
SMOOTHING = 0.5
DAMPING = 0.25  # one rude word makes a long comment rude, so length is only half discounted
LEAST_SLOPE = 0.2  # with a handful of examples, inner folds can make a model look inverted
CUT_ROUNDS = 30


def fit(examples: Examples, seed: int) -> dict[str, Any]:
    head, truth = examples.head, examples.has_label
    matrix = _features(examples.texts)
    columns = np.unique(np.append(matrix.indices, 0))
    matrix = matrix[:, columns]
    folds = examples.dealt([1 / INNER_FOLDS] * INNER_FOLDS, seed)
    is_binary = head.kind == "single" and len(head.labels) == 2
    fitted = [_fit_label(matrix, has, folds) for has in truth.T[is_binary:]]
    weights, unseen = (np.column_stack(part) for part in zip(*fitted, strict=True))
    if is_binary:
        weights, unseen = np.hstack([-weights, weights]), np.hstack([-unseen, unseen])
    cuts, scales = _cuts(head, _chances(head, unseen), truth)
    return {
        "columns": columns,
        "weights": weights.astype(np.float32),
        "cuts": cuts,
        "scales": scales,
    }


def predict(head: Head, model: Mapping[str, Any], texts: Sequence[str]) -> list[Verdict]:
    weights = model["weights"]
    chances = _chances(head, _features(texts)[:, model["columns"]] @ weights[1:] + weights[0])
    return choose(head, chances, (chances - model["cuts"]) / model["scales"])


def _features(texts: Sequence[str]) -> Matrix:
    rows = (chain.from_iterable(grams(plain(w)) for w in TOKEN.findall(text)) for text in texts)
    return damped(presence(rows), DAMPING)


def _fit_label(matrix: Matrix, has: Mask, folds: Any) -> tuple[Floats, Floats]:
    """The bias and weights, and each item's log-odds from a model that did not see it."""
    unseen = np.zeros(len(has))
    for fold in np.unique(folds):
        weights = _regress(matrix[folds != fold], has[folds != fold])
        unseen[folds == fold] = matrix[folds == fold] @ weights[1:] + weights[0]
    slope, shift = _calibrate(unseen, has)
    weights = slope * _regress(matrix, has)
    weights[0] += shift
    return weights, slope * unseen + shift


def _regress(matrix: Matrix, has: Mask) -> Floats:
    if has.all() or not has.any():
        return np.zeros(matrix.shape[1] + 1)
    inside, outside = (
        np.bincount(matrix[rows].indices, minlength=matrix.shape[1]) + SMOOTHING
        for rows in (has, ~has)
    )
    ratios = np.abs(np.log(inside / inside.sum() * outside.sum() / outside))
    scaled = matrix.copy()
    scaled.data *= ratios[scaled.indices]
    model = LogisticRegression(C=LOOSENESS, solver="liblinear", class_weight="balanced", tol=1e-3)
    model.fit(scaled, has)
    return np.append(model.intercept_, model.coef_[0] * ratios)


def _calibrate(margins: Floats, has: Mask) -> tuple[float, float]:
    """Platt's (1999) scaling, whose softened targets keep it finite."""
    targets = np.where(has, (has.sum() + 1) / (has.sum() + 2), 1 / ((~has).sum() + 2))

    def loss(line: Floats) -> float:
        odds = line[0] * margins + line[1]
        return float(np.mean(np.logaddexp(0, odds) - targets * odds))

    slope, shift = minimize(loss, [1, 0], bounds=[(LEAST_SLOPE, None), (None, None)]).x
    return slope, shift


def _chances(head: Head, odds: Floats) -> Floats:
    chances: Floats = expit(odds) + 1e-12
    return chances / chances.sum(axis=1, keepdims=True) if head.kind == "single" else chances


def _cuts(head: Head, chances: Floats, truth: Mask) -> tuple[Floats, Floats]:
    """Giving an item a label changes that label's F1 by about (chance - F1 / 2) / size.

    See Lipton et al. (2014). Expected counts make steadier cuts than a search on the true ones.
    """
    sizes = chances.sum(axis=0)
    never = np.where(truth.any(axis=0), 0, len(truth) ** 2)  # for labels without an example
    cuts, scales = np.full(len(sizes), 0.25), 2 * sizes
    for _ in range(CUT_ROUNDS):
        margins = (chances - cuts - never) / scales
        chosen = margins == margins.max(1, keepdims=True) if head.kind == "single" else margins > 0
        scales = (3 * scales + sizes + chosen.sum(axis=0)) / 4
        cuts = (3 * cuts + (chances * chosen).sum(axis=0) / (sizes + chosen.sum(axis=0))) / 4
    return cuts + never, scales
