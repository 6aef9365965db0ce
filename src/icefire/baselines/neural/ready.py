"""A text classifier that someone else has trained, from the Hub or a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from transformers import AutoConfig, pipeline

from icefire.baselines.examples import Head, Verdict, choose
from icefire.baselines.neural.loading import device, fetching
from icefire.errors import IcefireError
from icefire.terminal import progress

TASK = "label"
LONGEST = 512  # tokens


@dataclass(frozen=True)
class Ready:
    heads: Mapping[str, Head]
    classify: Any

    @classmethod
    def load(cls, name: str) -> Self:
        with fetching(name):
            config = AutoConfig.from_pretrained(name)
            if not any("SequenceClassification" in kind for kind in config.architectures or ()):
                raise IcefireError(
                    f'"{name}" is no text classifier. Fine-tune it with `icefire baseline --save`.'
                )
            classify = pipeline("text-classification", name, device=device(), top_k=None)
        labels = tuple(label for _, label in sorted(config.id2label.items()))
        is_multi = config.problem_type == "multi_label_classification" or len(labels) == 1
        return cls({TASK: Head(TASK, "multi" if is_multi else "single", labels)}, classify)

    def predict(self, task: str, texts: Sequence[str]) -> list[Verdict]:
        head = self.heads[task]
        longest = min(LONGEST, self.classify.tokenizer.model_max_length)
        outputs = self.classify((text for text in texts), truncation=True, max_length=longest)
        chances = np.zeros((len(texts), len(head.labels)))
        for row, scores in enumerate(progress(outputs, "Predicting", len(texts))):
            for score in scores:
                chances[row, head.labels.index(score["label"])] = score["score"]
        return choose(head, chances, chances - 0.5)
