"""The emotions of a dataset's texts, label by label, as in Orthrus's Figure 1."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from icefire.baselines import saved
from icefire.baselines.examples import Floats, Verdict
from icefire.baselines.reading import Built
from icefire.baselines.suggesting import head_for
from icefire.corpus import rows_of
from icefire.errors import IcefireError
from icefire.labels.lexicon import Lexicon
from icefire.labels.lexicon_lists import read_list
from icefire.terminal import progress
from icefire.words import has_lemmatiser, tokenise


class Gauge(NamedTuple):
    emotions: Sequence[str]
    measure: Callable[[Sequence[str]], Floats]  # a row for each text, from 0 to 1


class Profile(NamedTuple):
    texts: int
    sums: dict[str, float]  # by emotion


def model_gauge(name: str) -> Gauge:
    model = saved.load(name)
    head = head_for(model, "emotion")
    if head.kind == "span":
        raise IcefireError(f"{name} marks spans. Name a model that classifies emotions.")
    return Gauge(
        head.labels, lambda texts: np.array([v.chances for v in model.predict(head.task, texts)])
    )


def list_gauge(path: Path, language: str) -> Gauge:
    """A text's emotions are its matches' shares. A word may be listed under several."""
    lists: dict[str, dict[str, None]] = defaultdict(dict)
    for expression, emotion, _ in read_list(path, language):
        lists[emotion][expression] = None
    lists.pop("", None)
    if len(lists) < 2:
        raise IcefireError(f"{path}: give each word's emotion in a column named `category`.")
    code = language if has_lemmatiser(language) else None
    lexicons = [Lexicon(words, code) for words in lists.values()]

    def shares(text: str) -> Floats:
        tokens = tokenise(text)
        counts = np.array([len(lexicon.locate(text, tokens)) for lexicon in lexicons])
        return np.asarray(counts / max(1, counts.sum()))

    return Gauge(
        list(lists), lambda texts: np.array(list(map(shares, progress(texts, "Matching"))))
    )


def profiles(built: Built, task: str | None, split: str | None, gauge: Gauge) -> dict[str, Profile]:
    """For all texts, and for those with each label of a task. Model-chosen items are left out."""
    has_labels = task or any(facts.labelled for facts in built.manifest.tasks.values())
    examples = built.examples(built.task(task)).items if has_labels else []
    chosen = {item.id for item in examples if item.model_order}
    rows = rows_of(built.items, "id", "text", "split")
    texts = {item: text for item, text, own in rows if split in (None, own) and item not in chosen}
    if not texts:
        raise IcefireError(f"{built.folder} has no {split} split. Leave out --split.")
    values = dict(zip(texts, gauge.measure(list(texts.values())), strict=True))
    groups = defaultdict(list)
    for item in examples:
        for name in _names(item.gold) if item.id in values else ():
            groups[name].append(values[item.id])
    return {
        name: Profile(len(rows), dict(zip(gauge.emotions, np.sum(rows, 0).tolist(), strict=True)))
        for name, rows in [("all texts", list(values.values())), *sorted(groups.items())]
    }


def _names(gold: Verdict) -> Sequence[str]:
    return gold.labels or ["with spans" if gold.spans else "nothing marked"]
