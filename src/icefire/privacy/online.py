"""Addresses on the internet: e-mail, links, user names and IP numbers."""

import ipaddress
import re
from collections.abc import Sequence

from icefire.languages import Language
from icefire.privacy.batch import Batch
from icefire.privacy.finds import merge
from icefire.privacy.patterns import Family, Match, Pattern, find_patterns
from icefire.records import Span
from icefire.spelling import any_of

# People often leave out the space after a full stop, so an ending that is also a word of one of
# the languages ("no", "se", "me", "it") counts only after "www." or before a path.
_ENDINGS = (
    "(?:com|net|org|edu|gov|info|biz|io|tv|eu|app|dev|xyz|blog|online|site|news|is|hr|dk|al|uk"
    "|ch|fr|nl|ru|rs|ba|mk|fo|gl|fi|pl|cz|hu|gr|ca|au|nz|ie|ly|fm|de)"
)
_NEW_ENDINGS = "club|link|live|page|shop|social|space|store|tech|wiki"
_WORD_ENDINGS = {"is", "al", "de", "ca", "blog", "online", "site", "news", "info"}
_LABEL = r"[^\W_][\w-]{0,62}+"
_HOST = rf"(?<![\w@-])(?:{_LABEL}\.){{1,6}}"
_STEP = r"""[^\s<>"“”„«»()\[\]]"""
_REST = rf"""(?:{_STEP}|\({_STEP}{{0,99}}+\))*(?<![.,;:!?'*…])"""
_MAILBOX = r"(?<![\w%+-])[\w%+-]{1,64}+(?:[.'][\w%+-]{1,64}+){0,6}"
_PROVIDERS = "(?:gmail|googlemail|hotmail|outlook|yahoo|icloud|protonmail|simnet)"


def _weigh_domain(match: Match) -> float:
    """ "It.Is" and "true.is it" are slips in typing, but "mbl.is" is a site."""
    host, ending, path = match["host"], match["ending"], match["path"]
    if path or host.count(".") > 1:
        return 1.0 if path or len(host) > 2 * host.count(".") else 0.0  # not "e.g.is"
    if (
        host[:-1].isdigit()
        or host == "et."
        or (ending.istitle() and ending.lower() in _WORD_ENDINGS)
    ):
        return 0.0
    return 0.7 if ending.lower() in _WORD_ENDINGS else 1.0


def _weigh_ip(match: Match) -> float:
    address, before = match[0], match.string[max(0, match.start() - 12) : match.start()]
    if re.search(r"(?i)\b(v|ver|version|utgaf\w+|verzij\w+)\W{0,2}$", before):
        return 0.0
    try:
        ipaddress.ip_address(address)
    except ValueError:
        return 0.0
    if ":" in address:
        return float(len(address) > 6 and any(map(str.isdigit, address)))
    return float(len(address) > 7 or len(set(address)) == 2)  # 1.2.3.4 numbers a section


_LINKS = (
    Pattern("link", r"://|www\.", rf"(?:(?:https?|ftp)://|\bwww\.)(?=[\w\[]){_REST}"),
    Pattern(
        "link",
        r"\.[a-z]{2,6}/",
        rf"{_HOST}(?:[a-z]{{2,3}}|{_NEW_ENDINGS})/(?=[\w@~?#]{{2}}){_REST}",
    ),
    Pattern(
        "link",
        rf"\.{_ENDINGS}\b",
        rf"(?P<host>{_HOST})(?P<ending>{_ENDINGS})(?![\w@])(?:\.[a-z]{{2}}\b)?"
        rf"(?P<path>(?::\d{{2,5}})?(?:/|\?\w+=){_REST})?",
        _weigh_domain,
    ),
)
_HANDLES = (
    Pattern("handle", "@", r"(?<![^\W_])@(?!\d+(?:[ap]m|k)?\b)\w++(?:[.-]\w++)*+(?:@[\w.-]*\w)?"),
    Pattern("handle", "u/", r"(?<![\w/])/?u/[\w-]{3,}"),
)
_IPS = (
    Pattern(
        "ip",
        r"\d\.\d+\.\d+\.\d",
        r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)",
        _weigh_ip,
    ),
    Pattern(
        "ip",
        r"::|(?::[0-9a-f]{1,4}){7}",
        r"(?<!\w)(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}(?!\w)",
        _weigh_ip,
    ),
)


def online_family(language: Language) -> Family:
    return _family([*_emails(language), *_LINKS, *_HANDLES, *_IPS])


def _family(patterns: Sequence[Pattern]) -> Family:
    return "|".join(pattern.hint for pattern in patterns), patterns


def _emails(language: Language) -> list[Pattern]:
    at, dot = any_of(["at", *language.at_words]), any_of(["dot", *language.dot_words])
    marked_at = rf"(?: ?[(\[{{<] ?(?:{at}|@|a) ?[)\]}}>] ?| @ ?|@ |_at_|-at-)"
    spelt_dot = rf"(?: ?[(\[{{<] ?(?:{dot}|\.) ?[)\]}}>] ?| {dot} )"
    any_dot = rf"(?:\.| \. |{spelt_dot})"
    mailbox = rf"{_MAILBOX}(?:{spelt_dot}{_LABEL}){{0,3}}"
    domain = rf"(?:{_LABEL}{any_dot}){{1,4}}{_ENDINGS}\b"
    # "Read it at mbl.is" names no mailbox, so a bare "at" needs a second sign.
    spelt_domain = rf"(?:{_LABEL}{spelt_dot}){{1,4}}{_ENDINGS}\b"
    provider = rf"{_PROVIDERS}(?:{any_dot}[a-z]{{2,3}}\b){{1,2}}"
    cue = re.compile(
        rf"(?i)\b{any_of(['email', 'e-mail', 'mail', *language.cues.get('email', ())])}\b"
    )

    def weigh_bare(match: Match) -> float:
        cued = cue.search(match.string, max(0, match.start() - 25), match.start())
        return 0.9 if cued or match["sure"] or re.search(r"\w[._]\w|[a-z]\d", match["box"]) else 0.0

    return [
        Pattern(
            "email", "@", rf"{_MAILBOX}@(?:(?:{_LABEL}\.){{1,6}}[^\W\d_]{{2,24}}|{_PROVIDERS})"
        ),
        Pattern("email", rf"{marked_at}|@\S+{spelt_dot}", f"{mailbox}(?:{marked_at}|@){domain}"),
        Pattern(
            "email",
            rf" {at} [^ ]+{any_dot}\w",
            rf"(?P<box>{mailbox}) {at} (?!(?:a|the|this|that) )"
            rf"(?:(?P<sure>{provider}|{spelt_domain})|{domain})",
            weigh_bare,
        ),
    ]


def find_links(texts: Sequence[str]) -> list[list[Span]]:
    """Where each text has links and bare domains, in order and without overlaps."""
    batch = Batch(texts)
    found = find_patterns(batch, [_family([*_emails(Language("", "")), *_LINKS])])
    links: list[list[Span]] = [[] for _ in texts]
    for row, finds in found.items():
        merged = batch.to_raw(row, merge(finds, batch.plain[row]))
        links[row] = [Span(find.start, find.end) for find in merged if find.kind == "link"]
    return links
