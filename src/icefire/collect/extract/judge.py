"""Tell comments from the other things that a page repeats with names and dates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from statistics import median

from lxml import etree

from icefire.collect.extract.marks import is_profile, line
from icefire.collect.extract.roles import COMMENT_WORDS, Element, roles, shape

Run = list[Element]  # the siblings that make up one comment; usually there is one

CONTEXT_DEPTH = 4  # how many ancestors may say what a block is
SAMPLE_RUNS = 10
FEED_BLOCKS = 10  # this many numbered and timed messages are a feed, even without authors
FIRST_LINKS = 20  # of a block; its headline may come after its categories
HEADLINE_CHARACTERS = 15
NAME_LINK_CHARACTERS = 40
WORD_CHARACTERS = 4
SENTENCE_CHARACTERS = 25
LENGTH = etree.XPath("string-length(normalize-space())")
HEADING_BEFORE = etree.XPath("string(preceding::*[self::h2 or self::h3 or self::h4][1])")
WORDS_BEFORE = etree.XPath("string(preceding::text()[normalize-space()][1])")
SIGNED = re.compile(
    r"\b(wrote|said|says|schrieb|a écrit|skrifaði|skrev|napisa\w+|(?i:posted by))\b"
)


def are_comments(runs: list[Run], kinds: set[str]) -> bool:
    """`kinds` says whether the blocks share an author's mark, a date's or both."""
    blocks = [run[0] for run in runs]
    is_signed = len(kinds) == 2 or all(SIGNED.search(line(block)) for block in blocks[:3])
    is_named = named_as(blocks, "comment")
    if len(blocks) == 1:
        is_likely = _is_lone_comment(blocks[0], is_named, is_signed)
    else:
        numbered = all(map(is_numbered, blocks))
        is_likely = (
            is_named
            or is_signed
            or (named_as(blocks, "post") and ("date" in kinds or numbered))
            or ("date" in kinds and numbered and len(blocks) >= FEED_BLOCKS)
            or ("date" in kinds and all(map(_links_to_itself, blocks[:3])))
            or ("date" in kinds and _follows_heading(blocks[0]))
        )
    return (
        is_likely
        and _have_prose(runs[:SAMPLE_RUNS], is_named)
        and not _are_teasers(runs[:SAMPLE_RUNS])
    )


def unsigned_comments(root: Element) -> list[Element]:
    """Without names or dates to go by, the blocks have to be called comments."""
    groups = defaultdict(list)
    for element in root.xpath("//div[@class] | //li[@class] | //article[@class] | //p[@class]"):
        if roles(element) >= {"comment", "body"} and element.find(".//h1") is None:
            groups[shape(element)].append(element)
    blocks = max(groups.values(), key=len, default=[])
    runs = [[block] for block in blocks[:SAMPLE_RUNS]]
    if len({line(block) for block in blocks[:SAMPLE_RUNS]}) < 2 or _are_teasers(runs):
        return []
    return blocks if median(map(_prose_length, runs)) >= SENTENCE_CHARACTERS else []


def named_as(blocks: list[Element], role: str) -> bool:
    """Whether a typical block, or something close around it, has this role."""
    block = blocks[len(blocks) // 2]
    if any(role in roles(element) for element in (block, *filter(len, block[:2]))):
        return True
    around = islice(block.iterancestors(), CONTEXT_DEPTH)
    return any(role in roles(outer) and _is_section(outer) for outer in around)


def _is_lone_comment(block: Element, is_named: bool, is_signed: bool) -> bool:
    """With nothing to compare it with, one block might as well be the article or its byline."""
    if not _is_section(block):
        return False
    if is_named and (is_signed or is_item(block)):
        return True
    members = (link for link in block.iter("a") if "author" not in link.get("href", ""))
    is_forum_post = "post" in roles(block) and is_numbered(block) and any(map(is_profile, members))
    has_body = any("body" in roles(inner) for inner in block.iterdescendants("*"))
    return is_signed and ((is_forum_post and has_body) or _links_to_itself(block))


def _follows_heading(block: Element) -> bool:
    before = (HEADING_BEFORE(block), WORDS_BEFORE(block))
    return any(re.search(COMMENT_WORDS, words.strip()[:40].lower()) for words in before)


def _is_section(element: Element) -> bool:
    """The classes of a whole page or article describe its settings, such as "comments-open"."""
    return element.tag not in ("html", "body", "main") and element.find(".//h1") is None


def _prose_length(run: Run) -> float:
    parts = {part for element in run for part in element.iter("a", "time", "h2", "h3", "h4")}
    outermost = (part for part in parts if parts.isdisjoint(part.iterancestors()))
    return float(sum(map(LENGTH, run)) - sum(map(LENGTH, outermost)))


def _have_prose(runs: list[Run], is_named: bool) -> bool:
    return max(map(_prose_length, runs)) >= (WORD_CHARACTERS if is_named else SENTENCE_CHARACTERS)


def _are_teasers(runs: list[Run]) -> bool:
    """Lists of articles, threads and recent comments look alike, but they point to other pages."""
    blocks = [run[0] for run in runs]
    if named_as(blocks, "elsewhere") and all(map(_links_elsewhere, blocks)):
        return True
    # Each teaser has a headline of its own, whereas a forum's posts repeat their thread's.
    pages = {tuple(filter(None, chain.from_iterable(map(_headlines, run)))) for run in _cells(runs)}
    return 2 * len(pages - {()}) > len(runs)


def _cells(runs: list[Run]) -> list[Run]:
    """As much around each block as is its alone: a teaser's byline or excerpt is no comment."""
    parents = list(dict.fromkeys(run[0].getparent() for run in runs))
    is_own = len(parents) == len(runs) > 1 and len(set(map(shape, parents))) == 1
    return _cells([[parent] for parent in parents]) if is_own else runs


def _headlines(block: Element) -> Iterator[str | None]:
    """The other pages that a block stands for."""
    if "a" in (block.tag, block.getparent().tag):
        yield block.get("href") or block.getparent().get("href")
        return
    links = [link for link in islice(block.iter("a"), FIRST_LINKS) if _is_headline(link, block)]
    if links and not _links_to_itself(block):
        yield from map(line, links)


def _is_headline(link: Element, block: Element) -> bool:
    if "#" in link.get("href", "#") or is_profile(link):
        return False
    relation, length = link.get("rel", ""), LENGTH(link)
    if "bookmark" in relation:  # HTML's word for the block's own address
        return True
    parts = [link, *link[:2], *islice(link.iterancestors(), 2)]
    near = frozenset().union(*map(roles, parts))
    if length < NAME_LINK_CHARACTERS and (near & {"author", "date"} or "nofollow" in relation):
        return False
    if length < HEADLINE_CHARACTERS:
        # It could be a name, so it has to fill a heading of the first rank.
        headings = (part for part in parts if "headline" in roles(part))
        return any(0 < length == LENGTH(part) for part in headings) and "comment" not in near
    return "title" in near or (2 * length > LENGTH(block) and "://" not in line(link))


def _links_elsewhere(block: Element) -> bool:
    links = (link for link in block.iter("a") if not link.get("href", "#").startswith("#"))
    is_long = any(LENGTH(link) >= HEADLINE_CHARACTERS and not is_profile(link) for link in links)
    return is_long and not _links_to_itself(block)


def is_item(block: Element) -> bool:
    """Whether an element presents itself as one comment, and not as a place for several."""
    return block.tag in ("li", "dt") or roles(block) >= {"comment", "body"}


def is_numbered(block: Element) -> bool:
    return bool(re.search(r"\d", block.get("id", "")))


def _links_to_itself(block: Element) -> bool:
    targets = {f"#{name}" for name in block.xpath(".//@id | .//a/@name") if name[-1:].isdigit()}
    return any(href[href.rfind("#") :] in targets for href in block.xpath(".//a/@href"))
