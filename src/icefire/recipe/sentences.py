"""Sentences as the items of a dataset."""

from collections.abc import Collection, Iterator

from icefire.errors import suggest
from icefire.recipe.base import Settings
from icefire.recipe.release import Release

PLACE_COLUMNS = ("document_id", "paragraph", "start", "end")


class Sentences(Settings):
    """With this table, even an empty one, each text is a document whose sentences are the items."""

    document_tasks: list[str] = []
    """Tasks about whole documents. With any, documents are released beside their sentences."""
    posts: bool = False
    """The documents are the articles that were scraped, and not the comments under them."""


def sentence_faults(settings: Sentences, tasks: Collection[str], release: Release) -> Iterator[str]:
    for name in settings.document_tasks:
        if name not in tasks:
            yield f'sentences.document_tasks: "{name}" is not a task. {suggest(name, tasks)}'
    for name in PLACE_COLUMNS:
        if name in tasks:
            yield f"tasks.{name}: a released column has this name. Rename the task."
    if not release.text:
        yield "release.text: sentences cannot be fetched again one by one. Release their text."
