"""Choose a small, varied sample to correct (Friðriksdóttir and Einarsson, section 2.2)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from icefire.records import Span
from icefire.words import TOKEN, plain


class Candidate(NamedTuple):
    item: str
    text: str
    spans: Sequence[Span]
    is_corrected: bool


def draw_gold(candidates: Sequence[Candidate], examples: int, distance: int) -> set[str]:
    """All the corrected items, and others in the order given while their categories have room.

    Multi-word examples are rare, so they choose their first words before single words do.
    """
    drawn = {candidate.item for candidate in candidates if candidate.is_corrected}
    counts: Counter[tuple[str | None, bool]] = Counter()
    first_words: dict[str | None, set[str]] = defaultdict(set)
    for candidate in candidates:
        for kind, word, is_phrase in _examples(candidate) if candidate.is_corrected else ():
            counts[kind, is_phrase] += word not in first_words[kind]
            first_words[kind].add(word)
    for wants_phrase in (True, False):
        for candidate in candidates:
            for kind, word, is_phrase in _examples(candidate):
                has_room = is_phrase == wants_phrase and counts[kind, is_phrase] < examples
                edits = (Levenshtein.distance(word, other) for other in first_words[kind])
                if (
                    has_room
                    and candidate.item not in drawn
                    and min(edits, default=distance) >= distance
                ):
                    drawn.add(candidate.item)
                    counts[kind, is_phrase] += 1
                    first_words[kind].add(word)
    return drawn


def _examples(candidate: Candidate) -> Iterator[tuple[str | None, str, bool]]:
    for start, end, kind in candidate.spans:
        if words := TOKEN.findall(candidate.text[start:end]):
            yield kind, plain(words[0]), len(words) > 1
