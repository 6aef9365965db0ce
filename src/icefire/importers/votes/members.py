"""The files of an export: one file, a folder or a zip, which is read without being extracted."""

import io
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from icefire.archives import Allowance, open_zip, unzipping
from icefire.errors import IcefireError
from icefire.files import check_readable


@dataclass(frozen=True)
class Member:
    name: PurePosixPath  # starting with the name of the folder or zip that holds it
    open: Callable[[], IO[bytes]]
    size: int
    allowance: Allowance  # of the file on disk that it is, or is inside
    path: Path | None = None  # None inside a zip

    @property
    def suffix(self) -> str:
        return self.name.suffix.lower()

    @property
    def place(self) -> str:
        return str(self.name)

    @property
    def folder(self) -> str:
        return (self.path.resolve() if self.path else self.name).parent.name

    def read(self, limit: int | None = None) -> bytes:
        with nullcontext() if self.path else unzipping(self.place), self.open() as file:
            return file.read(limit or self.size)


def members(path: Path) -> list[Member]:
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        top = PurePosixPath(path.resolve().name)
        return _wanted([_on_disk(top / file.relative_to(path).as_posix(), file) for file in files])
    member = _on_disk(PurePosixPath(path.name), path)
    return unzipped(member) if member.suffix == ".zip" else [member]


def members_of(paths: Sequence[Path]) -> list[Member]:
    """Several files are read like a folder. Where their names are alike, their folders tell."""
    paths = list({path.resolve(): path for path in paths}.values())
    if len(paths) == 1:
        return members(paths[0])
    if packed := [path for path in paths if path.is_dir() or path.suffix.lower() == ".zip"]:
        raise IcefireError(f"{packed[0]}: give one folder or zip by itself, or several files.")
    depth = 1 if len({path.stem for path in paths}) == len(paths) else 2
    return [_on_disk(PurePosixPath(*path.resolve().parts[-depth:]), path) for path in paths]


def unzipped(member: Member) -> list[Member]:
    archive = open_zip(member.path or io.BytesIO(member.read()), member.place, member.allowance)
    found = [
        Member(
            member.name / entry.filename.lstrip("/"),
            partial(archive.open, entry),
            entry.file_size,
            member.allowance,
        )
        for entry in archive.infolist()
        if not entry.filename.endswith("/")
    ]
    return _wanted(sorted(found, key=lambda inner: inner.name))


def _on_disk(name: PurePosixPath, path: Path) -> Member:
    check_readable(path)
    return Member(name, lambda: path.open("rb"), path.stat().st_size, Allowance(path), path)


def _wanted(found: list[Member]) -> list[Member]:
    """Without what Finder, Excel and git leave behind."""
    litter = ("__MACOSX", ".", "~$")
    return [
        member
        for member in found
        if not any(part.startswith(litter) and part != ".argilla" for part in member.name.parts[1:])
    ]
