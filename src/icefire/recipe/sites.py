"""The sites that `icefire scrape` collects from, and in whose name."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from icefire.recipe.base import Settings


class Site(Settings):
    start: list[str] = []
    """Where to begin: sites, sections or single threads; for YouTube, channels or videos."""
    profile: str | None = None
    """`youtube`, or a file in `scrapers/`. Without it, the kind of site is recognised."""
    source: str | None = None
    """The source that its comments are counted under. By default, the profile or the host."""
    delay: float = Field(1, gt=0, le=60)
    """Seconds between requests. Less than one holds only for a server on your own network."""
    api: bool = True
    """`false` reads the pages of a WordPress, Blogger or Discourse site instead of its API."""

    @field_validator("start", mode="before")
    @classmethod
    def _one_or_several(cls, start: object) -> object:
        return [start] if isinstance(start, str) else start

    @model_validator(mode="after")
    def _begins_somewhere(self) -> Self:
        if not self.start and self.profile in (None, "youtube"):
            raise ValueError('give the addresses to begin at: start = ["https://..."]')
        return self


class Scraping(Settings):
    contact: str | None = None
    """Your email or web address. Every request carries it, so that a site can reach you."""
    legal_basis: str | None = Field(None, pattern=r"\S")
    """Why you may mine sites that reserve that right. The card repeats it."""


def is_contact(text: str) -> bool:
    return bool(re.fullmatch(r"[!-~]+@[!-~]+\.[!-~]+|https?://[!-~]+\.[!-~]+", text))
