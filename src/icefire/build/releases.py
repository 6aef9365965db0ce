"""Find a release by what a user calls it."""

import re
from pathlib import Path

import pyarrow as pa

from icefire.build.job import Job
from icefire.errors import IcefireError
from icefire.release.diff import fingerprint
from icefire.release.history import published_fingerprint, published_versions
from icefire.release.hub import fetch
from icefire.release.manifest import MANIFEST, read_manifest
from icefire.workspace import Workspace

ON_THE_HUB = re.compile(r"(\w[\w.-]*/[\w.-]+)@(v?\d+\.\d+\.\d+)")


def locate(release: str, patterns: list[str] | None = None) -> Path:
    """A folder, or `owner/name@version`. A mistyped path is never sent to the Hub."""
    if not Path(release).exists() and (named := ON_THE_HUB.fullmatch(release)):
        return fetch(named[1], named[2], patterns)
    return Path(release)


def fingerprint_of(release: str) -> pa.Table:
    folder = locate(release, [MANIFEST, "data/default/*"])
    return fingerprint(folder, read_manifest(folder))


def last_published(release: str, workspace: Workspace) -> pa.Table:
    """The fingerprint of the latest published version of the dataset in a folder."""
    name = read_manifest(Path(release)).name
    records = Job(workspace, workspace.recipe(name)).published
    if not (versions := list(published_versions(records))):
        raise IcefireError(f"{name} has not been published from here. Name two releases.")
    return published_fingerprint(records, versions[-1])
