"""The card's tables for tasks that are the levels of one scheme, as OLID's are."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import repeat

import pyarrow as pa
import pyarrow.compute as pc

from icefire.build.public import Public
from icefire.corpus import rows_of
from icefire.recipe.tasks import Task
from icefire.release.configs import labelled
from icefire.release.manifest import Table
from icefire.tables import fold


def is_hierarchy(tasks: Mapping[str, Task]) -> bool:
    roots = sum(not task.when for task in tasks.values())
    plain = all(task.kind == "single" and not task.derived_from for task in tasks.values())
    return plain and roots == 1 and len(tasks) > 1


def combinations(public: Public, tasks: Mapping[str, Task]) -> Iterator[Table]:
    """A level is blank where it does not apply, or where nobody answered it."""
    paths: dict[int, list[str]] = {}
    for level, (name, task) in enumerate(tasks.items()):
        for row, (label,) in rows_of(labelled(public.decided[name]), "row", "labels"):
            paths.setdefault(row, [""] * len(tasks))[level] = task.labels[label]
    if counts := Counter(map(tuple, paths.values())):
        deepest_first = sorted(counts, key=lambda path: (path.count(""), -counts[path], path))
        yield Table(
            title="Label combinations",
            header=[*tasks, "Total"],
            rows=[[*path, counts[path]] for path in deepest_first],
        )


def outside_labels(raw_answers: pa.Table, tasks: Mapping[str, Task]) -> Iterator[Table]:
    """The source's labels that a task's `spellings` or `ignore` had to account for."""
    names = {fold(called): name for name, task in tasks.items() for called in (name, *task.called)}
    labels = raw_answers["labels"].combine_chunks()
    asked = raw_answers["task"].fill_null("").take(pc.list_parent_indices(labels))
    written = pa.table({"task": asked, "label": pc.list_flatten(labels)})
    totals = written.group_by(["task", "label"]).aggregate([([], "count_all")])
    counts: Counter[tuple[str | None, str]] = Counter()
    for task, label, count in rows_of(totals, "task", "label", "count_all"):
        counts[names.get(fold(task)), fold(label)] += count
    rows: list[list[str | int]] = [
        [name, spelling, meaning, counts[name, fold(spelling)]]
        for name, task in tasks.items()
        for spelling, meaning in (*task.spellings.items(), *zip(task.ignore, repeat("left out")))
        if counts[name, fold(spelling)] and fold(spelling) != fold(meaning)
    ]
    if rows:
        yield Table(
            title="Labels in the source that the scheme lacks, or writes otherwise",
            header=["Task", "In the source", "Read as", "Answers collected"],
            rows=rows,
        )
