"""How accented letters are typed on keyboards that lack them."""

import re
import unicodedata

_SHORT = {"ð": "d", "þ": "th", "æ": "ae", "ø": "o", "đ": "d"}
_LONG = _SHORT | {"ø": "oe", "đ": "dj", "å": "aa"}
_KEYBOARDS = [
    str.maketrans(letters | {old.upper(): new.title() for old, new in letters.items()})
    for letters in ({}, _SHORT, _LONG)
]


def unaccented(text: str) -> list[str]:
    """The text without its accents, then in English letters by two common habits."""
    typed = (unicodedata.normalize("NFD", text.translate(keyboard)) for keyboard in _KEYBOARDS)
    return [re.sub("[\u0300-\u036f]", "", spelling) for spelling in typed]
