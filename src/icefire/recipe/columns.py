"""Which column of a table holds each part of a comment."""

from icefire.recipe.base import Settings


class CommentColumns(Settings):
    text: str | None = None
    """The comment itself."""
    id: str | None = None
    """The source's id, which votes refer to."""
    thread: str | None = None
    """The post that it was written under."""
    author: str | None = None
    """The author's display name."""
    source: str | None = None
    """The site or page that it comes from."""
