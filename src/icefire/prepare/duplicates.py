"""Which copy of a text stays. Copies never join their threads into a group."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from icefire.prepare.minhash import similar_pairs
from icefire.prepare.sampling import codes

Mask = NDArray[np.bool_]
Rows = NDArray[np.integer]


@dataclass(frozen=True)
class Copies:
    """Equal texts share a key; `similar` lists, for a key, the keys of its near copies."""

    similar: dict[int, list[int]]

    @classmethod
    def among(cls, texts: pa.ChunkedArray) -> tuple[Self, pa.Array]:
        """Letter case, white space and the numbers of placeholders make no difference."""
        plain = pa.chunked_array(map(_plain, texts.chunks), pa.string())
        _, firsts, texts_of_rows = np.unique(codes(plain), return_index=True, return_inverse=True)
        similar = defaultdict(list)
        for first, second in similar_pairs(plain, firsts):
            similar[first].append(second)
            similar[second].append(first)
        return cls(dict(similar)), pa.array(firsts[texts_of_rows])

    def clashing(self, row_keys: ArrayLike, order: Rows, homes: Rows) -> Mask:
        """Rows whose text was taken, earlier in `order`, by a row with another home."""
        keys = np.asarray(row_keys)
        has_copy = np.bincount(keys, minlength=max(self.similar, default=0) + 1) > 1
        has_copy[list(self.similar)] = True
        rows = order[has_copy[keys[order]]]
        clashes = np.zeros(len(keys), bool)
        taken: dict[int, int] = {}
        for row, key, home in np.stack([rows, keys[rows], homes[rows]], axis=1).tolist():
            if any(taken.get(rival, home) != home for rival in (key, *self.similar.get(key, ()))):
                clashes[row] = True
            else:
                taken[key] = home
        return clashes

    def surplus(self, row_keys: ArrayLike, order: Rows) -> Mask:
        """All but the first copy of each text."""
        return self.clashing(row_keys, order, np.arange(len(order)))


def _plain(texts: pa.Array) -> pa.Array:
    unnumbered = pc.replace_substring_regex(pc.utf8_lower(texts), r"_\d+\]", "]")
    return pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(unnumbered)), " ")
