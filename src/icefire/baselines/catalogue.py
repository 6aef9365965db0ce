"""The model that a name stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from icefire.baselines.linear import Linear
from icefire.baselines.model import Majority, Train, check_pretrained
from icefire.baselines.orthrus import SYSTEMS, Orthrus
from icefire.errors import IcefireError, suggest
from icefire.labels.lexicon import Lexicon
from icefire.labels.lexicon_lists import merge, read_list
from icefire.recipe.base import validate
from icefire.recipe.baselines import FineTuning

OWN: dict[str, Train] = {"linear": Linear.train, "tagger": Linear.train, "majority": Majority.train}


@dataclass(frozen=True)
class Trainer:
    name: str  # for the card, so never a path
    train: Train
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Catalogue:
    language: str
    recipes: Mapping[str, FineTuning]
    changes: Sequence[str] = ()  # to the settings of a fine-tuning, each "key=value"
    word_list: Path | None = None

    def trainer(self, name: str) -> Trainer:
        if name in self.recipes:
            return self._fine_tuner(self.recipes[name].model_dump(exclude_unset=True))
        if name in OWN:
            return Trainer(name, OWN[name])
        if name in SYSTEMS:
            return self._orthrus(name)
        known = [*OWN, *SYSTEMS, *self.recipes]
        if not Path(name).is_dir() and get_close_matches(name, known, cutoff=0.8):
            raise IcefireError(f'There is no model "{name}". {suggest(name, known)}')
        return self._fine_tuner({"model": name})

    def check_used(self, names: Sequence[str]) -> None:
        if self.word_list and not set(names) & set(SYSTEMS):
            raise IcefireError(f"--lexicon is for these models: {', '.join(SYSTEMS)}. Choose one.")
        if self.changes and not set(names) - ({*OWN, *SYSTEMS} - set(self.recipes)):
            raise IcefireError("--set is for transformers. Name one with --model.")

    def _orthrus(self, name: str) -> Trainer:
        if self.word_list is None:
            return Trainer(name, partial(Orthrus.train, name, None))
        entries = merge([(entry[:2] for entry in read_list(self.word_list, self.language))])
        train = partial(Orthrus.train, name, Lexicon(entries))
        return Trainer(name, train, {"list": self.word_list.name, "expressions": len(entries)})

    def _fine_tuner(self, values: dict[str, Any]) -> Trainer:
        values |= dict(change.partition("=")[::2] for change in self.changes)
        settings = validate(FineTuning, values, Path("--set"))
        check_pretrained(settings.model)
        from icefire.baselines.neural.training import fine_tune

        shown = settings.model_dump(exclude={"model"}, exclude_defaults=True)
        return Trainer(public_name(settings.model), partial(fine_tune, settings), shown)


def public_name(model: str) -> str:
    """A path may hold its owner's name, so a folder goes by its last part."""
    return Path(model).resolve().name if Path(model).exists() else model
