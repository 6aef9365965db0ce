"""Open a file that may be compressed."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import zstandard

from icefire.errors import IcefireError

CHUNK_BYTES = 2**16
MAX_PACKING = 200  # times smaller; comments pack about tenfold
SMALL_BYTES = 2**26  # may be packed at any ratio
OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError)


def open_unpacked(path: Path) -> io.BufferedReader:
    if path.suffix.lower() in (*OPENERS, ".zst"):
        return io.BufferedReader(_Unpacking(path))
    return path.open("rb")


def _chunks(path: Path) -> Iterator[bytes]:
    if opener := OPENERS.get(path.suffix.lower()):
        with opener(path) as file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")
    else:
        yield from _zstd_chunks(path)


def _zstd_chunks(path: Path) -> Iterator[bytes]:
    """The library's own reader ends without a word where a download was cut short."""
    # Reddit's dumps need a larger window than the default allows.
    unpacker = zstandard.ZstdDecompressor(max_window_size=2**31)
    frame = None
    with path.open("rb") as file:
        packed = b""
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
        self.allowed = max(SMALL_BYTES, MAX_PACKING * path.stat().st_size)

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
        self.allowed -= count
        if self.allowed < 0:
            raise IcefireError(
                f"{self.name}: it unpacks to over {MAX_PACKING} times its size. If you trust it, "
                "unpack it yourself."
            )
        return count
