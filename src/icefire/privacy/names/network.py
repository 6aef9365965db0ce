"""The forward pass of the network that scripts/names/train.py fits.

Each word is first judged alone, which clears most of them cheaply. Only the suspects that are left
are judged again with their neighbours.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from icefire.privacy.names.features import Features
from icefire.privacy.names.tokens import Integers, Kind

Floats = NDArray[np.float32]

REACH = 4  # tokens seen on each side of a suspect
DOUBT = -6.0  # the log odds of being a name above which a word is a suspect

_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Network:
    facts: Floats
    spelling: Floats
    projection: Floats
    shapes: Floats
    alone: Floats
    context: Floats
    context_bias: Floats
    correction: Floats

    @classmethod
    def of(cls, language: str, weights: Mapping[str, Floats]) -> "Network":
        """A layer is the language's own ("is.shapes") if it has one, and otherwise shared."""
        keys = {layer.name: f"{language}.{layer.name}" for layer in fields(cls)}
        layers = {name: weights[key if key in weights else name] for name, key in keys.items()}
        return cls(**{name: layer.astype(np.float32) for name, layer in layers.items()})

    def predict(self, features: Features, kinds: Integers) -> Floats:
        """The probability that each token is part of a person's name."""
        edges = kinds == Kind.EDGE
        # These matrices are too small to share out: other threads would only spin.
        with _THREADS.limit(limits=1, user_api="blas"):
            state = self._read(features)
            state[edges] = 0
            suspicion = state @ self.alone
            suspects = np.flatnonzero((suspicion > 0) & (kinds <= Kind.UPPER))
            seen = state.take(windows(suspects, edges), 0).reshape(-1, len(self.context))
            hidden = seen @ self.context
            hidden += self.context_bias
            np.maximum(hidden, 0, out=hidden)
            odds = DOUBT + suspicion[suspects] + hidden @ self.correction
        probability = np.zeros(len(state), np.float32)
        probability[suspects] = (1 + np.tanh(odds / 2)) / 2
        return probability

    def _read(self, features: Features) -> Floats:
        """A vector for each token. All but its shape is worked out once per distinct word."""
        words = self.facts.take(features.facts[0], 0)
        for rows in features.facts[1:]:
            words += self.facts.take(rows, 0)
        for rows in features.spelling:
            words += self.spelling.take(rows, 0)
        state: Floats = (np.maximum(words, 0) @ self.projection).take(features.word, 0)
        state += self.shapes.take(features.shape, 0)
        return np.maximum(state, 0, out=state)


def windows(tokens: Integers, edges: NDArray[np.bool_]) -> Integers:
    """The tokens around each one. Its text's edges stand in for what lies beyond them."""
    bounds = np.concatenate([[0], np.flatnonzero(edges), [len(edges) - 1]])
    after = np.searchsorted(bounds[1:], tokens)[:, None] + 1
    around: Integers = tokens[:, None] + np.arange(-REACH, REACH + 1)
    np.clip(around, bounds[after - 1], bounds[after], out=around)
    return around
