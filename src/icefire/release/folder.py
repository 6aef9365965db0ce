"""A built folder appears whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from icefire.errors import IcefireError
from icefire.release.manifest import MANIFEST, files_in, read_manifest

DESKTOP_LITTER = {".DS_Store", "Thumbs.db"}


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Give an empty folder that takes the place of `folder` if the block succeeds."""
    draft, old = (folder.with_name(f".{folder.name}.{state}") for state in ("draft", "old"))
    if old.exists() and not folder.exists():  # an earlier run stopped between the two renames
        old.rename(folder)
    for leftover in (draft, old):
        shutil.rmtree(leftover, ignore_errors=True)
    _check_replaceable(folder)
    draft.mkdir(parents=True)
    try:
        yield draft
        if folder.exists():
            folder.rename(old)
        draft.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


def _check_replaceable(folder: Path) -> None:
    if folder.is_symlink() or folder.is_file():
        raise IcefireError(f"{folder} is not a plain folder. Move it, or build with --out DIR.")
    built = {MANIFEST, *read_manifest(folder).files} if (folder / MANIFEST).exists() else set()
    foreign = [name for name in files_in(folder) if name not in built]
    if foreign := [name for name in foreign if Path(name).name not in DESKTOP_LITTER]:
        raise IcefireError(
            f"{folder} holds {foreign[0]}, which icefire did not write and a build would delete. "
            "Move your own files out of it, or build with --out DIR."
        )
