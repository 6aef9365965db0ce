"""Which column of a table holds each part of a comment."""

from icefire.dates import Order
from icefire.recipe.base import Settings


class CommentColumns(Settings):
    """A column that is not named is looked for under its usual headers. `""` says there is none."""

    text: str | None = None
    """The comment itself."""
    id: str | None = None
    """The source's id, which votes refer to. Without one, a comment is known by its content."""
    thread: str | None = None
    """The id or address of the post that it was written under."""
    parent: str | None = None
    """The id of the comment that it answers."""
    author: str | None = None
    """The author's display name."""
    created: str | None = None
    """When it was written."""
    url: str | None = None
    """Its address."""
    source: str | None = None
    """The site or page that it comes from."""
    split: str | None = None
    """Its official split: train, validation (or dev) or test. Read only when named."""
    post_title: str | None = None
    """The title of its post."""
    post_text: str | None = None
    """The text of its post."""
    html: bool = False
    """The texts of comments and posts are HTML."""
    date_order: Order | None = None
    """`day-first` or `month-first`, for dates such as 3/4/2020."""
