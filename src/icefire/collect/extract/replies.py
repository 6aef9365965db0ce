"""Which comment each comment answers."""

import re

from icefire.collect.extract.roles import Element, roles, shape

PARENT_ATTRIBUTES = ("data-parent-id", "data-parent", "data-parentid", "data-reply-to")
DEPTH = re.compile(r"(?:depth|level|indent|margin-left|padding-left)[-_:= ]*(\d{1,9})")
INDENTED = re.compile(r"(?:margin|padding)-left: ?[1-9]|\b[mp][ls]-[1-9]")
REPLY_CLASS = re.compile(r"\b(?:reply|child|indented|nested|odgovor|antwort|svar)(?:\s|$)")


def find_parents(blocks: list[Element], anchors: list[str | None]) -> list[int | None]:
    """The index of each block's parent: by reference, by nesting, or by indentation."""
    by_number = {_digits(name): index for index, name in enumerate(anchors) if name}
    for parents in (
        [by_number.get(_named_parent(block)) for block in blocks],
        _by_nesting(blocks),
    ):
        if any(parent is not None for parent in parents):
            return parents
    return _by_depth(blocks)


def _digits(name: str) -> str:
    return re.sub(r"\D", "", name)


def _named_parent(block: Element) -> str:
    return _digits(next(filter(None, map(block.get, PARENT_ATTRIBUTES)), ""))


def _by_nesting(blocks: list[Element]) -> list[int | None]:
    """A reply lies inside its parent, or in a list of replies that follows it."""
    answered = {block: index for index, block in enumerate(blocks)}  # by what holds the replies
    first_in: dict[Element, int] = {}  # the first block in each element, so far
    parents = []
    for index, block in enumerate(blocks):
        for outer in block.iterancestors():
            if outer in first_in or outer.getparent() is None:
                break
            if _may_hold_replies(outer):
                before = filter(first_in.__contains__, outer.itersiblings(preceding=True))
                previous = next(before, None)
                if previous is not None and outer not in answered:
                    is_list = previous in answered and blocks[first_in[previous]] is not previous
                    answered[outer] = answered[previous] if is_list else first_in[previous]
        holders = filter(answered.__contains__, block.iterancestors())
        parents.append(answered.get(next(holders, None)))
        for outer in (block, *block.iterancestors()):
            if first_in.setdefault(outer, index) != index:
                break
    return parents


def _may_hold_replies(element: Element) -> bool:
    if "replies" in roles(element) or element.tag in ("ul", "ol"):
        return True
    is_repeated = shape(element) == shape(element.getparent()) != element.tag
    return is_repeated or bool(INDENTED.search(f"{element.get('style')} {element.get('class')}"))


def _by_depth(blocks: list[Element]) -> list[int | None]:
    parents: list[int | None] = []
    open_blocks: list[tuple[int, int]] = []
    for index, block in enumerate(blocks):
        depth = _depth(block)
        while open_blocks and open_blocks[-1][0] >= depth:
            open_blocks.pop()
        parents.append(open_blocks[-1][1] if open_blocks else None)
        open_blocks.append((depth, index))
    return parents


def _depth(block: Element) -> int:
    for element in (block, block.getparent(), *block.iterfind(".//*[@indent]")):
        if stated := DEPTH.search(" ".join(f"{key}={value}" for key, value in element.items())):
            return int(stated[1])
    return int(bool(REPLY_CLASS.search(block.get("class", "").replace("_", "-"))))
