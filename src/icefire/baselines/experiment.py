"""Train and test on the dataset's splits or on folds, with nothing of a test set in training."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from icefire.baselines.examples import Example, Examples, Head
from icefire.baselines.model import Model, Train
from icefire.baselines.reading import Built
from icefire.baselines.scores import Tally
from icefire.errors import IcefireError
from icefire.terminal import progress


@dataclass(frozen=True)
class Part:
    """One task of one dataset. Its examples' head may be another task's, which it shares."""

    built: Built
    task: str
    examples: Examples

    @property
    def name(self) -> str:
        return f"{self.built.manifest.name}:{self.task}"

    @property
    def teaches(self) -> bool:
        return _teaches(self.built, self.task)


class Run(NamedTuple):
    fold: int
    seed: int
    tally: Tally
    seconds: float  # of CPU time, in training


@dataclass(frozen=True)
class Experiment:
    parts: Sequence[Part]
    folds: int | None = None
    seeds: int = 1

    @classmethod
    def of(
        cls, tasks: Sequence[tuple[Built, str]], folds: int | None = None, seeds: int = 1
    ) -> "Experiment":
        """A task that is only a test set brings along the task that teaches its labels."""
        parts: dict[tuple[str, str], Part] = {}
        for built, task in tasks:
            teacher = _teacher(built, task)
            taught = built.examples(teacher, folds)
            own = taught if task == teacher else built.examples(task, folds)
            for name, examples in ((task, replace(own, head=taught.head)), (teacher, taught)):
                parts.setdefault((built.manifest.name, name), Part(built, name, examples))
        heads: dict[str, Head] = {}
        for part in parts.values():
            head = part.examples.head
            if heads.setdefault(head.task, head) != head:
                raise IcefireError(
                    f"{part.name} has other labels than the task of that name in an earlier "
                    "dataset. Rename one, or give both the same labels in the same order."
                )
        return cls(list(parts.values()), folds, seeds)

    def run(self, train: Train) -> tuple[list[list[Run]], Model]:
        """Each part's runs, and the model of the last one."""
        runs: list[list[Run]] = [[] for _ in self.parts]
        rounds = list(product(range(self.folds or 1), range(self.seeds)))
        tests = {fold: self._tests(fold) for fold in range(self.folds or 1)}
        for part, *own in zip(self.parts, *tests.values(), strict=True):
            if not any(own):
                advice = (
                    "Label more items." if self.folds else "Add --folds 5, or label more items."
                )
                raise IcefireError(f"{part.name} has no items to test on. {advice}")
        for fold, seed in progress(rounds, "Training and testing") if rounds[1:] else rounds:
            start = time.process_time()
            model = train(self.training(fold), seed)
            seconds = time.process_time() - start
            for own_runs, test in zip(runs, tests[fold], strict=True):
                if test:
                    verdicts = model.predict(test.head.task, test.texts)
                    own_runs.append(Run(fold, seed, Tally.of(test, verdicts), seconds))
        return runs, model

    def training(self, fold: int = 0) -> list[Examples]:
        """For each head, what is neither held out nor a copy of a held-out text."""
        held = {item.text for part in self.parts for item in self._held(part, fold)}
        pooled: dict[Head, list[Example]] = defaultdict(list)
        for number, part in enumerate(self.parts):
            if part.teaches:  # groups are numbered apart for each part
                pooled[part.examples.head] += [
                    item._replace(group=item.group * len(self.parts) + number)
                    for item in part.examples.items
                    if item.text not in held
                ]
        for head, items in pooled.items():
            if not items:
                raise IcefireError(f'Task "{head.task}" has no items to train on. Label more.')
        return [Examples(head, items) for head, items in pooled.items()]

    def _tests(self, fold: int) -> list[Examples]:
        """What a model chose for annotation is no fair sample, so it is never scored."""
        return [
            replace(part.examples, items=[i for i in self._held(part, fold) if not i.model_order])
            for part in self.parts
        ]

    def _held(self, part: Part, fold: int) -> Iterator[Example]:
        for item in part.examples.items:
            if item.fold == fold if self.folds else item.split == "test":
                yield item


def _teaches(built: Built, task: str) -> bool:
    return set(built.manifest.configs[task].splits) != {"test"}


def _teacher(built: Built, task: str) -> str:
    tasks = built.manifest.tasks
    alike = (
        name
        for name, other in tasks.items()
        if other.labelled
        and other.kind == tasks[task].kind == "span"
        and list(other.labels) == list(tasks[task].labels)
    )
    return next((name for name in (task, *alike) if _teaches(built, name)), task)
