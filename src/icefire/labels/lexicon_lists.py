"""Read word lists: a line per expression, a table per category, one table for all, or IceTaboo."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from icefire.corpus import TEXT
from icefire.errors import IcefireError, raise_together, suggest
from icefire.files import read_text
from icefire.recipe.lexicon import WordList
from icefire.recipe.tasks import Task
from icefire.tables import SUFFIXES, Sheet, fold, read_table, write_table
from icefire.words import plain

LONGEST_EXPRESSION = 200  # characters
ICETABOO = ("ordlisti", "kóði", "kóði2")


class Entry(NamedTuple):
    expression: str
    category: str  # as the list writes it
    place: str


def read_list(path: Path, language: str = "en") -> list[Entry]:
    """A file, or a folder of them. A file without a `category` column is named for its category."""
    paths = [path]
    if path.is_dir():
        lists = (file for file in path.iterdir() if file.suffix.lower() in {".txt", *SUFFIXES})
        paths = sorted(file for file in lists if not file.name.startswith((".", "~$")))
    entries = [
        Entry(" ".join(plain(expression).split()), category.strip(), place)
        for file in paths
        for expression, category, place in _read_file(file, language)
        if expression.strip()
    ]
    if not entries:
        raise IcefireError(
            f"{path}: there is no expression in it. "
            "Write one on each line of a .txt file, or in a table's first column, under a header."
        )
    raise_together(
        f"{place}: an expression has at most {LONGEST_EXPRESSION} characters. Shorten this one."
        for expression, _, place in entries
        if len(expression) > LONGEST_EXPRESSION
    )
    return entries


def categorise(
    entries: Sequence[Entry], settings: WordList, task: Task
) -> list[tuple[str, str | None]]:
    """Each expression with its label. Where one has several, the task's first label comes first."""
    labels = task.meanings
    labels |= {fold(own): labels.get(fold(to), to) for own, to in settings.categories.items()}
    skipped = set(map(fold, settings.skip))
    labelled = []
    faults: dict[str, str] = {}
    for expression, own, place in entries:
        category = fold(own if settings.category is None else settings.category)
        label = labels.get(category, category) if task.labels and category else None
        if label is not None and label not in task.labels and fold(own) not in skipped:
            advice = (
                f"{suggest(label, task.labels)} Or add it to the file's `categories` or `skip`."
            )
            faults.setdefault(label, f'{place}: its category "{label[:40]}" is no label. {advice}')
        elif fold(own) not in skipped:
            labelled.append((expression, label))
    raise_together(faults.values())
    return sorted(labelled, key=lambda entry: [*task.labels, None].index(entry[1]))


def write_list(entries: Mapping[str, str | None], path: Path) -> None:
    expressions = sorted(entries)
    categories = pa.array((entries[expression] for expression in expressions), TEXT)
    write_table(pa.table({"expression": pa.array(expressions, TEXT), "category": categories}), path)


def merge(lists: Iterable[Iterable[tuple[str, str | None]]]) -> dict[str, str | None]:
    """An expression keeps the category of the first list that has it."""
    merged: dict[str, str | None] = {}
    for entries in lists:
        for expression, category in entries:
            merged.setdefault(expression, category)
    return merged


def _read_file(path: Path, language: str) -> Iterator[Entry]:
    if path.suffix.lower() == ".txt":
        for number, line in enumerate(read_text(path, language).splitlines(), 1):
            yield Entry(line, path.stem, f"{path.name}, line {number}")
        return
    sheet = read_table(path, language, ("expression", "category", *ICETABOO))
    if sheet.find(ICETABOO[0]):
        yield from _read_icetaboo(sheet)
    elif sheet.columns:
        column = sheet.find("category")
        others = (name for name in sheet.columns if name != column)
        first = sheet.find("expression") or next(others, "expression")
        for index, row in enumerate(sheet.rows(first, column) if column else sheet.rows(first)):
            yield Entry(row[0], row[1] if column else path.stem, sheet.place(index))


def _read_icetaboo(sheet: Sheet) -> Iterator[Entry]:
    """The category is the entry's first code. Prefixes such as "asna-" are not words."""
    for index, (written, code, second_code) in enumerate(sheet.rows(*ICETABOO)):
        for word in written.strip().rstrip(".!").split("/"):
            if not word.endswith("-"):
                yield Entry(word, code.strip() or second_code, sheet.place(index))
