"""The systems of Orthrus (Palomino et al., 2021): a word list, alone or joined with the tagger."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from icefire.baselines.examples import Examples, Floats, Head, Verdict
from icefire.baselines.linear import Linear
from icefire.errors import IcefireError
from icefire.labels.lexicon import Lexicon
from icefire.labels.lexicon_learning import learn
from icefire.records import Span
from icefire.tables import fold

SYSTEMS = ("lexicon", "union", "intersection")


@dataclass(frozen=True)
class Orthrus:
    system: str
    heads: Mapping[str, Head]
    lexicons: Mapping[str, Lexicon]
    tagger: Linear

    @classmethod
    def train(
        cls, system: str, given: Lexicon | None, tasks: Sequence[Examples], seed: int
    ) -> Self:
        """Without a given list, each task's is learned from its training spans."""
        lexicons = {}
        for task in tasks:
            if task.head.kind != "span":
                raise IcefireError(
                    f'The model "{system}" marks spans, and task "{task.head.task}" has none. '
                    "Choose another model or task."
                )
            marked = ((item.text, item.gold.spans) for item in task.items)
            lexicons[task.head.task] = _typed(given, task.head) if given else learn(marked)
        tagger = Linear.train([] if system == "lexicon" else tasks, seed)
        return cls(system, {task.head.task: task.head for task in tasks}, lexicons, tagger)

    def predict(self, task: str, texts: Sequence[str]) -> list[Verdict]:
        listed = [Verdict(spans=tuple(self.lexicons[task].find(text))) for text in texts]
        if self.system == "lexicon":
            return listed
        pairs = zip(self.tagger.predict(task, texts), listed, strict=True)
        return [own._replace(spans=self._joined(own.spans, other.spans)) for own, other in pairs]

    def _joined(self, tagged: Sequence[Span], listed: Sequence[Span]) -> tuple[Span, ...]:
        """Character by character. Where both mark one, the tagger's span decides its type."""
        own, other = (
            {n: s for s in spans for n in range(s.start, s.end)} for spans in (tagged, listed)
        )
        marked = other | own if self.system == "union" else {n: own[n] for n in own if n in other}
        runs = groupby(enumerate(sorted(marked)), lambda pair: (pair[1] - pair[0], marked[pair[1]]))
        stretches = ([offset for _, offset in run] for _, run in runs)
        return tuple(Span(run[0], run[-1] + 1, marked[run[0]].kind) for run in stretches)

    def save(self, folder: Path) -> tuple[dict[str, Any], dict[str, Floats]]:
        entries = {task: lexicon.entries for task, lexicon in self.lexicons.items()}
        return {"system": self.system, "entries": entries}, self.tagger.save(folder)[1]

    @classmethod
    def load(
        cls, heads: Sequence[Head], facts: Mapping[str, Any], arrays: Mapping[str, Floats]
    ) -> Self:
        lexicons = {head.task: Lexicon(facts["entries"][head.task]) for head in heads}
        tagger = Linear.load([] if facts["system"] == "lexicon" else heads, arrays)
        return cls(facts["system"], {head.task: head for head in heads}, lexicons, tagger)


def _typed(lexicon: Lexicon, head: Head) -> Lexicon:
    """A list's categories as the task's labels, where it has more than one."""
    if len(head.labels) == 1:
        return Lexicon(dict.fromkeys(lexicon.entries, head.labels[0]))
    labels = {fold(label): label for label in head.labels}
    if not all(fold(category or "") in labels for category in lexicon.entries.values()):
        raise IcefireError(
            f'--lexicon: each category must be a label of "{head.task}": {", ".join(head.labels)}.'
        )
    return Lexicon({entry: labels[fold(own or "")] for entry, own in lexicon.entries.items()})
