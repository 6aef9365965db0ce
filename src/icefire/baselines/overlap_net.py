"""The tagger's second stage: a small network that is trained on the character F1 itself.

Cross-entropy would let the few posts with long spans outweigh the many with one marked word.
"""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from icefire.baselines.examples import Floats, Mask
from icefire.prepare.splits import Rows

HIDDEN = 16
STEPS = 150
DECAY = 3e-4
ENTROPY = 0.005  # enough cross-entropy to keep chances off 0 and 1, where gradients vanish


def chances(inputs: Floats, weights: Floats) -> Floats:
    return np.asarray(expit(_forward(inputs, weights)[1]))


def fit(
    inputs: Floats, marked: Mask, lengths: Floats, texts: Rows, gold: Floats, seed: int
) -> Floats:
    """A row of `inputs` is a token: its own log-odds first. `gold` is each text's marked length."""
    width, count = inputs.shape[1], len(gold)

    def loss(weights: Floats) -> tuple[float, Floats]:
        hidden, odds = _forward(inputs, weights)
        odds = odds.astype(float)
        shares, surprise = expit(odds), np.logaddexp(0, odds)
        sizes = np.bincount(texts, shares * lengths, count) + gold + 1e-6
        overlap = 2 * np.bincount(texts, shares * lengths * marked, count) / sizes
        silence = np.exp(-np.bincount(texts, surprise, count)) * (gold == 0)
        gain = (
            lengths * (2 * marked - overlap[texts]) / sizes[texts] * (1 - shares) - silence[texts]
        )
        total = ENTROPY * (surprise - marked * odds).sum() - overlap.sum() - silence.sum()
        slopes = (ENTROPY * (shares - marked) - gain * shares).astype(np.float32)
        inner = slopes[:, None] * weights[-HIDDEN:].astype(np.float32) * (1 - hidden**2)
        gradient = np.concatenate([slopes @ inputs, (inputs.T @ inner).ravel(), slopes @ hidden])
        change = weights - start * (np.arange(len(start)) < width)
        return total / count + decay * change @ change / 2, gradient / count + decay * change

    decay = max(DECAY, 1 / count)  # few texts leave it near the first stage
    start = np.zeros(width * (HIDDEN + 1) + HIDDEN)
    start[0] = 1
    start[width:-HIDDEN] = np.random.default_rng(seed).normal(0, 0.2, width * HIDDEN)
    return np.asarray(
        minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x
    )


def _forward(inputs: Floats, weights: Any) -> tuple[Floats, Floats]:
    width = inputs.shape[1]
    direct, inner, outer = np.split(weights.astype(np.float32), [width, -HIDDEN])
    hidden = np.tanh(inputs @ inner.reshape(width, HIDDEN))
    return hidden, inputs @ direct + hidden @ outer
