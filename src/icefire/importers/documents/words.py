"""Put a tagged sentence's words back together."""

from collections.abc import Iterable
from typing import NamedTuple

from icefire.records import Token

HUGS_LEFT = frozenset(".,;:!?)]}%“”…")
HUGS_RIGHT = frozenset("([{„")


class Word(NamedTuple):
    form: str
    lemma: str | None = None
    space_after: bool | None = None  # None where the corpus does not record it


def spell_out(words: Iterable[Word]) -> tuple[str, tuple[Token, ...]]:
    """A sentence's text, and where its words are in it."""
    pieces, tokens = [], []
    end, before = 0, Word("", space_after=False)
    for word in words:
        spaced = before.space_after
        if spaced is None:
            spaced = before.form not in HUGS_RIGHT and not HUGS_LEFT.issuperset(word.form)
        pieces.append(" " + word.form if spaced else word.form)
        end += len(pieces[-1])
        tokens.append(Token(end - len(word.form), end, word.lemma))
        before = word
    return "".join(pieces), tuple(tokens)
