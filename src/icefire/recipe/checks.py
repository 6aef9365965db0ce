"""Sets of items that others annotate again, to check a main annotator."""

from collections.abc import Iterator, Mapping, Sequence

from pydantic import Field

from icefire.errors import suggest
from icefire.recipe.base import Settings
from icefire.recipe.files import SourceFile
from icefire.recipe.tasks import Task


class Check(Settings):
    """Drawn by `icefire batch --check`, from the items that the main annotator has answered."""

    number: int = Field(ge=1)
    """How many items the set has."""
    balance: str | None = None
    """Draw equally many for each of this task's labels, instead of at random."""

    def describe(self) -> str:
        return f"equally from each label of {self.balance}" if self.balance else "at random"


def main_annotators(tasks: Mapping[str, Task]) -> dict[str, str]:
    """For each task with the rule `main`, the annotator that it names."""
    return {
        name: rule.annotator
        for name, task in tasks.items()
        for rule in task.rules
        if rule.rule == "main" and rule.annotator
    }


def check_faults(
    checks: Mapping[str, Check], tasks: Mapping[str, Task], files: Sequence[SourceFile]
) -> Iterator[str]:
    for file in files:
        if file.check is not None and file.check not in checks:
            yield f'files: "{file.check}" is not a check set. Add a table [checks.{file.check}].'
    mains = main_annotators(tasks)
    if checks and len(set(mains.values())) != 1:
        rule = '{ rule = "main", annotator = "NAME" }'
        yield f"checks: they need one main annotator. Give each checked task the rule {rule}."
        return
    single = [name for name in mains if tasks[name].kind == "single"]
    for name, check in checks.items():
        if check.balance is None:
            continue
        if check.balance not in single:
            yield (
                f'checks.{name}.balance: "{check.balance}" is not a single-choice task with the '
                f'rule "main". {suggest(check.balance, single)}'
            )
        elif check.number % (labels := len(tasks[check.balance].labels) or 1):
            yield f"checks.{name}.number: {labels} labels cannot share it. Give a multiple."
