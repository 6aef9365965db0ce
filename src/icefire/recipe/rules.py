"""The steps of a task's cascade. Each decides the items that the steps before it left open."""

from typing import Any, Literal

from pydantic import model_validator

from icefire.recipe.base import Settings


class Rule(Settings):
    """Written as its name alone, or as a table when it has settings."""

    rule: Literal["unanimous", "majority", "plurality", "any", "fixed", "identical_spans"]
    label: str | None = None
    """The label that `any` looks for, or that `fixed` gives."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"rule": value} if isinstance(value, str) else value
