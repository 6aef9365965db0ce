"""How the annotation page hands out items."""

from pydantic import Field

from icefire.recipe.base import Settings


class Annotation(Settings):
    overlap: float = Field(0.2, ge=0, le=1)
    """The share of the items that several annotators answer, so that agreement can be measured."""
    annotators: int = Field(2, ge=2, le=100)
    """How many answer each of those items."""
    by_group: bool = False
    """Give each thread or document whole to one of the `annotator_groups`. If none are named,
    agreement is measured for each set of annotators who share items."""
    daily_limit: int | None = Field(None, ge=1)
    """The most comments that one annotator is shown in a day."""
    one_at_a_time: bool = False
    """Always ask about a multi-choice task's labels one by one. Otherwise annotators choose."""
    suggest: bool = True
    """Where a model or a lexicon has answered, show that answer to be corrected."""
    translations: dict[str, dict[str, str]] = {}
    """By language code, a translation of any question, guideline, label or interface phrase."""
