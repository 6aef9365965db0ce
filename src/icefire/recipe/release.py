"""How a corpus is prepared, split and released."""

from typing import Literal, Self

from pydantic import Field, model_validator

from icefire.recipe.base import Settings

# Those of the Hub's licence names that suit data. It refuses a card with a name it does not know.
Licence = Literal[
    "cc0-1.0", "cc-by-2.0", "cc-by-2.5", "cc-by-3.0", "cc-by-4.0", "cc-by-sa-3.0", "cc-by-sa-4.0",
    "cc-by-nc-2.0", "cc-by-nc-3.0", "cc-by-nc-4.0", "cc-by-nd-4.0", "cc-by-nc-nd-3.0",
    "cc-by-nc-nd-4.0", "cc-by-nc-sa-2.0", "cc-by-nc-sa-3.0", "cc-by-nc-sa-4.0", "odc-by", "odbl",
    "pddl", "cdla-permissive-2.0", "cdla-sharing-1.0", "apache-2.0", "mit", "gpl-3.0", "openrail",
    "other", "unknown",
]  # fmt: skip
Extra = Literal["source", "thread", "parent", "author", "created", "post", "preceding"]


class Clean(Settings):
    remove: list[Literal["links", "emoji"]] = []
    """What is cut from the text, besides invisible characters."""
    duplicates: Literal["drop", "keep"] = "drop"
    """With `keep`, a copy is dropped only if another split has its text."""


class Sampling(Settings):
    share: float | None = Field(None, gt=0, le=1)
    """The share of the comments to annotate and release."""
    number: int | None = Field(None, gt=0)
    """Their number, instead of a share."""
    stratify: Literal["source", "thread"] | None = None
    """Draw the same share from each of these."""
    seed: int = 0
    """Another seed draws another sample."""

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.share is None) == (self.number is None):
            raise ValueError("give either share or number")
        return self

    def extends(self, earlier: Self) -> bool:
        """Whether what was drawn under the earlier settings belongs to this sample too."""
        smaller = 0 < (self.share or 0) < (earlier.share or 0)
        fewer = 0 < (self.number or 0) < (earlier.number or 0)
        return self.seed == earlier.seed and not smaller and not fewer


class Splits(Settings):
    validation: float = Field(0.1, ge=0, lt=1)
    """The share of items for validation."""
    test: float = Field(0.1, ge=0, lt=1)
    """The share of items for testing."""
    group: Literal["thread", "author"] = "thread"
    """Items that share this stay in one split. A document is its sentences' thread."""
    folds: int | None = Field(None, ge=2, le=100)
    """Add a `fold` column with this many grouped, stratified folds."""

    @model_validator(mode="after")
    def _leaves_training_data(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test leave nothing to train on; lower them")
        return self


class Release(Settings):
    columns: list[Extra] = []
    """What is released besides `id`, `text` and the labels."""
    source_ids: bool = False
    """Keep the ids of an already published source, instead of keyed hashes."""
    text: bool = True
    """If false, addresses and checksums take the place of the text; see `icefire hydrate`."""
    tags: bool = False
    """Also give span tasks as tokens with BIO tags, in their configs and as CoNLL files."""
    gated: bool = False
    """Make people ask for access on the Hub."""

    @model_validator(mode="after")
    def _has_no_stray_text(self) -> Self:
        if not self.text and {"post", "preceding"} & set(self.columns):
            raise ValueError("a release without text has no context; remove post and preceding")
        if not self.text and self.tags:
            raise ValueError("a release without text has no tokens; remove tags")
        return self
