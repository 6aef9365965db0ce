"""What icefire knows about each language. The facts are in `languages.toml`."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    code_page: str = "cp1252"  # what Excel on Windows saves as "CSV"
    phone_regions: Sequence[str] = ()
    lemma_dictionary: str = ""  # simplemma's name for the language, where that is not its code
    abbreviations: Sequence[str] = ()  # never end a sentence; in lower case, without the last stop
    final_abbreviations: Sequence[str] = ()  # end one if a capital follows
    after_ordinals: Sequence[str] = ()  # follow "5." within a sentence, even with a capital
    # The rest serves the anonymiser. In a list of words, a final * stands for any ending.
    declensions: Sequence[str] = ()  # in each, the endings that one name can take
    greetings: Sequence[str] = ()  # a name may follow
    sign_offs: Sequence[str] = ()
    at_words: Sequence[str] = ()  # how "@" and "." are spelt out
    dot_words: Sequence[str] = ()
    units: Sequence[str] = ()  # a number before one of these is an amount
    months: Sequence[str] = ()  # as they are written after the number of a day
    id_check: str = ""  # the stdnum module that verifies a national id
    cues: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by kind: words before it
    # By kind: regular expressions without look-around, where {word} is any word, {Word} one with
    # a capital and {house} a house number.
    shapes: Mapping[str, Sequence[str]] = field(default_factory=dict)


@cache
def language(code: str) -> Language:
    """The language with this ISO 639 code. One that is not listed gets the defaults."""
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return Language(code, **listed.get(code, {"name": code}))
