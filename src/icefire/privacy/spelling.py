"""See through the ways of typing a word: accents, invisible characters and case endings."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from icefire import edits
from icefire.languages import language
from icefire.privacy.finds import Find, before_edits
from icefire.records import Edit

WORD = re.compile(r"[^\W_]+")

_ACCENTS = "\u0300-\u036f"
_INVISIBLE = "\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_DECORATIVE = "\uff01-\uff5e\U0001d400-\U0001d7ff"  # full-width and mathematical letters
_UNUSUAL = f"[{_ACCENTS}{_INVISIBLE}{_DECORATIVE}]"
_MARKUP = r"&#?\w{2,8};|</?(?:p|br|div|[biu]|em|strong) ?/?>"  # exports often hold raw HTML
_CLUSTER = re.compile(f"{_MARKUP}|[{_INVISIBLE}]+|.[{_ACCENTS}]+|[{_DECORATIVE}]")
_STROKED = dict(zip("ðÐđĐøØłŁı’‘´‐‑‒–−", "dDdDoOlLi'''-----", strict=True))
# How people write these letters on a keyboard that lacks them.
_DIGRAPHS = {"þ": "th", "æ": "ae", "ø": "oe", "å": "aa", "đ": "dj", "ß": "ss"}
_SHORTEST_STEM = 2
_FEW_NAMES = 20


class Batch:
    """Some texts as a reader sees them (`texts`), and the same without accents (`plain`)."""

    def __init__(self, raw: Sequence[str]) -> None:
        self.texts, self.plain = list(raw), _strip_all(raw)
        self._array = pa.array(self.plain, pa.large_string())
        self._edits: dict[int, list[Edit]] = {}
        for row in self.rows_with(f"{_UNUSUAL}|{_MARKUP}"):
            clusters = _CLUSTER.finditer(raw[row])
            self._edits[row] = [Edit(*match.span(), _as_seen(match[0])) for match in clusters]
            self.texts[row] = edits.apply(raw[row], self._edits[row])
            [self.plain[row]] = _strip_all([self.texts[row]])
        if self._edits:
            self._array = pa.array(self.plain, pa.large_string())

    def rows_with(self, hint: str, among: list[int] | None = None) -> list[int]:
        """The rows that match a regular expression. Arrow's engine is far faster than Python's."""
        if among == []:
            return []
        array = self._array if among is None else self._array.take(among)
        matches = pc.match_substring_regex(array, hint, ignore_case=True)
        rows: list[int] = pc.indices_nonzero(matches).to_pylist()
        return rows if among is None else [among[row] for row in rows]

    def to_raw(self, row: int, finds: list[Find]) -> list[Find]:
        """Finds in `texts` or `plain`, at their places in the text as it was given."""
        return before_edits(finds, self._edits[row]) if row in self._edits else finds


def _as_seen(cluster: str) -> str:
    return "\n" if cluster[0] + cluster[-1] == "<>" else _compose(html.unescape(cluster))


def _compose(cluster: str) -> str:
    return re.sub(_UNUSUAL, "", unicodedata.normalize("NFKC", cluster))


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


def _strip_all(texts: Sequence[str]) -> list[str]:
    """Take off the accents, letter for letter, so that offsets stay true."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    joined = _PLAIN_CODES.take(codes).tobytes().decode("utf-32-le")
    ends = np.cumsum([len(text) for text in texts]).tolist()
    return [joined[end - len(text) : end] for text, end in zip(texts, ends, strict=True)]


def strip_accents(text: str) -> str:
    return text if text.isascii() else "".join(map(_plain_letter, _compose(text)))


@cache
def _plain_letter(letter: str) -> str:
    return chr(_PLAIN_CODES[ord(letter)])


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
    beginnings = [strip_accents(name[: max(3, len(name) // 2 + 1)]).lower() for name in names]
    return any(lower.count(begun) > beginnings.count(begun) for begun in beginnings)


@cache
def _declensions(code: str) -> dict[str, set[str]]:
    """Each ending, with the endings that can take its place."""
    others: dict[str, set[str]] = defaultdict(set)
    for declension in language(code).declensions:
        endings = {way for ending in declension.split() for way in spellings(ending.lstrip("-"))}
        for ending in endings:
            others[ending] |= endings
    return dict(others)
