"""Look for a long list of names or phrases at once, in time that its length does not affect."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from icefire.spelling import WORD, Wording, forms, spellings

Words = tuple[str, ...]

MAX_WORDS = 24  # a longer name is known by its beginning
_GAP = re.compile(r"[\W_]{1,3}")


class Mention(NamedTuple):
    start: int
    end: int
    words: Words  # as listed


@lru_cache(maxsize=2**14)
def words_of(phrase: str) -> Words:
    visible = (sign for sign in phrase if unicodedata.category(sign) != "Cf")
    composed = phrase if phrase.isascii() else unicodedata.normalize("NFKC", "".join(visible))
    return tuple(WORD.findall(composed.replace("İ", "I").lower())[:MAX_WORDS])


class Phrases:
    """With a language, each word also matches in its inflected forms."""

    def __init__(self, phrases: Iterable[Words], language: str | None = None) -> None:
        self._whole = set(phrases) - {()}
        self._begun = {words[:size] for words in self._whole for size in range(1, len(words))}
        self._listed: dict[str, list[str]] = defaultdict(list)
        for word in sorted({word for words in self._whole for word in words}):
            for form in forms(word, language) if language and len(word) > 2 else spellings(word):
                self._listed[form].append(word)
        self._forms = frozenset(self._listed) - {""}

    def __bool__(self) -> bool:
        return bool(self._whole)

    def find(self, plain: str) -> list[Mention]:
        """Every mention in a text without accents, also those that overlap."""
        return self.find_in(Wording(plain)) if self else []

    def find_in(self, wording: Wording) -> list[Mention]:
        found: list[Mention] = []
        begun: list[Mention] = []
        for start, end, form in wording.find(self._forms):
            if begun and not _GAP.fullmatch(wording.text, begun[0].end, start):
                begun = []
            longer = [
                Mention(earlier.start, end, (*earlier.words, word))
                for earlier in (*begun, Mention(start, start, ()))
                for word in self._listed[form]
            ]
            found += [mention for mention in longer if mention.words in self._whole]
            begun = [mention for mention in longer if mention.words in self._begun]
        return found
