"""Build labelled, anonymised comment corpora in small languages."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that the command line starts quickly.
_HOMES = {
    "Anonymiser": "privacy",
    "IcefireError": "errors",
    "Lexicon": "labels.lexicon",
    "agreement": "labels.frames",
    "alpha": "labels.frames",
    "extract_comments": "collect.extract",
    "reconcile": "labels.frames",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'icefire' has no attribute {name!r}")
    return getattr(import_module(f"icefire.{_HOMES[name]}"), name)
