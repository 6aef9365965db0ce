"""Correct where a model's guesses begin and end, by how the writer uses capitals."""

import re
from collections.abc import Collection, Iterator

from icefire.privacy.batch import Batch
from icefire.privacy.finds import Find, Found
from icefire.privacy.models import NameModel
from icefire.privacy.spelling import WORD

_NEXT_WORD = re.compile(r" ([^\W\d_]{2,30})\b")
_SURE = 0.6  # a lone ordinary word in lower case needs this, in a text that has capitals


def correct_edges(names: Found, batch: Batch, model: NameModel) -> None:
    """Give ordinary words back ("Helgu villa"), and take in the rest of a name ("Páll Sig")."""
    doubtful = {row: list(_doubtful_words(finds, batch.texts[row])) for row, finds in names.items()}
    common = model.common(word for words in doubtful.values() for word in words)
    for row, finds in names.items():
        text = batch.texts[row]
        if doubtful[row]:
            finds = [better for find in finds for better in _corrected(find, text, common)]
        names[row] = [find for find in finds if find.end - find.start > 1]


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
    if has_capital or (len(words) == 1 and find.certainty < _SURE):
        words = [word for word in words if not (word[0].islower() and word[0] in common)]
    if words:
        end = words[-1].end()
        following = _capitalised_after(end, text) if has_capital and end == find.end else ""
        if following and following not in common:
            end += 1 + len(following)
        yield find._replace(start=words[0].start(), end=end)
