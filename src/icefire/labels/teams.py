"""Recognise annotator groups that a recipe does not name."""

import numpy as np
from scipy import sparse

from icefire.labels.votes import Votes


def teams(votes: Votes) -> dict[str, list[str]]:
    """The sets of annotators that shared items link, the busiest first, if there are several."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    shape = len(votes.annotators), len(votes.items)
    answered = sparse.csr_array((np.ones(len(votes.item)), (votes.annotator, votes.item)), shape)
    _, team = connected_components(answered @ answered.T, directed=False)
    volumes = np.bincount(team[votes.annotator])
    found = [
        votes.annotators.filter(team == number).to_pylist()
        for number in np.argsort(-volumes, kind="stable")
    ]
    found = [members for members in found if len(members) > 1]
    return {f"group {n}": members for n, members in enumerate(found, 1)} if len(found) > 1 else {}
