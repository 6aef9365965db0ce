"""Progress and summaries. They go to standard error, which leaves standard output for results."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table

T = TypeVar("T")

# Without markup, a label such as "[red]" stays text.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
results = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """Show a bar while `items` are used up, if someone is watching."""
    hidden = not console.is_terminal
    yield from track(items, doing, total, console=console, transient=True, disable=hidden)


def doing(what: str) -> AbstractContextManager[object]:
    """Show a spinner during a step that cannot be counted."""
    return console.status(what) if console.is_terminal else nullcontext()


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    shown = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        shown.add_row(*(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row))
    return shown
