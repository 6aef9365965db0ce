"""Whose turn it is: one request at a time for each service, with a pause after it.

The turn is a lock file and the pause is on disk, so both hold across threads, across commands
that run at once, and across a kill.
"""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from icefire.collect.page import Page
from icefire.collect.refusals import Halted
from icefire.files import write_text

PATIENCE_SECONDS = 600
LONGEST_PAUSE = 30 * 86400


@dataclass
class Turn:
    pause: float  # The holder lengthens it when the server asks for that.


@contextmanager
def take_turn(folder: Path, service: str, delay: float) -> Iterator[Turn]:
    path = folder / f"{quote(service, safe='')}.json"
    with FileLock(path.with_suffix(".lock")):
        _wait(service, _seconds_left(path, delay))
        turn = Turn(delay)
        _record(path, turn)
        try:
            yield turn
        finally:
            _record(path, turn)


def retry_after(page: Page) -> float:
    """The seconds that a server asks us to stay away for. A date is read by its own clock."""
    value = page.headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        now = _moment(page.headers.get("date", "")) or time.time()
        seconds = (_moment(value) or now) - now
    return 0 if math.isnan(seconds) else seconds


def _moment(http_date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(http_date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _seconds_left(path: Path, delay: float) -> float:
    with suppress(FileNotFoundError, ValueError):
        last = json.loads(path.read_bytes())
        return float(max(last["pause"], delay) - max(0, time.time() - last["ended"]))
    return 0


def _record(path: Path, turn: Turn) -> None:
    pause = min(turn.pause, LONGEST_PAUSE)
    write_text(path, json.dumps({"format": 1, "ended": time.time(), "pause": pause}))


def _wait(service: str, seconds: float) -> None:
    if seconds > PATIENCE_SECONDS:
        until = datetime.fromtimestamp(time.time() + min(seconds, LONGEST_PAUSE), UTC)
        raise Halted(f"{service} asks for a pause until {until:%Y-%m-%d %H:%M} UTC. Go on then.")
    time.sleep(max(0, seconds))
