"""The default model. It needs no download and no torch, and is a few arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from icefire.baselines import classifier, tagger
from icefire.baselines.examples import Examples, Floats, Head, Verdict


@dataclass(frozen=True)
class Linear:
    heads: Mapping[str, Head]
    weights: Mapping[str, Mapping[str, Floats]]  # by task

    @classmethod
    def train(cls, tasks: Sequence[Examples], seed: int) -> Self:
        weights = {
            task.head.task: (tagger.fit if task.head.kind == "span" else classifier.fit)(task, seed)
            for task in tasks
        }
        return cls({task.head.task: task.head for task in tasks}, weights)

    def predict(self, task: str, texts: Sequence[str]) -> list[Verdict]:
        head = self.heads[task]
        predict = tagger.predict if head.kind == "span" else classifier.predict
        return predict(head, self.weights[task], texts) if texts else []

    def save(self, folder: Path) -> tuple[dict[str, Any], dict[str, Floats]]:
        tasks = self.weights.items()
        return {}, {f"{task}.{name}": own[name] for task, own in tasks for name in own}

    @classmethod
    def load(cls, heads: Sequence[Head], arrays: Mapping[str, Floats]) -> Self:
        weights: dict[str, dict[str, Floats]] = {head.task: {} for head in heads}
        for key, array in arrays.items():
            task, _, name = key.partition(".")
            weights[task][name] = array
        return cls({head.task: head for head in heads}, weights)
