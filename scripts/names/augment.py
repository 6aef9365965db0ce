"""Make labelled news sentences and made-up templates look like comments, afresh for each epoch."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
from corpora import Sentence, Stretch
from keyboards import unaccented
from lexicons import FAMILY, GIVEN, INFLECTED, PLACE, SURELY_PERSON, SURELY_THING, WORLD, Table

from icefire.privacy.names.lexicon import Fact

TEMPLATES = Path(__file__).parent / "comments"
RENAME = 0.5
VARY, COIN = 0.3, 0.15  # of the stretches without a name, then of their words
WORD = re.compile(r"[^\W\d_]{3,}")
INNER_WORD = re.compile(r"(?<=[\w,] )[^\W\d_]{5,}")


class Commenter:
    """Writes comments in one language.

    A template that ends in … opens a comment, and one that starts with … closes it.
    {a|b} is a choice. The slots for people are NAME, FULL, FORM (inflected), USER and ALIEN
    (foreign); the others are PLACE, THING, NAMESAKE (a name that means no person), ODD and WORDS.
    """

    def __init__(self, language: str, table: Table, random: Random) -> None:
        lines = (TEMPLATES / f"{language}.txt").read_text("utf-8").splitlines()
        self.openings = [line[:-1] for line in lines if line.endswith("…")]
        self.closings = [line[1:] for line in lines if line.startswith("…")]
        self.remarks = [line for line in lines if "…" not in line]
        self.random = random
        self.pools = _pools(table)
        self.rhymes = defaultdict(list)
        for name in self.pools["given"] + self.pools["family"] + self.pools["inflected"]:
            self.rhymes[name[-2:]].append(name)

    def write(self, sentences: list[Sentence], made_up: int) -> list[Sentence]:
        """Comments that use each sentence once, and `made_up` remarks besides."""
        pool = [self._rename(sentence) for sentence in sentences]
        pool += [self._fill(self.remarks) for _ in range(made_up)]
        self.random.shuffle(pool)
        comments = []
        while pool:
            comment = self._fill(self.openings) if self._chance(0.15) else []
            comment += pool.pop()
            while pool and self._chance(0.35):
                comment += [Stretch(self.random.choice("    \n")), *pool.pop()]
            if self._chance(0.1):
                comment += [Stretch(self.random.choice(" \n")), *self._fill(self.closings)]
            comments.append(self._retype(comment))
        return comments

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _pick(self, *pools: str) -> str:
        return self.random.choice(self.pools[self.random.choice(pools)])

    def _rename(self, sentence: Sentence) -> Sentence:
        """Swap names for others, mostly with the same ending and so the same case.

        Other words are swapped too, or every unfamiliar word would seem to be a person.
        """

        def swap(word: re.Match[str]) -> str:
            rhymes = self.rhymes.get(word[0][-2:])
            return (
                self.random.choice(rhymes) if rhymes and self._chance(0.6) else self._pick("world")
            )

        def vary(word: re.Match[str]) -> str:
            return self._odd_word() if word[0].islower() and self._chance(COIN) else word[0]

        renamed = []
        for text, label in sentence:
            if label == "PERSON" and self._chance(RENAME):
                text = WORD.sub(swap, text)
            elif not label and self._chance(VARY):
                text = INNER_WORD.sub(vary, text)
            renamed.append(Stretch(text, label))
        return renamed

    def _fill(self, templates: list[str]) -> Sentence:
        pick = self.random.choice
        text = re.sub(r"{(.*?)}", lambda choice: pick(choice[1].split("|")), pick(templates))
        text = re.sub("PLACE|THING|NAMESAKE", lambda slot: self._pick(slot[0].lower()), text)
        text = re.sub("WORDS", lambda _: self._babble(), text)
        text = re.sub("ODD", lambda _: self._odd_word(), text)
        parts = re.split("(NAME|FULL|FORM|USER|ALIEN)", text[:1].upper() + text[1:])
        return [
            Stretch(self._name(part), "PERSON") if index % 2 else Stretch(part)
            for index, part in enumerate(parts)
        ]

    def _babble(self) -> str:
        """Random words, which teach what is no name where there is little real text."""
        words = [self._pick("word", "word", "rare") for _ in range(self.random.randint(2, 7))]
        typed = (self._misspell(w) if len(w) > 4 and self._chance(0.15) else w for w in words)
        return " ".join(typed).lower()

    def _odd_word(self) -> str:
        """What few dictionaries hold, like slang, insults, compounds and drawn-out words."""
        first, second = self._pick("word", "rare"), self._pick("word", "rare")
        at = self.random.randrange(len(first))
        drawn_out = first[:at] + first[at] * self.random.randint(2, 4) + first[at:]
        blend = first[: len(first) // 2 + 1] + second[len(second) // 2 :]
        return self.random.choice([self._pick("rare"), first + second, blend, drawn_out]).lower()

    def _name(self, slot: str) -> str:
        pick = self.random.choice
        first, last = (self._pick(*[own] * 7, "world") for own in ("given", "family"))
        if slot == "FORM":
            return pick(["", "", "", f"{first} "]) + self._pick("inflected")
        if slot == "ALIEN":
            name = self._pick("world")
            return pick([name, self._misspell(name), f"{self._pick('world')} {name}"])
        if slot == "USER":
            number, nickname = self.random.randrange(100), self._misspell(first)
            alias = self._pick("word", "rare") + pick([self._pick("word"), last[0], last])
            return pick([first + last, first + last[0], f"{first}{number}", nickname, alias])
        middle = self._pick("given")
        full = [f"{first} {last}"] * 5 + [f"{first} {middle} {last}"]
        full.append(pick([f"{first} {middle[0]}. {last}", f"{first[0]}. {last}"]))
        if slot == "FULL":
            return pick(full)
        return pick(
            [first] * 14 + [last] * 3 + full + [f"{first} {last[0]}", self._misspell(first)]
        )

    def _misspell(self, word: str) -> str:
        at = self.random.randrange(1, len(word))
        letter = self.random.choice(["", word[at] * 2, self.random.choice("aeiouhjnrst")])
        return word[:at] + letter + word[at + 1 :]

    def _retype(self, comment: Sentence) -> Sentence:
        """Type as commenters do: with slips, without punctuation, accents or proper capitals."""
        habits: list[Callable[[str], str]] = []
        if self._chance(0.25):
            habits.append(lambda text: WORD.sub(self._slip, text))
        if self._chance(0.12):
            habits.append(lambda text: re.sub(r'[,.:"]', "", text))
        if self._chance(0.15):
            keyboard = self.random.randrange(3)
            habits.append(lambda text: unaccented(text)[keyboard])
        habits += self.random.choices([str, str.lower, str.upper, str.title], [60, 32, 6, 2])
        careless = self._chance(0.1)
        retyped = []
        for text, label in comment:
            for habit in habits:
                text = habit(text)
            retyped.append(Stretch(text.lower() if label and careless else text, label))
        return retyped

    def _slip(self, word: re.Match[str]) -> str:
        if self._chance(0.02):
            return self.random.choice([word[0].title(), word[0].upper()])
        return self._misspell(word[0]) if self._chance(0.15) else word[0]


def _pools(table: Table) -> dict[str, list[str]]:
    """Words for each slot. Frequent ones are repeated, so that they are drawn more often."""
    words, facts = table
    fact = {name: facts[:, name].astype(int) for name in Fact}
    lists, common, famous = fact[Fact.LISTS], fact[Fact.COMMON] > 0, fact[Fact.FAMOUS]
    frequency, attested = fact[Fact.FREQUENCY], fact[Fact.CASING] > 0
    long = np.array([len(word) > 2 for word in words])
    doubtful = common | (fact[Fact.CASING] >= 4) & (fact[Fact.CAPITALS] <= 3)
    named = lists & (GIVEN | FAMILY | INFLECTED) > 0
    popularity = long * np.where(doubtful, 0, 1 + 2 * attested + 3 * np.minimum(frequency, 5))
    repeats = {
        "given": (lists & GIVEN > 0)
        * (popularity + (long & doubtful) * np.where(frequency > 2, 6, 1)),
        "family": (lists & FAMILY > 0) * (popularity + (long & doubtful)),
        "inflected": (lists & INFLECTED > 0) * popularity,
        "world": (popularity > 0) * ((lists & WORLD > 0) + 6 * (famous == SURELY_PERSON)),
        "namesake": (lists & (GIVEN | FAMILY) > 0) * popularity,
        "place": (lists == PLACE) * popularity,
        "thing": (famous == SURELY_THING) & (lists & ~PLACE == 0),
        "word": common * 2**frequency // 2,
        "rare": ~named & np.isin(fact[Fact.CASING], [1, 3, 4, 5, 7]) & (fact[Fact.PERSON] < 12),
    }
    titles = np.array([word.title() for word in words], object)
    return {slot: titles.repeat(times).tolist() for slot, times in repeats.items()}
