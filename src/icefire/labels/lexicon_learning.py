"""Learn a lexicon from marked spans and weigh other lists against it (Palomino et al., 2021)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from icefire.labels.lexicon import Lexicon
from icefire.labels.lexicon_lists import merge
from icefire.labels.span_scores import mean_span_f1
from icefire.records import Span
from icefire.words import lemma, plain, tokenise

Example = tuple[str, Sequence[Span]]


class Effect(NamedTuple):
    """A row of the paper's Table 1."""

    name: str
    f1: float
    expressions: int
    kept: bool


def learn(
    examples: Iterable[Example],
    language: str | None = None,
    min_count: int = 3,
    share: float = 0.5,
) -> Lexicon:
    """The words seen `min_count` times, and inside a span in at least `share` of those.

    A word's category is the commonest among its spans. With a `language`, the words are lemmas.
    """
    seen: Counter[str] = Counter()
    marked: dict[str, Counter[str | None]] = defaultdict(Counter)
    for text, spans in examples:
        kinds = {offset: kind for start, end, kind in spans for offset in range(start, end)}
        for start, end, _ in tokenise(text):
            if text[start].isalnum():  # neither punctuation nor a placeholder
                word = plain(text[start:end])
                word = lemma(word, language) if language else word
                seen[word] += 1
                if start in kinds and end - 1 in kinds:
                    marked[word][kinds[start]] += 1
    entries = {
        word: _commonest(votes)
        for word, votes in sorted(marked.items())
        if seen[word] >= min_count and votes.total() / seen[word] >= share
    }
    return Lexicon(entries, language)


def _commonest(votes: Counter[str | None]) -> str | None:
    return min(filter(None, votes), key=lambda kind: (-votes[kind], kind), default=None)


def score(lexicon: Lexicon, examples: Sequence[Example]) -> float:
    found = (lexicon.find(text) for text, _ in examples)
    return mean_span_f1(found, (spans for _, spans in examples))


def weigh(
    learned: Lexicon, lists: Mapping[str, Mapping[str, str | None]], validation: Sequence[Example]
) -> tuple[Lexicon, list[Effect]]:
    """Try each list together with the learned one, and merge in those that do not lower its F1."""

    def with_lists(*names: str) -> Lexicon:
        parts = (learned.entries, *(lists[name] for name in names))
        return Lexicon(merge(part.items() for part in parts), learned.language)

    alone = score(learned, validation)
    effects = []
    for name in lists:
        both = with_lists(name)
        f1 = score(both, validation)
        effects.append(Effect(f"learned + {name}", f1, len(both), f1 >= alone))
    merged = with_lists(*(name for name, effect in zip(lists, effects, strict=True) if effect.kept))
    last = [Effect("merged", score(merged, validation), len(merged), True)] if lists else []
    return merged, [Effect("learned", alone, len(learned), True), *effects, *last]
