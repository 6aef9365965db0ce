"""The steps of a task's cascade. Each decides the items that the steps before it left open."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from icefire.errors import suggest
from icefire.recipe.base import Settings

ADJUDICATOR = "adjudicator"
"""Answers under this name are decisions, never votes."""

PLACEHOLDERS = {
    "label": "LABEL",
    "label_or_leader": "the leading label (or only LABEL)",
    "label_or_each": "each label (or only LABEL)",
    "share": "SHARE",
    "quota": "SHARE of the votes, or VOTES votes",
    "order": "ORDER",
    "cuts": "the labels of AT_MOST and AT_LEAST with LABEL between, or else the nearest label",
    "checkers": " (CHECKERS or more)",
}


class Definition(NamedTuple):
    """What a rule does, in the words of the help, the manual and the card."""

    single: str = ""  # a rule is for those kinds of task that it has words for
    multi: str = ""
    span: str = ""
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()

    def in_general(self) -> Iterator[tuple[str, str]]:
        """Each kind of task that the rule is for, and its words with the settings in capitals."""
        kinds = {"single": self.single, "multi": self.multi, "span": self.span}
        return ((kind, words.format(**PLACEHOLDERS)) for kind, words in kinds.items() if words)


def _for_all_kinds(words: str, takes: tuple[str, ...] = ()) -> Definition:
    return Definition(words, words, words, takes=takes)


_MAIN = "the main annotator's answer, but the item is dropped if all its checkers{checkers} agree"
RULES = {
    "unanimous": Definition(
        single="the label that got every vote",
        multi="each label that everyone chose, and none that no one chose",
        span="the spans, if everyone marked the same ones",
    ),
    "majority": Definition(
        single="the label with more than half of the votes",
        multi="each label that more than half chose, and none that fewer than half chose",
        span="the characters that more than half of the annotators marked",
    ),
    "plurality": Definition(single="the label with more votes than any other"),
    "threshold": Definition(
        single="{label_or_leader} if it has at least {quota}",
        multi="each label with at least {quota}",
        takes=("share", "votes", "label"),
    ),
    "any": Definition(
        single="{label} if anyone chose it",
        multi="{label_or_each} that anyone chose",
        takes=("label",),
    ),
    "fixed": Definition(
        single="{label} for whatever is still open",
        multi="no label that is still open, and {label} if no other remains",
        needs=("label",),
    ),
    "priority": Definition(single="the first of {order} that anyone chose", needs=("order",)),
    "tie_break": Definition(
        single="the first of {order} among the labels with the most votes", needs=("order",)
    ),
    "mean": Definition(single="by the mean rating: {cuts}", takes=("at_most", "at_least", "label")),
    "main": Definition(
        single=f"{_MAIN} on another",
        multi=f"{_MAIN} against it on a label",
        needs=("annotator",),
        takes=("checkers",),
    ),
    "adjudicator": _for_all_kinds("the adjudicator's answer", takes=("annotator",)),
    "model": Definition(
        single="the likeliest label, by a model of each annotator's reliability",
        multi="each label that is likelier than not, by a model of each annotator's reliability",
    ),
    "identical_spans": Definition(
        span="each span given with identical ends by at least {share} of the annotators who "
        "marked anything",
        takes=("share",),
    ),
    "character_share": Definition(
        span="the characters that at least {share} of the annotators marked", takes=("share",)
    ),
    "lexicon": Definition(span="the matches of the lexicon, which no person has checked"),
    "union": Definition(span="the characters that anyone marked"),
    "intersection": Definition(span="the characters that everyone marked"),
    "unresolved": _for_all_kinds("no label for whatever is still open"),
    "drop": _for_all_kinds("whatever is still open is removed from the dataset"),
}


class Rule(Settings):
    """Written as its name alone, or as a table when it has settings."""

    rule: str
    """The rule's name."""
    label: str | None = None
    """The label that `any` and `threshold` look for, or that `fixed` and `mean` fall back on."""
    share: float | None = Field(None, gt=0, le=1)
    """The least share of the votes. For spans it is one half unless given."""
    votes: int | None = Field(None, ge=1)
    """The least number of votes, for `threshold`."""
    order: list[str] = []
    """Labels, the strongest first."""
    at_most: dict[str, float] = {}
    """For `mean`, the labels of low ratings: `{ negative = 2.4 }`."""
    at_least: dict[str, float] = {}
    """For `mean`, the labels of high ratings: `{ positive = 3.6 }`."""
    annotator: str | None = None
    """The main annotator or the adjudicator, as the source names them. It is never released."""
    checkers: int = Field(1, ge=1)
    """For `main`, the fewest checkers who can have an item dropped."""
    min_annotators: int = Field(1, ge=1)
    """Leave open the items that fewer annotators answered."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"rule": value} if isinstance(value, str) else value

    @field_validator("rule")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in RULES:
            raise ValueError(f'"{name}" is not a rule. {suggest(name, RULES)}')
        return name

    @model_validator(mode="after")
    def _has_its_settings(self) -> Self:
        if faults := list(self._faults()):
            raise ValueError(f'rule "{self.rule}" {" and ".join(faults)}')
        return self

    def _faults(self) -> Iterator[str]:
        definition = RULES[self.rule]
        given = self.model_dump(exclude_defaults=True).keys() - {"rule", "min_annotators"}
        yield from (f"needs `{name}`" for name in definition.needs if name not in given)
        for name in sorted(given - {*definition.needs, *definition.takes}):
            yield f"has no use for `{name}`"
        if self.rule == "threshold" and not given & {"share", "votes"}:
            yield "needs `share` or `votes`"
        if self.at_most and self.at_least:
            low, high = max(self.at_most.values()), min(self.at_least.values())
            if low >= high:
                yield "needs each `at_most` to be below each `at_least`"

    @property
    def named_labels(self) -> list[str]:
        return [*filter(None, [self.label]), *self.order, *self.at_most, *self.at_least]

    def describe(self, kind: str, none: str | None = None) -> str:
        """This step in plain words. It names no annotator, because it goes on the card."""
        label = self.label and f'"{self.label}"'
        share = f"{100 * (self.share or 0.5):.4g}%"
        quota = [self.share and f"{share} of the votes", self.votes and f"{self.votes} votes"]
        cuts = [
            *(f'"{name}" up to {cut:g}' for name, cut in self.at_most.items()),
            *(f'"{name}" from {cut:g}' for name, cut in self.at_least.items()),
            label and f"otherwise {label}",
        ]
        words: str = getattr(RULES[self.rule], kind).format(
            label=label,
            label_or_leader=label or "the leading label",
            label_or_each=f"each {label} label" if label else "each label",
            share=share,
            quota=" and ".join(str(part) for part in quota if part),
            order=", ".join(f'"{name}"' for name in self.order),
            cuts=", ".join(filter(None, cuts)) or "the nearest label",
            checkers=f" ({self.checkers} or more)" if self.checkers > 1 else "",
        )
        enough = f"with {self.min_annotators} or more annotators, " * (self.min_annotators > 1)
        sentence = enough + words
        if none and self.rule in ("any", "threshold"):
            sentence += f', but "{none}" only when no other remains'
        return f"{sentence[0].upper()}{sentence[1:]}."
