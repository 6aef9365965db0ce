"""The files that a dataset is read from."""

from typing import Literal, Self

from pydantic import Field, model_validator

from icefire.recipe.base import Settings
from icefire.recipe.columns import CommentColumns
from icefire.recipe.lexicon import WordList
from icefire.recipe.votes import VoteColumns
from icefire.records import Split


class SourceFile(Settings):
    name: str = Field(pattern=r"^[^/\\.][^\\:]*$")
    """Its path under `data/<dataset>/`. A `*` matches several files."""
    hub: str | None = None
    """The Hub dataset, `owner/name`, that holds a file of this name."""
    url: str | None = None
    """Where to download it. `{revision}` is filled in."""
    revision: str | None = None
    """The commit to download."""
    size: int | None = None
    """The size in bytes of the pinned file."""
    sha256: str | None = None
    """The checksum of the pinned file."""
    obtain: str = ""
    """How to get a file that cannot be downloaded."""
    optional: bool = False
    """Build without it when it is absent."""
    header: list[str] = []
    """The column names of a table that has no header row."""
    source: str | None = None
    """The source that its comments are counted under."""
    split: Split | None = None
    """The official split that all its comments belong to."""
    comments: CommentColumns | None = None
    """Read comments from it. `{}` recognises the format and obvious headers."""
    votes: VoteColumns | None = None
    """Read votes from it. `{}` recognises the format and obvious headers."""
    check: str | None = None
    """The check set whose items it answers, if icefire did not draw that set."""
    documents: Literal["files", "lines"] | None = None
    """Read TEI, CoNLL-U, CoNLL and plain text from it, and take these as plain text's documents."""
    lexicon: WordList | None = None
    """Read expressions from it. `{}` takes categories from a `category` column or file names."""

    @model_validator(mode="after")
    def _is_pinned_and_local(self) -> Self:
        if ".." in self.name.split("/"):
            raise ValueError("name must stay inside the dataset's folder; remove the `..`")
        if self.hub and not self.revision:
            raise ValueError("a Hub file needs a revision, so that every build reads the same")
        return self
