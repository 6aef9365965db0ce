"""See through the ways of typing a word: accents, invisible characters and case endings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache, lru_cache
from itertools import accumulate, compress, count

import numpy as np
from numpy.typing import NDArray

from icefire.languages import language

WORD = re.compile(r"[^\W_]+")
_BETWEEN_WORDS = re.compile(r"[\W_]")

ACCENTS = "\u0300-\u036f"
INVISIBLE = "\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
DECORATIVE = "\uff01-\uff5e\U0001d400-\U0001d7ff"  # full-width and mathematical letters
UNUSUAL = f"[{ACCENTS}{INVISIBLE}{DECORATIVE}]"
_STROKED = dict(zip("ðÐđĐøØłŁı’‘´‐‑‒–−", "dDdDoOlLi'''-----", strict=True))
# How people write these letters on a keyboard that lacks them.
_DIGRAPHS = {"þ": "th", "æ": "ae", "ø": "oe", "å": "aa", "đ": "dj", "ß": "ss"}
_SHORTEST_STEM = 2
_FEW_NAMES = 20


def compose(cluster: str) -> str:
    """Ordinary letters, each with its accent, and nothing invisible."""
    return re.sub(UNUSUAL, "", unicodedata.normalize("NFKC", cluster))


def _plain_codes() -> NDArray[np.uint32]:
    codes = np.arange(0x110000, dtype="<u4")
    for code in (*range(0xA0, 0x250), *range(0x386, 0x500), *range(0x1E00, 0x2060)):
        parts = unicodedata.normalize("NFKD", chr(code))
        if all(map(unicodedata.combining, parts[1:])):
            codes[code] = ord(parts[0])
    codes[list(map(ord, _STROKED))] = list(map(ord, _STROKED.values()))
    codes[0xD800:0xE000] = 0xFFFD  # Arrow refuses half an emoji
    return codes


_PLAIN_CODES = _plain_codes()


def strip_all(texts: Sequence[str]) -> list[str]:
    """Take off the accents, letter for letter, so that offsets stay true."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    joined = _PLAIN_CODES.take(codes).tobytes().decode("utf-32-le")
    ends = np.cumsum([len(text) for text in texts]).tolist()
    return [joined[end - len(text) : end] for text, end in zip(texts, ends, strict=True)]


def strip_accents(text: str) -> str:
    return text if text.isascii() else "".join(map(_plain_letter, compose(text)))


@cache
def _plain_letter(letter: str) -> str:
    return chr(_PLAIN_CODES[ord(letter)])


class Wording:
    """A text without accents, in lower case, cut into words once for any number of searches."""

    def __init__(self, plain: str) -> None:
        self.text = plain.lower()
        self.words = _BETWEEN_WORDS.split(self.text)  # with "" between two signs

    def find(self, wanted: Set[str]) -> Iterator[tuple[int, int, str]]:
        """The start, end and spelling of each wanted word."""
        if wanted.isdisjoint(self.words):
            return
        places = zip(self.words, accumulate(map(len, self.words)), count())
        for word, letters, gaps in compress(places, map(wanted.__contains__, self.words)):
            yield letters + gaps - len(word), letters + gaps, word


@lru_cache(maxsize=2**16)
def spellings(word: str) -> frozenset[str]:
    """A word in lower case and without accents, in each of the ways that people type it."""
    spelt = joined = word = word.lower()
    for letter, digraph in _DIGRAPHS.items():
        spelt, joined = spelt.replace(letter, digraph), joined.replace(digraph, letter)
    return frozenset(map(strip_accents, {word, spelt, joined}))


def any_of(phrases: Iterable[str]) -> str:
    """A regular expression for these phrases in plain text. A final * stands for any ending."""
    typed = sorted({way for phrase in phrases for way in spellings(phrase)}, reverse=True)
    options = (re.escape(way).replace(r"\*", "[a-z]{0,9}").replace(r"\ ", " ") for way in typed)
    return f"(?:{'|'.join(options) or '$.^'})"


@lru_cache(maxsize=2**16)
def forms(name: str, code: str) -> frozenset[str]:
    """The plain forms that one word of a name can take, given any one of them."""
    declensions = _declensions(code)
    found = set(spellings(name))
    for word in tuple(found):
        for cut in range(max(0, len(word) - 7), len(word) + 1):
            stem, ending = word[:cut], word[cut:]
            if ending in declensions and (cut >= _SHORTEST_STEM or len(ending) > _SHORTEST_STEM):
                found.update([stem + other for other in declensions[ending]])
    return frozenset(found)


def may_recur(names: Sequence[str], plain: str) -> bool:
    """A quick test for a lone text: could it hold these names more often than they are listed?"""
    if len(names) > _FEW_NAMES:
        return True
    lower = plain.lower()
    beginnings = [_beginning(name) for name in names]
    return any(lower.count(begun) > beginnings.count(begun) for begun in beginnings)


@lru_cache(maxsize=2**14)
def _beginning(name: str) -> str:
    return strip_accents(name[: max(3, len(name) // 2 + 1)]).lower()


@cache
def _declensions(code: str) -> dict[str, set[str]]:
    """Each ending, with the endings that can take its place."""
    others: dict[str, set[str]] = defaultdict(set)
    for declension in language(code).declensions:
        endings = {way for ending in declension.split() for way in spellings(ending.lstrip("-"))}
        for ending in endings:
            others[ending] |= endings
    return dict(others)
