"""What every model offers, and the simplest one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from icefire.baselines.examples import Examples, Head, Verdict
from icefire.errors import IcefireError


class Model(Protocol):
    @property
    def heads(self) -> Mapping[str, Head]:
        """By task."""

    def predict(self, task: str, texts: Sequence[str]) -> list[Verdict]: ...


Train = Callable[[Sequence[Examples], int], Model]  # from each task's examples, and a seed


@dataclass(frozen=True)
class Majority:
    """Always the commonest answer. In a span task it marks nothing."""

    heads: Mapping[str, Head]
    answers: Mapping[str, tuple[str, ...]]

    @classmethod
    def train(cls, tasks: Sequence[Examples], seed: int) -> "Majority":
        counts = {task.head.task: Counter(gold.labels for gold in task.gold) for task in tasks}
        answers = {task: seen.most_common(1)[0][0] for task, seen in counts.items()}
        return cls({task.head.task: task.head for task in tasks}, answers)

    def predict(self, task: str, texts: Sequence[str]) -> list[Verdict]:
        return [Verdict(self.answers[task])] * len(texts)


def check_pretrained(model: str) -> None:
    """Before a model from the Hub or a folder is loaded. A mistyped path never goes to the Hub."""
    path = Path(model)
    if path.parent != Path() and path.parent.is_dir() and not path.is_dir():
        raise IcefireError(f"{model}: there is no such folder. Check the path.")
    if not (find_spec("torch") and find_spec("transformers")):
        raise IcefireError(
            f'The model "{model}" needs torch and transformers. '
            "In icefire's folder, run: pip install '.[transformers]'"
        )
