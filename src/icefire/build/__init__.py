"""Compose the stages: from a recipe to a folder that `load_dataset` reads."""

from icefire.build.dataset import build
from icefire.build.items import prepare
from icefire.build.job import Job, UnavailableError
from icefire.build.workers import Workers

__all__ = ["Job", "UnavailableError", "Workers", "build", "prepare"]
