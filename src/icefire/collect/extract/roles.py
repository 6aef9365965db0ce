"""What the words in an element's class and id say about it. No word here belongs to one theme."""

import re
from functools import cache, lru_cache
from itertools import islice, repeat
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

COMMENT_WORDS = (
    r"[ck]omm?[ea]nt|\bcmm?t|reactie|athugasemd|umm(ae|æ)l|yorum|hozzasz|leserbrief|коммент"
    r"|g(ue|ae|ä)ste?b[ou]|talkback|disku[sz][ej]|debatt?(en)?$|lesermeinung"
)
# A name such as "postAuthor-link2" is read word by word. These count wherever they stand.
_IN_ANY_WORD = {
    "comment": f".*({COMMENT_WORDS})",
    "post": "post|forum|thread|topic|message|msg|repl[yi]|answer|response|discussion|review|beitrag"
    "|antwort|odgovor|svar",
    "replies": ".*(child|repl[yi])|indent|nested|sub([ck]om|thread|level|$)|antwort|odgovor|svar",
    "author": ".*(auth?[eo]u?r|user$|member|pseudo)|user|nick|poster$|creator|benutzer|byline"
    "|writer|[ck]omm?ent(at)?[eo]r|hofund|forfatter|korisnik",
    "name": "(fn|nafn|navn|ime|nick|pseudo)$"
    "|.*(user|nick|display|author|screen|member|full|poster|profile|ment|post|msg)name",
    "date": "(post|pub)?(date|time|datum|dato|published|created|posted|ago|age$|when|zeit)",
    "quote": "quot(e|ed|ation)$|zitat|citat|spoiler",
    # Facts about the author or about later edits, which hold other names and dates.
    "aside": "sig$|.*signatur|edited|modified|join|registration|rank|usertitle|badge|location",
    "controls": "(actions?|buttons?|btn|toolbar|tools|controls?|options|vot(es?|ing)|likes?|rating"
    "|shar(e|ing)|social|report|flag|reply|respond|permalink|reactions?|links|menu|dropdown|tooltip"
    "|attach.*|sr|screen|visually|invisible|trigger|toggle|expand|ellipsis|more|says|ads?|advert.*"
    "|moderation|footer|meta(data)?|thanks|count(er)?|number)$",
    "title": "(title|titre|titel|subject|headline|heading)$",
    "headline": "(title|titre|titel|headline)$",
    "elsewhere": "recent|(latest|last|newest|popular|related|similar|teasers?|most|neueste|tweet)$",
    "not a person": "(ping|track)back|webmention|deleted$",
}
# These count only at the end of a name, where a word says what the element is.
_IN_LAST_WORD = {
    "body": ".*(content|te[xk]s?te?|txt|body|message|msg|entry|cooked|description|inhalt"
    "|[ck]omm?ent(ar)?)$|(md|post)$",
    "aside": "(last)?edit(by|note|date|reason)?$|.*avatar$",
}
_PATTERNS = {
    is_last: [(role, re.compile(words)) for role, words in vocabulary.items()]
    for is_last, vocabulary in ((False, _IN_ANY_WORD), (True, _IN_LAST_WORD))
}
_TAG_ROLES = {
    "time": {"date"},
    "cite": {"author"},
    "footer": {"controls"},
    **dict.fromkeys(("h1", "h2"), frozenset({"title", "headline"})),
    **dict.fromkeys(("h3", "h4", "h5", "h6"), frozenset({"title"})),
}
# Such a name describes a state of the element, and not what it is.
_STATES = {"has", "no", "not", "is", "with", "can", "tag", "category"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PAIRS = re.compile(r"\b(user|edit) (?=title|by|note|date|reason)| (?=name\b)")
_VARYING = re.compile(r"[-_]?(\d+|(?<![a-z])([oO]dd|[eE]ven|alt|first|last)(?![a-z]))")
_DIGITS = re.compile(r"\d+")
_is_naming = {"class", "id", "itemprop", "data-testid"}.__contains__


@cache
def roles(element: Element) -> frozenset[str]:
    return _roles(element.tag, *map(element.get, filter(_is_naming, element.keys())))


@cache
def shape(element: Element) -> str:
    """What an element has in common with the same part of another comment."""
    return _shape(element.tag, element.get("class") or element.get("itemprop") or element.get("id"))


def forget_page() -> None:
    """The caches would keep its tree in memory."""
    roles.cache_clear()
    shape.cache_clear()


def without_digits(name: str) -> str:
    return _DIGITS.sub("#", name)


@lru_cache(maxsize=20_000)
def _shape(tag: str, names: str | None) -> str:
    steady = (_VARYING.sub("", name) for name in (names or "").split())
    return ".".join([tag, *islice(filter(None, steady), 1)])


@lru_cache(maxsize=20_000)
def _roles(tag: str, *attributes: str) -> frozenset[str]:
    names = " ".join(attributes).split()
    found = set(_TAG_ROLES.get(tag, ())).union(
        *map(_roles_of_name, map(str.rstrip, names, repeat("0123456789")))
    )
    if "-" in tag:
        found |= _roles_of_name(tag)
    # Some forums put the whole of each post in a blockquote.
    if tag == "blockquote" and "body" not in found:
        found.add("quote")
    return frozenset(found)


@lru_cache(maxsize=20_000)
def _roles_of_name(name: str) -> frozenset[str]:
    words = _PAIRS.sub(r"\1", " ".join(_WORD.findall(name)).lower()).split()
    if not words or words[0] in _STATES:
        return frozenset()
    found = _roles_of_word(words[-1], is_last=True).union(*map(_roles_of_word, words))
    if "body" in found:
        return found - {"author", "name", "controls"}
    # On its own or after an initial, "name" is a person's.
    is_name = "name" in found or (words[-1].endswith("name") and len("".join(words)) < 7)
    return found | {"author", "name"} if is_name else found


@lru_cache(maxsize=20_000)
def _roles_of_word(word: str, is_last: bool = False) -> frozenset[str]:
    return frozenset(role for role, pattern in _PATTERNS[is_last] if pattern.match(word))
