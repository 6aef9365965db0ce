"""The questions that annotators answer."""

from collections.abc import Iterator, Mapping
from typing import Literal

from icefire.recipe.base import Settings
from icefire.recipe.rules import Rule


class Task(Settings):
    kind: Literal["single", "multi", "span"] = "single"
    """One label, any number of labels, or stretches of text whose types are the labels."""
    question: str = ""
    """What annotators are asked."""
    guidelines: str = ""
    """What annotators are told."""
    labels: list[str] = []
    """The released names, in the order of their class numbers."""
    spellings: dict[str, str] = {}
    """How the source writes each label: `{ "Jákvætt" = "positive" }`."""
    called: list[str] = []
    """The task's names in the source, where they differ."""
    none: str | None = None
    """In a multi-choice task, the label that means that no other applies."""
    when: dict[str, list[str]] = {}
    """The parent's answers that call for this question: `{ toxicity = ["toxic"] }`."""
    derived_from: str | None = None
    """Take each vote from this task's, mapping its labels through `spellings`."""
    rules: list[Rule] = [Rule(rule="majority")]
    """The cascade that turns votes into a label."""


def task_faults(tasks: Mapping[str, Task]) -> Iterator[str]:
    """Faults that lie between settings, each led by its place."""
    for name, task in tasks.items():
        for parent in task.when:
            if parent not in tasks:
                yield f'tasks.{name}.when: "{parent}" is not a task.'
