"""What the words in an element's class and id say about it. No word here belongs to one theme."""

import re
from functools import lru_cache
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

_WORDS = {
    "comment": r"[ck]omm?[ea]nt|\bcmm?t|reactie|athugasemd|umm(ae|æ)l|yorum|hozzasz|leserbrief"
    r"|g(ue|ae)ste?b[ou]|talkback",
    "post": r"\b(post|forum|thread|topic|message|msg|repl[yi]|answer|respon[s]e|discussion|review"
    r"|beitrag|antwort|odgovor|svar)",
    "replies": r"child|repl[yi]|indent|thread|nested|\bsub|answers|responses|antwort|odgovor|svar",
    "author": r"aut[h]?[eo]u?r|\buser|\bname\b|nick|poster\b|creator|benutzer|byline|pseudo|member"
    r"|[ck]omm?ent(at)?[eo]r|writer|hofund|forfatter|korisnik|\bfn\b|user\b",
    "name": r"\b(fn|(user|nick|display|author|screen|member|full) ?name|nick|name|pseudo)\b",
    "date": r"\b(post|pub)?(date|time|datum|dato|published|created|posted|ago|age|when|zeit)",
    "body": r"(content|te[xk]s?te?|txt|body|message|msg|entry|cooked|description|inhalt|\bmd"
    r"|[ck]omm?ent(ar)?|\bpost)\b[ #]*$",
    "quote": r"quot|zitat|citat|spoiler",
    # Facts about the author or about later edits, which hold other names and dates.
    "aside": r"\bsig(nature?)?\b|signature\b|\b(last ?)?edit(ed)?( by| note)?[ #]*$"
    r"|\bedited|\bjoin|regist|\brank|user ?title|avatar[ #]*$|\bbadge|\blocation",
    "controls": r"\b(actions?|buttons?|btn|toolbar|tools|controls?|options|vot(es?|ing)|likes?"
    r"|rating|shar(e|ing)|social|report|flag|reply|respond|permalink|reactions?|links|menu|dropdown"
    r"|tooltip|attach\w*|sr only|screen reader|visually|invisible|trigger|toggle|expand|ellipsis"
    r"|more|says|ads?|advert\w*|moderation|footer|meta(data)?|thanks)\b",
    "title": r"\b(title|titre|titel|subject|headline|heading)\b",
    "elsewhere": r"\b(recent|latest|last|newest|popular|related|similar|teasers?|most|neueste"
    r"|testimonials?|tweet|twitter)",
    "sidebar": r"^(\w+ )?(side ?bar|footer)\b",
    "not a person": r"(ping|track)back|webmention|\bdeleted comment|comment deleted",
}
_PATTERNS = {role: re.compile(words) for role, words in _WORDS.items()}
_TAG_ROLES = {
    "time": {"date"},
    "relative-time": {"date"},
    "cite": {"author"},
    "blockquote": {"quote"},
    "aside": {"sidebar"},
    "footer": {"controls"},
    **{f"h{level}": {"title"} for level in range(1, 7)},
}
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[-_:]+")
_DIGITS = re.compile(r"\d+")


def roles(element: Element) -> frozenset[str]:
    get = element.get
    return _roles(element.tag, get("class"), get("id"), get("itemprop") or get("rel"))


def shape(element: Element) -> str:
    """What an element has in common with the same part of another comment."""
    return _shape(element.tag, element.get("class") or element.get("itemprop") or element.get("id"))


def without_digits(name: str) -> str:
    return _DIGITS.sub("#", name)


@lru_cache(maxsize=20_000)
def _shape(tag: str, names: str | None) -> str:
    return ".".join([tag, *without_digits(names or "").split()[:1]])


@lru_cache(maxsize=20_000)
def _roles(tag: str, *attributes: str | None) -> frozenset[str]:
    names = without_digits(" ".join(filter(None, attributes))).split()
    found = set(_TAG_ROLES.get(tag, ())).union(*map(_roles_of_name, names))
    if "body" in found:
        found -= {"quote"} if tag == "blockquote" and not _says_quote(names) else set()
    return frozenset(found)


def _says_quote(names: list[str]) -> bool:
    return any("quote" in _roles_of_name(name) for name in names)


@lru_cache(maxsize=20_000)
def _roles_of_name(name: str) -> frozenset[str]:
    words = _WORD_BREAK.sub(" ", name).lower()
    return frozenset(role for role, pattern in _PATTERNS.items() if pattern.search(words))
