"""Packed files may unpack only to a size that real data could have. Nothing is extracted."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from icefire.errors import IcefireError
from icefire.files import MAX_FILE_BYTES

MAX_PACKING = 200  # times smaller; comments pack about tenfold
SMALL_BYTES = 2**26  # may be packed at any ratio
MAX_FILES = 500_000
# Python also answers a damaged zip with a failed seek, an unknown version or a call for a password.
ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class Allowance:
    """What a file may still unpack to, with any archives inside it."""

    def __init__(self, path: Path) -> None:
        self.path, self.spent = path, 0

    def spend(self, size: int, packed_so_far: int | None = None) -> None:
        """A stream is judged by the part that was read, so that a bomb is stopped early."""
        self.spent += size
        if self.spent <= SMALL_BYTES:
            return
        if self.spent > MAX_PACKING * (packed_so_far or self.path.stat().st_size):
            raise IcefireError(
                f"{self.path.name}: it unpacks to over {MAX_PACKING} times its size. If you trust "
                "it, unpack it yourself, or save a table as CSV."
            )


def open_zip(file: Path | IO[bytes], place: str, allowance: Allowance) -> ZipFile:
    """Read each entry in pieces, or up to its stated size: then it cannot turn out larger."""
    with unzipping(place):
        archive = ZipFile(file)
        entries = archive.infolist()
        # Python unpacks the other methods without any bound.
        if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
            raise BadZipFile("it is not packed with Deflate")
    size = sum(entry.file_size for entry in entries)
    if size > MAX_FILE_BYTES or len(entries) > MAX_FILES:
        raise IcefireError(
            f"{place}: it unpacks to more than 2 GB or {MAX_FILES:,} files. Save it in parts."
        )
    allowance.spend(size)
    return archive


@contextmanager
def unzipping(place: str) -> Iterator[None]:
    try:
        yield
    except ZIP_DAMAGE as error:
        raise IcefireError(
            f"{place}: it is damaged, and the zip cannot be read ({error}). Save it again."
        ) from None
