"""The annotator model."""

import numpy as np
from scipy import sparse

from icefire.labels.arrays import Floats
from icefire.labels.votes import Votes


def probabilities(votes: Votes) -> Floats:
    """Items by labels."""
    classes, people = len(votes.labels), len(votes.annotators)
    cell = votes.annotator.repeat(votes.sizes) * classes + votes.chosen.indices
    marks = sparse.csr_array(
        (np.ones(len(cell)), (votes.item.repeat(votes.sizes), cell)),
        shape=(len(votes.items), people * classes),
    )
    belief = votes.counts / np.maximum(votes.counts.sum(axis=1, keepdims=True), 1)
    for _ in range(30):
        seen = (marks.T @ belief).reshape(people, classes, classes) + 1 + 2 * np.eye(classes)
        scores = marks @ np.log(seen / seen.sum(axis=1, keepdims=True)).reshape(-1, classes)
        belief = np.exp(scores - scores.max(axis=1, keepdims=True))
        belief /= belief.sum(axis=1, keepdims=True)
    return np.asarray(belief)
