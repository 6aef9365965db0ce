"""Mark the expressions of a word list in a text."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, count
from typing import NamedTuple

from icefire.errors import IcefireError
from icefire.records import Span, Token
from icefire.words import TOKEN, has_lemmatiser, is_inflected, lemma, plain, tokenise

Words = tuple[str, ...]


class Match(NamedTuple):
    """The ends count tokens in `Lexicon.match`, and characters in `Lexicon.locate`."""

    start: int
    end: int
    expression: str


class Lexicon:
    """Expressions and their categories. Letter case makes no difference.

    With a `language`, an expression also matches its inflected forms. The longest match wins an
    overlap; then the category that comes first in `entries`; then the match further left.
    """

    def __init__(self, entries: Mapping[str, str | None], language: str | None = None) -> None:
        if language and not has_lemmatiser(language):
            raise IcefireError(
                f'There is no lemmatiser for the language "{language}". Match words as written.'
            )
        self.entries = dict(entries)
        self.language = language
        self._ranks = {kind: rank for rank, kind in enumerate(dict.fromkeys(entries.values()))}
        self._by_lemma, self._by_form = _Index(), _Index()
        for expression in entries:
            self._add(expression)

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, text: str) -> list[Span]:
        """The spans in a text, in order, each with its category as `kind`."""
        return self.spans(self.locate(text, tokenise(text)))

    def spans(self, matches: Iterable[Match]) -> list[Span]:
        return [Span(start, end, self.entries[expression]) for start, end, expression in matches]

    def locate(self, text: str, tokens: Sequence[Token]) -> list[Match]:
        """The matches among some of a text's tokens. Lemmas that the tokens bring are trusted."""
        forms = [plain(text[start:end]) for start, end, _ in tokens]
        lemmas = []
        if code := self.language:
            lemmas = [
                plain(token.lemma) if token.lemma else lemma(form, code)
                for token, form in zip(tokens, forms, strict=True)
            ]
        return [
            Match(tokens[start].start, tokens[end - 1].end, expression)
            for start, end, expression in self.match(lemmas, forms)
        ]

    def match(self, lemmas: Sequence[str], forms: Sequence[str] = ()) -> list[Match]:
        """The matches in one sentence, given as lower-case lemmas, forms or both."""
        found = self._by_lemma.search(lemmas)
        if forms:
            found += self._by_form.search(forms)
        if len(found) < 2:
            return found
        taken: set[int] = set()
        kept = []
        for match in sorted(found, key=self._precedence):
            if taken.isdisjoint(covered := range(match.start, match.end)):
                taken.update(covered)
                kept.append(match)
        return sorted(kept)

    def _precedence(self, match: Match) -> tuple[int, int, int]:
        return match.start - match.end, self._ranks[self.entries[match.expression]], match.start

    def _add(self, expression: str) -> None:
        written, code = plain(expression), self.language
        # A tagged corpus keeps a hyphenated word whole, where `tokenise` cuts it in three.
        for words in (tuple(TOKEN.findall(written)), tuple(written.split())):
            # A lone dictionary form must not match the same letters as a form of another word.
            if not code or len(words) > 1 or is_inflected(written, code):
                self._by_form.add(words, expression)
            if code:
                self._by_lemma.add(words, expression)
            if code and len(words) > 1:
                self._by_lemma.add(tuple(lemma(word, code) for word in words), expression)


class _Index:
    def __init__(self) -> None:
        self.expressions: dict[Words, str] = {}
        self.lengths: dict[str, set[int]] = {}  # of the expressions that start with a word

    def add(self, words: Words, expression: str) -> None:
        if words:
            self.expressions.setdefault(words, expression)
            self.lengths.setdefault(words[0], set()).add(len(words))

    def search(self, words: Sequence[str]) -> list[Match]:
        found = []
        # Most words start no expression, and this passes over them without a step in Python.
        for start in compress(count(), map(self.lengths.__contains__, words)):
            for length in self.lengths[words[start]]:
                expression = self.expressions.get(tuple(words[start : start + length]))
                if expression and start + length <= len(words):
                    found.append(Match(start, start + length, expression))
        return found
