"""The forward pass of the convolutional network that scripts/names/train.py fits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from icefire.privacy.names.features import Features

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Network:
    embeddings: Floats
    projection: Floats
    shapes: Floats
    kernels: Floats  # per layer, a matrix each for the token before, the token and the one after
    biases: Floats
    output: Floats

    def predict(self, features: Features, edges: NDArray[np.bool_]) -> Floats:
        """The probability that each token is part of a person's name."""
        words = sum(self.embeddings.take(rows, 0) for rows in (*features.facts, *features.spelling))
        state = (np.maximum(words, 0) @ self.projection).take(features.word, 0)
        state += self.shapes.take(features.shape, 0)
        between_texts = np.flatnonzero(edges)
        for (before, own, after), bias in zip(self.kernels, self.biases, strict=True):
            state[between_texts] = 0  # so that no text influences its neighbour in the batch
            change = state @ own
            change[1:] += state[:-1] @ before
            change[:-1] += state[1:] @ after
            change += bias
            state += np.maximum(change, 0, out=change)
        probability: Floats = (1 + np.tanh(state @ self.output / 2)) / 2
        return probability
