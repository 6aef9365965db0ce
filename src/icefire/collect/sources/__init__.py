"""The sources. Each reads pages and names requests; none can send one."""

from collections import Counter

from icefire.collect.refusals import Refused
from icefire.collect.source import Source
from icefire.collect.sources import profiled, website, youtube
from icefire.errors import IcefireError, raise_together, suggest
from icefire.recipe import Recipe
from icefire.recipe.base import read_toml, validate
from icefire.recipe.profile import Profile
from icefire.recipe.sites import Site
from icefire.workspace import Workspace


def sources_of(recipe: Recipe, workspace: Workspace) -> list[Source]:
    """The source of each of a recipe's sites. All their faults are reported together."""
    where = f"builders/{recipe.name}.toml"
    sources, faults = [], []
    for number, site in enumerate(recipe.sites, 1):
        try:
            sources.append(source_for(site, recipe.language, workspace))
        except IcefireError as error:
            faults.append(f"{where}, sites[{number}]: {error}")
    for name, count in Counter(source.name for source in sources).items():
        if count > 1:
            faults.append(f'{where}: {count} sites are called "{name}". Give each its own source.')
    if not recipe.sites:
        faults.append(f'{where} has no sites. Add [[sites]] and start = ["https://..."] to it.')
    raise_together(faults)
    return sources


def source_for(site: Site, language: str, workspace: Workspace) -> Source:
    try:
        source = _source(site, language, workspace)
        for start in source.starts:
            source.enter(start)
    except Refused as refusal:
        raise IcefireError(f"a start address cannot be used: {refusal}. Correct it.") from None
    if not source.starts:
        raise IcefireError('neither it nor its profile has addresses. Add start = ["https://..."].')
    return source


def _source(site: Site, language: str, workspace: Workspace) -> Source:
    if site.profile is None:
        return website.source(site, language)
    if site.profile == "youtube":
        return youtube.source(site, language)
    names = workspace.names("scrapers")
    path = workspace.find(f"scrapers/{site.profile}.toml") if site.profile in names else None
    if path is None:
        raise IcefireError(
            f"there is no profile scrapers/{site.profile}.toml. "
            f"{suggest(site.profile, [*names, 'youtube'])} "
            "WordPress, Blogger, Discourse and most other sites need none."
        )
    return profiled.source(site, validate(Profile, read_toml(path), path), language)
