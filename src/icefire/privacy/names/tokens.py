"""Split a batch of texts into tokens and hash them, without a Python loop over words."""

import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]

_BASE = 0x9E3779B97F4A7C15
_LOOK_ALIKES = str.maketrans("’‘`´“”„«»–—…\r", '\'\'\'\'"""""--.\n')


class Kind(IntEnum):
    LOWER = 0
    UPPER = 1
    DIGIT = 2
    SIGN = 3
    EDGE = 4  # stands before and after each text
    SPACE = 5
    SILENT = 6  # combining accents and invisible characters


class Tokens:
    """The words, numbers and runs of one sign in some texts, as parallel arrays.

    `start` and `end` index the batch's characters with the silent ones left out.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.edges = np.cumsum([0, *(len(text) + 1 for text in texts)])
        letters, kinds = _read("\0".join(["", *texts, ""]))
        kinds[self.edges] = Kind.EDGE
        self._offsets = np.flatnonzero(kinds != Kind.SILENT)
        letters, kinds = letters[self._offsets], kinds[self._offsets]

        groups = np.where(kinds <= Kind.UPPER, ord("a"), letters)
        cuts = np.flatnonzero((groups[1:] != groups[:-1]) | (kinds[1:] == Kind.EDGE)) + 1
        start, end = np.append(0, cuts), np.append(cuts, len(kinds))
        visible = kinds[start] != Kind.SPACE
        self.start, self.end = start[visible], end[visible]
        self.initial, self.kind = letters[self.start], kinds[self.start]
        self.capitals = np.add.reduceat(kinds == Kind.UPPER, self.start, dtype=np.int32)
        self.text = np.cumsum(self.kind == Kind.EDGE) - 1

        self._repeats = np.cumsum(letters == np.roll(letters, 2), dtype=np.int32)
        powers, self._inverses = _powers(len(letters).bit_length())
        self._sums = np.append(np.uint64(0), np.cumsum(letters * powers[: len(letters)]))

    def fingerprint(self, start: Integers, end: Integers) -> NDArray[np.uint64]:
        """A 64-bit hash of some stretches of the lower-cased batch, each in constant time."""
        return (self._sums[end] - self._sums[start]) * self._inverses[start]

    def hash(self, start: Integers, end: Integers) -> NDArray[np.uint32]:
        """The shorter, well-mixed hash that models store."""
        polynomial = self.fingerprint(start, end)
        return ((polynomial ^ polynomial >> 29) * np.uint64(_BASE) >> 32).astype(np.uint32)

    def repeats(self, start: Integers, end: Integers) -> Integers:
        """How many letters of each stretch equal the last but one, as in "haha" and "nooo"."""
        return self._repeats[end - 1] - self._repeats[np.minimum(start + 1, end - 1)]

    def locate(self, first: Integers, last: Integers) -> tuple[Integers, Integers]:
        """Where the runs from token `first` to token `last` start and end in their own texts."""
        origin = self.edges[self.text[first]] + 1
        return self._offsets[self.start[first]] - origin, self._offsets[self.end[last]] - origin


def _read(text: str) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """The plain form and the kind of every character."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)
    present = np.flatnonzero(np.bincount(codes))
    letters, kinds = np.empty(present[-1] + 1, np.uint32), np.empty(present[-1] + 1, np.uint8)
    letters[present], kinds[present] = zip(*map(_describe, present.tolist()), strict=True)
    return letters[codes], kinds[codes]


@cache
def _describe(code: int) -> tuple[int, int]:
    character = chr(code).translate(_LOOK_ALIKES)
    category = unicodedata.category(character)
    if character.isalpha():
        plain = unicodedata.normalize("NFKC", character)[0]
        return ord(plain.lower()[0]), Kind.UPPER if plain.isupper() else Kind.LOWER
    if character.isdigit():
        return ord("0"), Kind.DIGIT
    if category in ("Mn", "Mc", "Me", "Cf"):
        return 0, Kind.SILENT
    if character != "\n" and category in ("Zs", "Zl", "Zp", "Cc"):
        return ord(" "), Kind.SPACE
    return ord("☺" if category == "So" else character), Kind.SIGN


@cache
def _powers(bits: int) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """The first 2**bits powers of the hash base and of its inverse, modulo 2**64."""
    base = np.full(2**bits, _BASE, np.uint64)
    inverse = np.full(2**bits, pow(_BASE, -1, 2**64), np.uint64)
    return base.cumprod(), inverse.cumprod()
