"""Describe tokens to the network as rows of its embedding tables. Training uses this too."""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from icefire.privacy.names.lexicon import Fact, Lexicon
from icefire.privacy.names.tokens import Integers, Kind, Tokens

FACT_ROWS = 256 * 26
SPELLING_ROWS = 2**15
SHAPES = 8 * 2 * 4

# An inflected name that no list holds often has a stem that one does.
_STEM_FACTS = [Fact.CASING, Fact.LISTS, Fact.PERSON, Fact.ENGLISH_PERSON, Fact.FAMOUS]
# An unknown word is often a compound, or two words run together.
_FRONT_FACTS, _BACK_FACTS = [Fact.CASING, Fact.LISTS], [Fact.CASING, Fact.LISTS, Fact.FREQUENCY]
_BACK_SIZES = np.arange(8, 3, -1)


class Features(NamedTuple):
    facts: Integers  # a column per distinct word
    spelling: Integers  # a column per distinct word
    word: Integers  # each token's column
    shape: Integers  # each token's letter case and spacing


def describe(tokens: Tokens, lexicon: Lexicon, language: str) -> Features:
    keys, word = np.unique(tokens.fingerprint(tokens.start, tokens.end), return_inverse=True)
    example = np.empty(len(keys), np.intp)
    example[word] = np.arange(len(word))
    start, end = tokens.start[example], tokens.end[example]
    facts, spelling = _facts(tokens, start, end, lexicon), _spelling(tokens, start, end, language)
    return Features(facts, spelling, word, _shapes(tokens))


def _facts(tokens: Tokens, start: Integers, end: Integers, lexicon: Lexicon) -> Integers:
    own = lexicon.look_up(tokens.hash(start, end))
    stem = np.zeros_like(own)
    for ending in (1, 2, 3):
        wanted = np.flatnonzero((end - start >= ending + 3) & (stem[:, Fact.PERSON] == 0))
        stem[wanted] = lexicon.look_up(tokens.hash(start[wanted], end[wanted] - ending))
    halves = np.zeros((len(_BACK_FACTS + _FRONT_FACTS), len(own)), np.uint8)
    unknown = np.flatnonzero((own[:, Fact.CAPITALS] + own[:, Fact.CASING] == 0) & (end - start > 6))
    halves[:, unknown] = _halves(tokens, start[unknown], end[unknown], lexicon)
    length, repeats = np.minimum(end - start, 12), np.minimum(tokens.repeats(start, end), 5)
    codes = np.vstack([own.T, stem.T[_STEM_FACTS], length, halves, repeats])
    rows: Integers = codes + 256 * np.arange(len(codes))[:, None]
    return rows


def _halves(tokens: Tokens, start: Integers, end: Integers, lexicon: Lexicon) -> Integers:
    """The facts of the longest known word that ends each word, and of what comes before that."""
    cuts = np.maximum(end - _BACK_SIZES[:, None], start + 3)
    backs = lexicon.look_up(tokens.hash(cuts, end).ravel()).reshape(*cuts.shape, len(Fact))
    longest = (backs[..., Fact.CASING] > 0).argmax(0), np.arange(len(start))
    back, front = backs[longest].T, lexicon.look_up(tokens.hash(start, cuts[longest])).T
    facts: Integers = np.vstack([back[_BACK_FACTS], front[_FRONT_FACTS]]) * (back[Fact.CASING] > 0)
    return facts


def _spelling(tokens: Tokens, start: Integers, end: Integers, language: str) -> Integers:
    """The language, then the word and its endings in that language, then affixes in any."""
    suffixes = [tokens.hash(np.maximum(start, end - size), end) for size in (2, 3, 4, 1)]
    prefixes = [~tokens.hash(start, np.minimum(end, start + size)) for size in (3, 5)]
    local = [tokens.hash(start, start), tokens.hash(start, end), *suffixes[:2]]
    hashes = np.vstack([np.array(local) ^ crc32(language.encode()), *suffixes[2:], *prefixes])
    return hashes.astype(np.intp) % SPELLING_ROWS


def _shapes(tokens: Tokens) -> Integers:
    """A capital means little in a text that has none, or many, so the text's habit is included."""
    length, capitals, upper = tokens.end - tokens.start, tokens.capitals, tokens.kind == Kind.UPPER
    shouted = (capitals == length) & (length > 1)
    mixed = capitals > upper
    case = np.select([shouted, mixed, upper & (length == 1)], [5, 6, 7], tokens.kind.astype(int))
    glued = tokens.start == np.roll(tokens.end, 1)

    words, begun, loud = (
        np.bincount(tokens.text, which) for which in (tokens.kind <= Kind.UPPER, upper, shouted)
    )
    habit = np.select([begun == 0, loud > words / 2, begun > words / 2], [0, 1, 2], 3)
    shapes: Integers = (case * 2 + glued) * 4 + habit[tokens.text]
    return shapes
