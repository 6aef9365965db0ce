"""Find the blocks of a page that are its comments.

Comments are stamped from one template, so they share a class, an id pattern or a parent, and each
holds a name or a date in the same markup. Every such set of blocks is a candidate. The best has
the most blocks with prose of their own: a signature has too little, and a wrapper too few.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice, takewhile
from statistics import median_low

from lxml import etree

from icefire.collect.extract.marks import Marks, is_profile
from icefire.collect.extract.roles import Element, roles, shape, without_digits

Stamp = tuple[str, str, str]  # a mark's kind, its shape and its parent's shape
Run = list[Element]  # the siblings that make up one comment; usually there is one

BLOCK_TAGS = {"div", "li", "article", "section", "table", "tbody", "tr", "td", "dl", "dt", "dd"}
CONTEXT_DEPTH = 4  # how many ancestors may say that a block is a comment
FEED_BLOCKS = 10  # this many numbered and timed messages are a feed, even without authors
TEASER_LINK_CHARACTERS = 15
_LENGTH = etree.XPath("string-length(normalize-space())")


@dataclass
class _Page:
    marks: Marks
    stamps: dict[Element, set[Stamp]]  # of the marks in each element

    def __post_init__(self) -> None:
        self.length = cache(_LENGTH)


def find_blocks(root: Element, marks: Marks) -> list[Element]:
    """An element for each comment, in page order. Replies may lie inside their parents."""
    page = _Page(marks, _stamps(marks))
    candidates = [
        candidate for group in _groups(root, page) if (candidate := _candidate(group, page))
    ]
    for _, runs, common in sorted(candidates, key=lambda candidate: -candidate[0]):
        if not _are_teasers(runs) and _are_comments(runs, common):
            return [_as_one_element(run) for run in runs]
    return []


def _stamps(marks: Marks) -> dict[Element, set[Stamp]]:
    stamps: dict[Element, set[Stamp]] = defaultdict(set)
    for mark, kind in marks.items():
        if (parent := mark.getparent()) is None:
            continue
        stamp = (kind, shape(mark), shape(parent))
        for holder in mark.iterancestors():
            if stamp in stamps[holder]:
                break
            stamps[holder].add(stamp)
    return dict(stamps)


def _groups(root: Element, page: _Page) -> Iterator[list[Element]]:
    """The sets of marked elements that may come from one template."""
    groups: dict[object, list[Element]] = defaultdict(list)
    for element in root.iterfind("body//*"):
        if element not in page.stamps:
            continue
        parent = element.getparent()
        keys = _keys(element.tag, element.get("class"), element.get("id"), element.get("itemtype"))
        for key in (*keys, (parent, element.tag)):
            groups[key].append(element)
        if (names := element.get("class")) and parent.tag != "body":
            groups["parent of", names].append(parent)
    yield from map(list, dict.fromkeys(tuple(dict.fromkeys(group)) for group in groups.values()))


@lru_cache(maxsize=20_000)
def _keys(tag: str, classes: str | None, name: str | None, kind: str | None) -> set[object]:
    names = [*without_digits(classes or "").split(), *filter(None, [kind])]
    names += [f"#{without_digits(name)}"] if name else []
    return dict.fromkeys([*names, *((tag, name) for name in names)])


def _candidate(group: list[Element], page: _Page) -> tuple[float, list[Run], set[Stamp]] | None:
    if len(group) == 1 and not roles(group[0]) & {"comment", "post"}:
        if group[0].tag not in ("li", "dt", "article"):
            return None
    counts = Counter(stamp for block in group for stamp in page.stamps[block])
    common = {stamp for stamp, count in counts.items() if 2 * count > len(group)}
    blocks = [block for block in group if 3 * len(page.stamps[block] & common) >= len(common)]
    if not common or not blocks:
        return None
    runs = _runs(blocks, page)
    lengths = {run[0]: sum(map(page.length, run)) for run in runs}
    for block in blocks:
        if (outer := next(filter(lengths.__contains__, block.iterancestors()), None)) is not None:
            lengths[outer] -= page.length(block)
    size = sum(min(max(length, 0), 2000) ** 0.3 for length in lengths.values())
    kinds = len({kind for kind, _, _ in common})
    named = 4 if _named_as(blocks, "comment") else 1
    return size * kinds * named * len(blocks) / len(group), runs, common


def _runs(blocks: list[Element], page: _Page) -> list[Run]:
    """Some templates put a signature and its text side by side, with nothing around the two."""
    members = set(blocks)
    stamps = page.stamps[blocks[0]]

    def beside(block: Element, preceding: bool) -> Run:
        siblings = islice(block.itersiblings(preceding=preceding), 50)
        return list(
            takewhile(
                lambda other: other not in members and not stamps <= page.stamps.get(other, set()),
                siblings,
            )
        )

    alone = [[block] for block in blocks]
    if blocks[0].tag != "dt" and (
        len(blocks) < 2 or blocks[0].getparent() is not blocks[1].getparent()
    ):
        return alone
    after = [beside(block, False) for block in blocks]
    between = after[:-1] or after
    if sum(any(map(page.length, run)) for run in between) < 0.7 * len(between):
        return alone
    width = median_low(map(len, between))
    texts = {shape(other) for run in between for other in run if page.length(other)}
    if any(shape(other) in texts for other in after[-1][:width]):
        after[-1] = list(
            takewhile(lambda other: shape(other) in texts or not page.length(other), after[-1])
        )
        return [[block, *run] for block, run in zip(blocks, after, strict=True)]
    before = [beside(block, True)[::-1] for block in blocks]
    before[0] = before[0][-width:]
    return [[*run, block] for block, run in zip(blocks, before, strict=True)]


def _named_as(blocks: list[Element], role: str) -> bool:
    """Whether a typical block, or something close around it, has this role."""
    block = blocks[len(blocks) // 2]
    around = islice(block.iterancestors(), CONTEXT_DEPTH)
    near = [block, *block[:4], *(element for element in around if _is_section(element))]
    return any(role in roles(element) for element in near)


def _is_section(element: Element) -> bool:
    """The classes of a whole page or article describe its settings, such as "comments-open"."""
    return element.tag not in ("html", "body", "main") and element.find(".//h1") is None


def _are_teasers(runs: list[Run]) -> bool:
    """Lists of articles, threads and recent comments look alike, but they point to other pages."""
    blocks = [run[0] for run in runs]
    if _named_as(blocks, "elsewhere") and not any(map(_links_to_itself, blocks[:3])):
        return True
    return 2 * sum(any(map(_points_away, run)) for run in runs[:10]) > len(runs[:10])


def _points_away(block: Element) -> bool:
    if block.tag == "a" or block.getparent().tag == "a":
        return True
    for link in islice(block.iter("a"), 8):
        if "#" in link.get("href", "#") or is_profile(link) or "nofollow" in link.get("rel", ""):
            continue
        near = [link, *link[:2], *islice(link.iterancestors(), 2)]
        found = frozenset().union(*map(roles, near))
        if (
            "title" in found
            and not found & {"author", "date"}
            and _LENGTH(link) >= TEASER_LINK_CHARACTERS
        ):
            return True
    return False


def _are_comments(runs: list[Run], common: set[Stamp]) -> bool:
    blocks = [run[0] for run in runs]
    kinds = {kind for kind, _, _ in common}
    if len(blocks) == 1:
        block = blocks[0]
        named = _named_as(blocks, "comment") and (len(kinds) == 2 or _is_numbered(block))
        return _is_section(block) and (named or (len(kinds) == 2 and _links_to_itself(block)))
    if _named_as(blocks, "comment") or len(kinds) == 2:
        return True
    numbered = all(map(_is_numbered, blocks))
    return (
        _named_as(blocks, "post")
        if kinds == {"author"}
        else numbered and len(blocks) >= FEED_BLOCKS
    )


def _is_numbered(block: Element) -> bool:
    return bool(re.search(r"\d", block.get("id", "")))


def _links_to_itself(block: Element) -> bool:
    targets = {f"#{name}" for name in block.xpath(".//@id | .//a/@name") if name[-1:].isdigit()}
    return any(href[href.rfind("#") :] in targets for href in block.xpath(".//a/@href"))


def _as_one_element(run: Run) -> Element:
    if len(run) == 1:
        return run[0]
    block = etree.Element("div", {"class": " ".join(sorted(run[0].get("class", "").split()))})
    run[0].addprevious(block)
    block.extend(run)
    return block
