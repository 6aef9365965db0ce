"""Words as hashed character n-grams, which see through inflection and disguised spelling."""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from icefire.prepare.splits import Rows
from icefire.words import LONGEST_WORD

Matrix = Any  # a sparse array
BUCKETS = 2**22
GRAM_SIZES = (3, 4, 5)


def bucket(feature: str) -> int:
    return zlib.crc32(feature.encode(errors="replace")) % BUCKETS


@lru_cache(2**17)
def grams(word: str) -> tuple[int, ...]:
    """Of a plain word, with the whole word among them."""
    padded = f" {word[:LONGEST_WORD]} "
    parts = {padded[n : n + size] for size in GRAM_SIZES for n in range(len(padded) - size + 1)}
    return tuple(map(bucket, {padded, *parts}))


def presence(rows: Iterable[Iterable[int]]) -> Matrix:
    """A row of ones for each set of buckets."""
    columns = [np.array(sorted(set(row)), np.int32) for row in rows]
    ends = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    cells = np.ones(ends[-1]), np.concatenate([np.zeros(0, np.int32), *columns]), ends
    return sparse.csr_array(cells, shape=(len(columns), BUCKETS))


def damped(matrix: Matrix, power: float) -> Matrix:
    """Divide each row by a power of its number of features."""
    return (sparse.diags_array(np.maximum(np.diff(matrix.indptr), 1.0) ** -power) @ matrix).tocsr()


def numbered(words: Sequence[str]) -> tuple[list[str], Rows]:
    """The distinct words, and each word's place among them."""
    places: dict[str, int] = {}
    numbers = np.array([places.setdefault(word, len(places)) for word in words], np.int64)
    return list(places), numbers
