"""Which copy of a text stays. Copies never join their threads into a group."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from icefire.prepare.minhash import similar_pairs

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Copies:
    """The rows of a table that have an exact or near copy."""

    text_of: NDArray[np.int32]  # for each row, a number that equal texts share
    similar: dict[int, list[int]]  # for such a number, those of its near copies

    @classmethod
    def among(cls, texts: pa.ChunkedArray) -> Self:
        """Letter case, white space and the numbers of placeholders make no difference."""
        plain = pa.chunked_array(map(_plain, texts.chunks), pa.string())
        encoded = pc.dictionary_encode(plain).combine_chunks()
        similar = defaultdict(list)
        for first, second in similar_pairs(encoded.dictionary):
            similar[first].append(second)
            similar[second].append(first)
        return cls(encoded.indices.to_numpy(), dict(similar))

    def of_rows(self, kept: Mask) -> Self:
        return type(self)(self.text_of[kept], self.similar)

    def clashing(self, priority: NDArray[np.integer], homes: Sequence[Hashable]) -> Mask:
        """Rows whose text is already taken by a row with another home. Low `priority` goes first."""
        has_copy = np.bincount(self.text_of, minlength=max(self.similar, default=0) + 1) > 1
        has_copy[list(self.similar)] = True
        rows = np.flatnonzero(has_copy[self.text_of])
        clashes = np.zeros(len(self.text_of), bool)
        taken: dict[int, Hashable] = {}
        for row in rows[np.argsort(priority[rows], kind="stable")].tolist():
            text, home = int(self.text_of[row]), homes[row]
            rivals = (text, *self.similar.get(text, ()))
            if any(taken.get(rival, home) != home for rival in rivals):
                clashes[row] = True
            else:
                taken[text] = home
        return clashes

    def surplus(self, priority: NDArray[np.integer]) -> Mask:
        """All but the first copy of each text."""
        return self.clashing(priority, range(len(self.text_of)))


def _plain(texts: pa.Array) -> pa.Array:
    unnumbered = pc.replace_substring_regex(pc.utf8_lower(texts), r"_\d+\]", "]")
    return pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(unnumbered)), " ")
