"""What BÍN, the database of Icelandic inflection, says about words."""

from collections.abc import Iterable

from islenska import Bin

BIN = Bin(only_bin=True)
# Given names, nicknames, last names, foreign people and places.
_NAME_KINDS = [
    {"ism"},
    {"gæl"},
    {"föð", "móð", "ætt"},
    {"erm", "hetja"},
    {"örn", "bær", "göt", "lönd", "erl", "svaedi"},
]
_NOUNS = {"kk", "kvk", "hk"}


def _readings(word: str) -> list[tuple[int, str, set[str], str]]:
    """The lemma's number, word class, domains and inflection of each reading of this spelling."""
    entries = (entry for entry in BIN.lookup(word)[1] if entry.bmynd == word)
    return [(e.bin_id, e.ofl, set(e.hluti.split(",")), e.mark) for e in entries]


def other_forms(words: Iterable[str]) -> set[str]:
    """Every form of the lemmas that these spellings belong to."""
    numbers = {number for word in words for number, _, _, _ in _readings(word)}
    return {form.bmynd for number in numbers for form in BIN.lookup_id(number)}


def name_code(word: str) -> int:
    """One bit for each kind of proper noun that the word can be, and two for its case."""
    bits = set()
    for _, _, domains, mark in _readings(word.title()):
        bits.add(next((bit for bit, kind in enumerate(_NAME_KINDS) if domains & kind), 5))
        bits.add(6 if mark.startswith("NF") else 7)
    return sum(1 << bit for bit in bits)


def word_code(word: str) -> int:
    """One bit for each word class that the ordinary word can have, and two for its case."""
    bits = set()
    for _, word_class, _, mark in _readings(word):
        if word_class in _NOUNS:
            bits |= {0 if mark.endswith("gr") else 1, 6 if mark.startswith("NF") else 7}
        else:
            bits.add({"so": 2, "lo": 3, "fs": 4}.get(word_class, 5))
    return sum(1 << bit for bit in bits)
