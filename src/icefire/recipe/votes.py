"""Which column of a table holds each part of a vote."""

from typing import Self

from pydantic import Field, model_validator

from icefire.recipe.base import Settings
from icefire.records import Origin


class VoteColumns(Settings):
    """A column that is not named is looked for under its usual headers. `""` says there is none."""

    item: str | None = None
    """The id of the comment. In a tool's export, the field of the uploaded data that holds it."""
    annotator: str | None = None
    """Who voted."""
    by: str | None = None
    """Who cast all the votes of the file: a name, `{file}` or `{folder}`."""
    task: str | None = None
    """The task, in a table with a row per answer."""
    label: str | None = None
    """The answer, in a table with a row per answer."""
    annotators: list[str] = []
    """The columns of a table with a column per annotator."""
    tasks: dict[str, str | list[str]] = {}
    """Each task's column. `"type.{label}"` or a list stands for columns of ticks, one for each
    label, and `"tone_{annotator}"` for a column per annotator."""
    separator: str | None = Field(None, min_length=1)
    """What parts several labels in one cell."""
    not_applicable: list[str] | None = None
    """Cells that are no answer. By default NULL, N/A, NA and NaN, unless they are labels."""
    origin: Origin = "human"
    """Whether people, a model or a lexicon gave the votes."""
    unfinished: bool = False
    """Also count INCEpTION documents that are not finished, and doccano texts without a mark."""

    @model_validator(mode="after")
    def _has_one_layout(self) -> Self:
        if sum(map(bool, (self.label, self.annotators, self.tasks))) > 1:
            raise ValueError("give only one of label, annotators and tasks")
        if sum(map(bool, (self.annotator, self.annotators, self.by))) > 1:
            raise ValueError("give only one of annotator, annotators and by")
        return self
