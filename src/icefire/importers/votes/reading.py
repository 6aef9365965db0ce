"""What the reader of any format is told, and the counts that it keeps."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from icefire.recipe.files import SourceFile
from icefire.recipe.tasks import Task
from icefire.recipe.votes import VoteColumns
from icefire.tables import fold

UNNAMED_TASK = "label"


@dataclass(frozen=True)
class Reading:
    spec: SourceFile | None = None
    tasks: Mapping[str, Task] = field(default_factory=dict)  # empty without a recipe
    language: str = "en"
    dropped: Counter[str] = field(default_factory=Counter)  # answers, by reason
    notes: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    @cached_property
    def columns(self) -> VoteColumns:
        return (self.spec and self.spec.votes) or VoteColumns()

    @cached_property
    def asked(self) -> dict[str, Task]:
        """The tasks that annotators answer themselves."""
        return {name: task for name, task in self.tasks.items() if not task.derived_from}

    @cached_property
    def labels(self) -> set[str]:
        """Every spelling of every label, folded."""
        return {label for task in self.tasks.values() for label in spellings(task)}

    @cached_property
    def _by_name(self) -> dict[str, Task]:
        tasks = self.asked.items()
        return {fold(name): task for key, task in tasks for name in (key, *task.called)}

    def task(self, name: str) -> Task | None:
        """The recipe's task that a file calls by this name."""
        return self._by_name.get(fold(name))

    def sole_task(self, name: str = UNNAMED_TASK, spans: bool = False) -> str:
        """The task of answers that do not name theirs: the only one that they can belong to."""
        fitting = [key for key, task in self.asked.items() if (task.kind == "span") == spans]
        return fitting[0] if len(fitting) == 1 and not self.task(name) else name


def spellings(task: Task) -> set[str]:
    return {fold(label) for label in (*task.labels, *task.spellings)}
