"""Which column of a table holds each part of a vote."""

from icefire.recipe.base import Settings


class VoteColumns(Settings):
    item: str | None = None
    """The id of the comment."""
    annotator: str | None = None
    """Who voted."""
    task: str | None = None
    """The task, in a table with a row per answer."""
    label: str | None = None
    """The answer, in a table with a row per answer."""
