"""The files of an export: one file, a folder or a zip, which is read without being extracted."""

import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from icefire.errors import IcefireError
from icefire.files import MAX_FILE_BYTES, check_readable

MAX_FILES = 500_000


@dataclass(frozen=True)
class Member:
    name: PurePosixPath  # starting with the name of the folder or zip that holds it
    open: Callable[[], IO[bytes]]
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

    def read(self, limit: int = -1) -> bytes:
        try:
            with self.open() as file:
                return file.read(limit)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise _damaged(self.place, error) from None


def members(path: Path) -> list[Member]:
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        top = PurePosixPath(path.resolve().name)
        return _wanted([_on_disk(top / file.relative_to(path).as_posix(), file) for file in files])
    member = _on_disk(PurePosixPath(path.name), path)
    return unzipped(member) if member.suffix == ".zip" else [member]


def unzipped(member: Member) -> list[Member]:
    try:
        archive = zipfile.ZipFile(member.path or io.BytesIO(member.read()))
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise _damaged(member.place, error) from None
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > MAX_FILE_BYTES:
        raise IcefireError(f"{member.place}: it unpacks to more than 2 GB. Export it in parts.")
    found = [
        Member(member.name / entry.filename.lstrip("/"), partial(archive.open, entry))
        for entry in entries
    ]
    return _wanted(sorted(found, key=lambda inner: inner.name))


def _on_disk(name: PurePosixPath, path: Path) -> Member:
    check_readable(path)
    return Member(name, lambda: path.open("rb"), path)


def _wanted(found: list[Member]) -> list[Member]:
    """Without what Finder, Excel and git leave behind."""
    litter = ("__MACOSX", ".", "~$")
    return [
        member
        for member in found
        if not any(part.startswith(litter) and part != ".argilla" for part in member.name.parts[1:])
    ]


def _damaged(place: str, error: Exception) -> IcefireError:
    return IcefireError(f"{place}: the zip cannot be read ({error}). Export it again.")
