"""Spans that a word list marks, and the test sets that keep their evaluation honest."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import Field

from icefire.errors import suggest
from icefire.recipe.base import Settings
from icefire.recipe.tasks import Task


class WordList(Settings):
    category: str | None = None
    """The label of all its expressions, or `""` for none. By default, the list says."""
    categories: dict[str, str] = {}
    """The label for each of the list's own categories that is not one already."""
    skip: list[str] = []
    """Categories, or names of files, that are not used."""


class Unseen(Settings):
    task: str
    """The span task whose config holds the sentences with a reserved expression."""
    share: float = Field(0.05, gt=0, lt=1)
    """The share of the expressions that are reserved, and so never occur in training."""


class Gold(Settings):
    task: str
    """The span task in which people correct the lexicon's spans."""
    sources: list[str] = Field(min_length=1)
    """The sources that the sample is drawn from. Nothing else of theirs is released."""
    examples: int = Field(5, ge=1)
    """The most multi-word examples of a category, and the most single-word ones."""
    distance: int = Field(3, ge=0)
    """The fewest edits between the first words of a category's examples."""


class Labelling(Settings):
    task: str
    """The span task that the lexicon answers. Its answers count if `origins` has `lexicon`."""
    match: Literal["lemmas", "forms"] = "lemmas"
    """Whether an expression matches in any inflection, or only as it is written."""
    unmatched: Literal["keep", "drop"] = "keep"
    """What becomes of items without a match."""
    thin: dict[str, Annotated[float, Field(ge=0, le=1)]] = {}
    """The share of items to drop, by frequent label. An item is as safe as its safest label."""
    unseen: Unseen | None = None
    gold: Gold | None = None

    @property
    def test_tasks(self) -> list[str]:
        return [part.task for part in (self.unseen, self.gold) if part]

    def describe(self) -> Iterator[str]:
        """Sentences for the card."""
        yield f"A lexicon was matched against word {self.match}, the longest expression first."
        for label, share in self.thin.items():
            yield f"About {share:.0%} of the items with only {label} were left out."
        if unseen := self.unseen:
            yield (
                f"About {unseen.share:.0%} of the expressions were reserved: items with one are in "
                f"the test split of {unseen.task}, wherever the rest of their thread is."
            )
        if gold := self.gold:
            yield (
                f"For {gold.task}, up to {gold.examples} multi-word and {gold.examples} "
                "single-word examples of each label were drawn from held-out sources, with first "
                f"words at least {gold.distance} edits apart. Those that people checked have spans."
            )


def labelling_faults(settings: Labelling, tasks: Mapping[str, Task]) -> Iterator[str]:
    names = [settings.task, *settings.test_tasks]
    spans = {name: task for name, task in tasks.items() if task.kind == "span"}
    if unknown := [name for name in names if name not in spans]:
        yield from (f'lexicon: "{x}" is not a span task. {suggest(x, spans)}' for x in unknown)
        return
    labels = spans[settings.task].labels
    if len(set(names)) < len(names):
        yield "lexicon: `task`, `unseen` and `gold` each need a task of their own. Add one."
    for name in settings.test_tasks:
        if spans[name].labels != labels:
            yield f'tasks.{name}.labels: they must be those of task "{settings.task}". Copy them.'
    if settings.gold and "lexicon" in spans[settings.gold.task].origins:
        yield f'tasks.{settings.gold.task}.origins: gold is people\'s work. Remove "lexicon".'
    for label in settings.thin:
        if label not in labels:
            yield f'lexicon.thin: "{label}" is not a label. {suggest(label, labels)}'
