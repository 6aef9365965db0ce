"""Open a file that may be compressed."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

import zstandard

from icefire.archives import Allowance
from icefire.errors import IcefireError

CHUNK_BYTES = 2**16
OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError)


def open_unpacked(path: Path) -> io.BufferedReader:
    if path.suffix.lower() in (*OPENERS, ".zst"):
        return io.BufferedReader(_Unpacking(path))
    return path.open("rb")


def _chunks(path: Path) -> Iterator[bytes]:
    allowance = Allowance(path)
    with path.open("rb") as file:
        if opener := OPENERS.get(path.suffix.lower()):
            chunks: Iterator[bytes] = iter(partial(opener(file).read, CHUNK_BYTES), b"")
        else:
            chunks = _zstd_chunks(file)
        for chunk in chunks:
            allowance.spend(len(chunk), file.tell())
            yield chunk


def _zstd_chunks(file: IO[bytes]) -> Iterator[bytes]:
    """The library's own reader ends without a word where a download was cut short."""
    # Reddit's dumps need a larger window than the default allows.
    unpacker = zstandard.ZstdDecompressor(max_window_size=2**31)
    frame, packed = None, b""
    while packed := packed or file.read(2**10):
        frame = frame or unpacker.decompressobj()
        yield frame.decompress(packed)
        packed, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    if frame:
        raise EOFError("it is cut short")


class _Unpacking(io.RawIOBase):
    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.chunks = filter(None, _chunks(path))
        self.chunk = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self.chunk = self.chunk or memoryview(next(self.chunks, b""))
        except DAMAGE as error:
            raise IcefireError(
                f"{self.name}: it cannot be unpacked ({error}). Get it again."
            ) from None
        count = min(len(buffer), len(self.chunk))
        buffer[:count], self.chunk = self.chunk[:count], self.chunk[count:]
        return count
