"""Find the blocks of a page that are its comments.

Comments come from one template, so they share a class, an id pattern or a parent, and each holds
a name or a date in the same markup. Every such set of blocks is a candidate. The best has the
most blocks with prose of their own: a signature has too little prose, and a wrapper is too rare.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, islice, takewhile
from statistics import median_low
from typing import NamedTuple

from lxml import etree

from icefire.collect.extract.judge import (
    LENGTH,
    Run,
    are_comments,
    is_item,
    is_numbered,
    named_as,
    unsigned_comments,
)
from icefire.collect.extract.marks import Marks, Stamp, stamp
from icefire.collect.extract.roles import Element, roles, shape, without_digits

LONG_COMMENT = 2000  # characters; more does not make a block likelier
LONGEST_RUN = 100  # siblings
NAMED_WEIGHT = 4.0  # for blocks that the page itself calls comments
# These choose between a block and a wrapper with the same content.
NUMBERED_WEIGHT = 1.1
WRAPPER_WEIGHT = 0.4
TAG_WEIGHTS = {"li": 1.1, "article": 1.05, "ul": 0.8, "ol": 0.8, "section": 0.9}

BEST_BLOCK_SCORE = 100  # about the most that one block can add to a score


class Candidate(NamedTuple):
    score: float
    runs: list[Run]
    kinds: set[str]  # of the marks that the blocks share


def find_blocks(root: Element, marks: Marks) -> list[Element]:
    """An element for each comment, in page order. Replies may lie inside their parents."""
    page = MarkedPage(root, marks)
    best = Candidate(0, [], set())
    blocks: set[Element] = set()
    for group in sorted(page.groups(), key=len, reverse=True):
        if len(group) * BEST_BLOCK_SCORE < best.score:
            break
        found = None if blocks.issuperset(group) else page.candidate(group)
        if found and found.score > best.score and are_comments(found.runs, found.kinds):
            best, blocks = found, {run[0] for run in found.runs}
    if not blocks:
        return unsigned_comments(root)
    blocks = {*page.unmarked_beside(best.runs), *map(_as_one_element, best.runs)}
    return list(filter(blocks.__contains__, root.iter({block.tag for block in blocks})))


class MarkedPage:
    def __init__(self, root: Element, marks: Marks) -> None:
        self.root = root
        self.length = cache(LENGTH)
        # For each element around a mark, the first mark in it with each stamp.
        self.stamps: dict[Element, dict[Stamp, Element]] = {}
        self.with_several_dates: set[Element] = set()
        for mark in marks:
            found = stamp(mark, marks)
            for holder in mark.iterancestors():
                if self.stamps.setdefault(holder, {}).setdefault(found, mark) is not mark:
                    if found[0] == "date":
                        self.with_several_dates.update([holder, *holder.iterancestors()])
                    break

    def groups(self) -> Iterator[list[Element]]:
        """The sets of marked elements that may come from one template."""
        groups: dict[object, dict[Element, None]] = defaultdict(dict)
        for element in filter(self.stamps.__contains__, self.root.iterdescendants("*")):
            parent, names = element.getparent(), element.get("class")
            for key in _keys(element.tag, names, element.get("id"), element.get("itemtype")):
                groups[key][element] = None
            groups[parent, element.tag][element] = None
            if names and parent is not self.root:
                groups["parent of", names][parent] = None
        distinct = dict.fromkeys(map(tuple, groups.values()))
        likely = (group for group in distinct if group[1:] or self._may_stand_alone(group[0]))
        return map(list, dict.fromkeys(map(_widest, likely)))

    def candidate(self, group: list[Element]) -> Candidate | None:
        stamps = self._own_stamps(group)
        common = _common(list(stamps.values()))
        blocks = [block for block in group if 3 * len(stamps[block] & common) >= len(common)]
        if not common or not blocks or (len(blocks) == 1 and not self._may_stand_alone(blocks[0])):
            return None
        runs = self._runs(blocks, common)
        lengths = {run[0]: sum(map(self.length, run)) for run in runs}
        for inner, outer in self._nested(blocks):
            if outer in lengths:
                lengths[outer] -= self.length(inner)
        size = sum(min(max(length, 0), LONG_COMMENT) ** 0.3 for length in lengths.values())
        beside = (found for other in runs[0][1:] for found in self.stamps.get(other, ()))
        kinds = {kind for kind, _, _ in (*common, *beside)}
        # Names and dates make blocks likelier, and so does a group in which all are alike.
        evidence = len(kinds) * len(common) ** 0.1 * (len(blocks) / len(group)) ** 0.5
        return Candidate(size * evidence * _weight(blocks), runs, kinds)

    def unmarked_beside(self, runs: list[Run]) -> Iterator[Element]:
        """Numbered blocks of the same make that happen to show neither a name nor a date."""

        def make(block: Element) -> tuple[str, str]:
            return shape(block), without_digits(block.get("id", ""))

        first = runs[0][0]
        if len(runs[0]) == 1 and "#" in make(first)[1]:
            yield from (other for other in first.getparent() if make(other) == make(first))

    def _may_stand_alone(self, block: Element) -> bool:
        is_named = bool(roles(block) & {"comment", "post"})
        return is_item(block) or (is_named and block not in self.with_several_dates)

    def _nested(self, blocks: list[Element]) -> Iterator[tuple[Element, Element]]:
        """Each block that is inside another, with the nearest of those."""
        members = set(blocks)
        if len({block.getparent() for block in blocks}) > 1:
            for block in blocks:
                for outer in islice(filter(members.__contains__, block.iterancestors()), 1):
                    yield block, outer

    def _own_stamps(self, group: list[Element]) -> dict[Element, set[Stamp]]:
        """A block does not own the marks of the blocks inside it."""
        own = {block: set(self.stamps[block]) for block in group}
        for inner, outer in self._nested(group):
            held = self.stamps[inner].items()
            own[outer] -= {found for found, mark in held if self.stamps[outer][found] is mark}
        return own

    def _runs(self, blocks: list[Element], common: set[Stamp]) -> list[Run]:
        """Some templates put a signature and its text side by side, with nothing around them."""
        parents = {block.getparent() for block in blocks}
        if blocks[0].tag != "dt" and len(parents) == len(blocks):
            return [[block] for block in blocks]
        members = set(blocks)

        def is_filling(other: Element) -> bool:
            return other not in members and not common <= self.stamps.get(other, {}).keys()

        def beside(block: Element, preceding: bool) -> Run:
            siblings = islice(block.itersiblings(preceding=preceding), LONGEST_RUN)
            return list(takewhile(is_filling, siblings))

        after = [beside(block, preceding=False) for block in blocks]
        between = after[:-1] or after
        if sum(any(map(self.length, run)) for run in between) < 0.7 * len(between):
            return [[block] for block in blocks]
        width = median_low(map(len, between))
        shapes = {shape(other) for run in between for other in run}
        after[-1] = list(takewhile(lambda other: shape(other) in shapes, after[-1]))
        if any(map(self.length, after[-1])):
            return [[block, *run] for block, run in zip(blocks, after, strict=True)]
        before = [beside(block, preceding=True)[::-1] for block in blocks]
        before[0] = before[0][-width:]
        return [[*run, block] for block, run in zip(blocks, before, strict=True)]


@lru_cache(maxsize=20_000)
def _keys(tag: str, classes: str | None, name: str | None, kind: str | None) -> list[object]:
    names = [*without_digits(classes or "").split(), *filter(None, [kind])]
    names += [f"#{without_digits(name)}"] if name else []
    return [*names, *((tag, name) for name in names)]


def _weight(blocks: list[Element]) -> float:
    """What the markup itself says. The form of a block only settles close calls."""
    first = blocks[0]
    form = TAG_WEIGHTS.get(first.tag, 1) * (NUMBERED_WEIGHT if is_numbered(first) else 1)
    if len(blocks) == 1 and not is_item(first) and not is_numbered(first):
        form *= WRAPPER_WEIGHT
    return float(form ** (1 / len(blocks))) * (NAMED_WEIGHT if named_as(blocks, "comment") else 1)


def _common(stamps: list[set[Stamp]]) -> set[Stamp]:
    """The most frequent stamp, and those that usually come with it."""
    counts = Counter(chain.from_iterable(stamps))
    lead = max(counts, key=lambda found: (counts[found], found), default=None)
    with_lead = [own for own in stamps if lead in own]
    if len(with_lead) < len(stamps):
        counts = Counter(chain.from_iterable(with_lead))
    return {found for found, count in counts.items() if 2 * count > len(with_lead)}


def _widest(group: tuple[Element, ...]) -> tuple[Element, ...]:
    """Elements that each have a like parent to themselves are only parts of blocks."""
    if len(group) < 3:
        return group
    parents = tuple(element.getparent() for element in group)
    is_part = len(set(parents)) == len(group) and len(set(map(shape, parents))) == 1
    return _widest(parents) if is_part and parents[0].tag not in ("ul", "ol") else group


def _as_one_element(run: Run) -> Element:
    if len(run) == 1:
        return run[0]
    block = etree.Element("div")
    run[0].addprevious(block)
    block.extend(run)
    return block
