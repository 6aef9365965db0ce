"""Which comment each comment answers."""

import re

from icefire.collect.extract.roles import Element, roles

PARENT_ATTRIBUTES = ("data-parent-id", "data-parent", "data-parentid", "data-reply-to")
DEPTH = re.compile(r"(?:depth|level|indent|margin-left|padding-left)[-_:= ]*(\d+)")


def find_parents(blocks: list[Element], anchors: list[str | None]) -> list[int | None]:
    """The index of each block's parent: by nesting, by reference, or by indentation."""
    index = {block: number for number, block in enumerate(blocks)}
    by_number = {re.sub(r"\D", "", name): number for number, name in enumerate(anchors) if name}
    last_in: dict[Element, int] = {}  # the latest block so far under each element
    parents: list[int | None] = []
    for number, block in enumerate(blocks):
        named = (re.sub(r"\D", "", block.get(name, "")) for name in PARENT_ATTRIBUTES)
        parent = next((by_number[name] for name in named if name and name in by_number), None)
        parents.append(_enclosing(block, index, last_in, parents) if parent is None else parent)
        last_in |= dict.fromkeys([block, *block.iterancestors()], number)
    return parents if any(parent is not None for parent in parents) else _by_depth(blocks)


def _enclosing(
    block: Element,
    index: dict[Element, int],
    last_in: dict[Element, int],
    parents: list[int | None],
) -> int | None:
    """The block around this one, or the one that its list of replies follows."""
    for outer in block.iterancestors():
        if outer in index:
            return index[outer]
        if outer in last_in and (lists := outer.get("data-icefire-parent")):
            return int(lists)
        if outer not in last_in and _is_reply_list(outer, block):
            before = (other for other in outer.itersiblings(preceding=True) if other in last_in)
            if (previous := next(before, None)) is not None and not _is_reply_list(previous, block):
                outer.set("data-icefire-parent", str(last_in[previous]))
                return last_in[previous]
    return None


def _is_reply_list(element: Element, block: Element) -> bool:
    return element is not block and ("replies" in roles(element) or element.tag in ("ul", "ol"))


def _by_depth(blocks: list[Element]) -> list[int | None]:
    parents: list[int | None] = []
    open_blocks: list[tuple[int, int]] = []
    for number, block in enumerate(blocks):
        depth = _depth(block)
        while open_blocks and open_blocks[-1][0] >= depth:
            open_blocks.pop()
        parents.append(open_blocks[-1][1] if open_blocks else None)
        open_blocks.append((depth, number))
    return parents


def _depth(block: Element) -> int:
    settings = " ".join(f"{name}={value}" for name, value in block.items())
    if stated := DEPTH.search(settings):
        return int(stated[1][:9])
    return int("replies" in roles(block))
