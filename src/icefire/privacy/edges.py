"""Correct where a model's guesses begin and end, by how the writer uses capitals."""

import re
from collections.abc import Collection, Iterator
from string import digits

from icefire.privacy.batch import Batch
from icefire.privacy.finds import Find, Found
from icefire.privacy.models import NameModel
from icefire.spelling import WORD

_NEXT_WORD = re.compile(r" ([^\W\d_]{2,30})\b")
_INITIALS = re.compile(r"(?<![\w.])(?:[^\W\d_]\. ?){1,4}$")
_ENDING = re.compile(r"[-'’]\w+")
_CLAUSE_END = re.compile(r"[.,:;!?\n]|$")
# What a guess in lower case needs, in a text that has capitals.
_LIKELY = 0.2
_SURE = 0.6  # if it is a lone ordinary word


def correct_edges(names: Found, batch: Batch, model: NameModel, endings: Collection[str]) -> None:
    """Give ordinary words back ("Helgu villa"), and take in the rest of a name ("Páll Sig")."""
    doubtful = {row: list(_doubtful_words(finds, batch.texts[row])) for row, finds in names.items()}
    common = model.common(word for words in doubtful.values() for word in words)
    for row, finds in names.items():
        text = batch.texts[row]
        if doubtful[row]:
            finds = [better for find in finds for better in _corrected(find, text, common)]
        names[row] = [
            _widened(find, text, endings)
            for find in finds
            if text[find.start + 1 : find.end].strip(digits)  # neither "B" nor "B12"
        ]


def _widened(find: Find, text: str, endings: Collection[str]) -> Find:
    """With its initials ("R.E. Glenn") and an ending that a sign holds on ("Moyes-it")."""
    start, end, kind, certainty = find
    if "." in text[max(0, start - 2) : start]:
        initials = _INITIALS.search(text, max(0, start - 12), start)
        start = initials.start() if initials and initials[0].isupper() else start
    if (ending := _ENDING.match(text, end)) and ending[0].lower() in endings:
        end = ending.end()
    return Find(start, end, kind, certainty)


def _doubtful_words(finds: list[Find], text: str) -> Iterator[str]:
    if text.islower():
        return
    for start, end, _, _ in finds:
        if not text[start:end].istitle():
            yield from filter(str.islower, WORD.findall(text, start, end))
        if following := _capitalised_after(end, text):
            yield following


def _capitalised_after(end: int, text: str) -> str:
    match = _NEXT_WORD.match(text, end)
    return match[1] if match and match[1].istitle() else ""


def _corrected(find: Find, text: str, common: Collection[str]) -> Iterator[Find]:
    words = list(WORD.finditer(text, find.start, find.end))
    has_capital = not text[find.start : find.end].islower()
    if not has_capital and find.certainty < _LIKELY and not text.islower():
        return
    if has_capital or (len(words) == 1 and find.certainty < _SURE):
        words = [word for word in words if not (word[0].islower() and word[0] in common)]
    if words:
        end = words[-1].end()
        following = _capitalised_after(end, text) if has_capital and end == find.end else ""
        further = end + 1 + len(following)
        if following and (following not in common or _CLAUSE_END.match(text, further)):
            end = further
        yield find._replace(start=words[0].start(), end=end)
