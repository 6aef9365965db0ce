"""A recipe: the one TOML file that describes a dataset."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from icefire.errors import raise_together
from icefire.recipe.base import Settings, read_toml, validate
from icefire.recipe.files import SourceFile
from icefire.recipe.privacy import Privacy
from icefire.recipe.release import Clean, Release, Sampling, Splits
from icefire.recipe.sites import Scraping, Site
from icefire.recipe.tasks import Task, task_faults


class Recipe(Settings):
    format: Literal[1] = 1
    """The version of the recipe format."""
    name: str = Field(pattern=r"^[A-Za-z0-9][\w-]*$")
    """The file's own name, without `.toml`. It need not be written."""
    title: str
    """The name on the card."""
    version: str = Field("1.0.0", pattern=r"^\d+\.\d+\.\d+$")
    """The dataset's version, `x.y.z`. Raise it when published rows change."""
    language: str = Field(pattern=r"^[a-z]{2,3}$")
    """The ISO 639 code of the comments' language."""
    licence: str = "unknown"
    """One of the Hub's licence names, such as `cc-by-4.0`."""
    files: list[SourceFile] = []
    sites: list[Site] = []
    scraping: Scraping = Scraping()
    privacy: Privacy = Privacy()
    clean: Clean = Clean()
    sampling: Sampling | None = None
    tasks: dict[str, Task] = {}
    retired_tasks: list[str] = []
    """Tasks in the source whose answers are left out and counted."""
    splits: Splits = Splits()
    release: Release = Release()


def read_recipe(path: Path) -> Recipe:
    recipe = validate(Recipe, read_toml(path) | {"name": path.stem}, path)
    raise_together(f"{path}, {fault}" for fault in task_faults(recipe.tasks))
    return recipe
