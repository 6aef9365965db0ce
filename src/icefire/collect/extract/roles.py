"""What the words in an element's class and id say about it. No word here belongs to one theme."""

import re
from functools import lru_cache
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

COMMENT_WORDS = (
    r"[ck]omm?[ea]nt|\bcmm?t|reactie|athugasemd|umm(ae|æ)l|yorum|hozzasz|leserbrief|коммент"
    r"|g(ue|ae|ä)ste?b[ou]|talkback"
)
# Each is searched for in one name at a time, written as lower-case words with "#" for a number.
_WORDS = {
    "comment": COMMENT_WORDS,
    "post": r"\b(post|forum|thread|topic|message|msg|repl[yi]|answer|response|discussion|review"
    r"|beitrag|antwort|odgovor|svar)",
    "replies": r"child|repl[yi]|indent|nested|\bsub ?([ck]om|thread|level)|antwort|odgovor|svar"
    r"|thread$",
    "author": r"auth?[eo]u?r|\buser|user\b|nick|poster\b|creator|benutzer|byline|pseudo|member"
    r"|[ck]omm?ent(at)?[eo]r|writer|hofund|forfatter|korisnik",
    "name": r"^(fn|n[ai]me?|nafn|navn|ime)$|\bnick|pseudo"
    r"|(user|display|author|screen|member|full|poster|profile|ment|post|msg|\b\w\w?) ?name",
    "date": r"\b(post|pub)?(date|time|datum|dato|published|created|posted|ago|age|when|zeit)",
    "body": r"(content|te[xk]s?te?|txt|body|message|msg|entry|cooked|description|inhalt|\bmd"
    r"|[ck]omm?ent(ar)?|\bpost)[ #]*$",
    "quote": r"\bquot(e|ed|ation)\b|zitat|citat|spoiler",
    # Facts about the author or about later edits, which hold other names and dates.
    "aside": r"\bsig(nature?)?\b|signature\b|\b(last ?)?edit(ed)?( by| note| date| reason)?[ #]*$"
    r"|\bedited|\bmodified|\bjoin|registration|\brank|user ?title|avatar[ #]*$|\bbadge|\blocation",
    "controls": r"\b(actions?|buttons?|btn|toolbar|tools|controls?|options|vot(es?|ing)|likes?"
    r"|rating|shar(e|ing)|social|report|flag|reply|respond|permalink|reactions?|links|menu|dropdown"
    r"|tooltip|attach\w*|sr only|screen reader|visually|invisible|trigger|toggle|ellipsis|more|says"
    r"|ads?|advert\w*|moderation|footer|meta(data)?|thanks|count(er)?|number)\b",
    "title": r"\b(title|titre|titel|subject|headline|heading)\b",
    "elsewhere": r"\b(recent|latest|last|newest|popular|related|similar|teasers?|most|neueste"
    r"|testimonials?|tweet|twitter)\b|recentcomment",
    "not a person": r"(ping|track)back|webmention|^deleted comment|^comment deleted",
}
_PATTERNS = {role: re.compile(words) for role, words in _WORDS.items()}
_TAG_ROLES = {
    "time": {"date"},
    "cite": {"author"},
    "footer": {"controls"},
    **{f"h{level}": {"title"} for level in range(1, 7)},
}
_STATE = re.compile(r"(has|no|not|is|with|can|tag|category) |text (muted|small|sm|xs)")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[-_:]+")
_DIGITS = re.compile(r"\d+")


def roles(element: Element) -> frozenset[str]:
    get = element.get
    meaning = get("itemprop") or get("rel") or get("data-testid")
    return _roles(element.tag, get("class"), get("id"), meaning)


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
    if "-" in tag:
        found |= _roles_of_name(tag)
    # Some forums put the whole of each post in a blockquote.
    if tag == "blockquote" and "body" not in found:
        found.add("quote")
    return frozenset(found)


@lru_cache(maxsize=20_000)
def _roles_of_name(name: str) -> frozenset[str]:
    words = _WORD_BREAK.sub(" ", name).lower()
    if _STATE.match(words):
        return frozenset()
    found = {role for role, pattern in _PATTERNS.items() if pattern.search(words)}
    if "body" in found:
        return frozenset(found - {"author", "name", "controls"})
    return frozenset(found | {"author"} if "name" in found else found)
