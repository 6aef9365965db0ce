"""What icefire knows about each language. The facts are in `languages.toml`."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    code_page: str = "cp1252"  # what Excel on Windows saves as "CSV"
    phone_regions: Sequence[str] = ()


@cache
def language(code: str) -> Language:
    """The language with this ISO 639 code. One that is not listed gets the defaults."""
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return Language(code, **listed.get(code, {"name": code}))
