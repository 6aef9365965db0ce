"""Where pretrained models come from, and where they run."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from transformers.utils import logging

from icefire.errors import IcefireError


@cache
def device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@contextmanager
def fetching(name: str) -> Iterator[None]:
    logging.set_verbosity_error()  # an encoder without its pretraining head is what is wanted
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, ImportError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise IcefireError(
            f'The model "{name}" could not be loaded: {reason} '
            "Check its name and the connection, or give a folder that holds it."
        ) from None
