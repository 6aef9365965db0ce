"""The workspace's secret, from which ids and pseudonyms are derived."""

import hashlib
import os
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from filelock import FileLock

from icefire.errors import IcefireError
from icefire.files import replacing

PREFIX = "icefire-key-1:"


@dataclass(frozen=True)
class Key:
    secret: bytes = field(repr=False)

    @classmethod
    def load(cls, private: Path) -> Self:
        """The key in a private folder. It is made on first use, and never again."""
        path = private / "key"
        with FileLock(private / "key.lock"):
            if not path.exists():
                _create(path)
        stored = path.read_text(encoding="ascii", errors="replace").strip()
        digits = stored.removeprefix(PREFIX)
        if not stored.startswith(PREFIX) or len(digits) != 64 or digits.strip("0123456789abcdef"):
            raise IcefireError(f"{path}: the key is damaged. Restore it from your backup.")
        return cls(bytes.fromhex(digits))

    def digest(self, purpose: str, value: str) -> str:
        """Sixteen hex digits that nobody without the key can link to `value`."""
        message = f"{purpose}\0{value}".encode()
        return hashlib.blake2b(message, key=self.secret, digest_size=8).hexdigest()


def _create(path: Path) -> None:
    for dependent in (*path.parent.glob("*/store.sqlite"), *path.parent.glob("*/splits.lock")):
        raise IcefireError(
            f"{path} is missing, but {dependent} was made with it. Restore the key from your "
            "backup: a new one would change every id and forget every erasure."
        )
    with replacing(path) as draft:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        with os.fdopen(descriptor, "w") as file:
            file.write(f"{PREFIX}{secrets.token_hex(32)}\n")
