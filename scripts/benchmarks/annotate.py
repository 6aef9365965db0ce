"""How long the next item takes to arrive, and whether killing the server loses an answer.

    python scripts/benchmarks/annotate.py

The comments are made up. Twenty annotators answer at once; each wait runs from sending an answer,
which is synced to disk, to having the next page. The server is then killed in mid-flight.
The sizes are served at the same time, so that whatever else the machine does slows them alike.
"""

import csv
import os
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from threading import Barrier
from typing import NamedTuple
from urllib.parse import urlsplit

from icefire.store import open_store
from icefire.terminal import results, table
from icefire.workspace import Workspace

SIZES = (5_000, 50_000)
ANNOTATORS = [f"ann{number}" for number in range(20)]
# Mean seconds of reading before each answer: seconds that this pace is kept up.
PACES = {3.0: 60, 0.5: 20, 0.0: 5}
ICEFIRE = (sys.executable, "-m", "icefire")
RECIPE = """
title = "Bench"
language = "is"
include = ["tasks/ice_and_fire.toml"]
files = [{ name = "comments.csv", comments = {} }]
privacy.model = "none"
release.source_ids = true
"""


class Receipt(NamedTuple):
    annotator: str
    item: str
    milliseconds: float


def make_workspace(root: Path, size: int) -> None:
    draw = random.Random(0)
    words = ["".join(draw.choices("aeiouklmnrstvð", k=draw.randint(2, 9))) for _ in range(5000)]
    for folder in ("builders", "data/bench"):
        (root / folder).mkdir(parents=True)
    (root / "builders/bench.toml").write_text(RECIPE)
    with (root / "data/bench/comments.csv").open("w", encoding="utf-8", newline="") as file:
        rows = (
            (n, n // 10, "2024-05-01", " ".join(draw.choices(words, k=40))) for n in range(size)
        )
        csv.writer(file).writerows([("id", "thread", "created", "text"), *rows])
    invitation = [*ICEFIRE, "invite", "bench", *ANNOTATORS]
    subprocess.run(invitation, cwd=root, check=True, capture_output=True)


def annotate(line: str, pause: float) -> list[Receipt]:
    """Answer under one printed link until the server is gone."""
    address, annotator = line.split()
    link, draw, receipts = urlsplit(address), random.Random(annotator), []
    connection = HTTPConnection(link.netloc)
    path, headers = f"{link.path}toxicity", {"Content-Type": "application/x-www-form-urlencoded"}
    try:
        connection.request("GET", path)
        page = connection.getresponse().read().decode()
        while shown := re.search(r'name="item" value="(\d+)"', page):
            time.sleep(draw.uniform(0, 2 * pause))
            started = time.perf_counter()
            connection.request("POST", path, f"item={shown[1]}&answer.toxicity=not_toxic", headers)
            response = connection.getresponse()
            page = response.read().decode()
            if response.status == 200:
                receipts.append(
                    Receipt(annotator, shown[1], 1000 * (time.perf_counter() - started))
                )
    except (OSError, HTTPException):
        pass
    return receipts


def cpu_milliseconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return 1000 * (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(root: Path, pause: float, ready: Barrier) -> list[object]:
    command = [*ICEFIRE, "annotate", "bench", "--port", "0"]
    server = subprocess.Popen(command, cwd=root, text=True, stdout=subprocess.PIPE)
    with server, ThreadPoolExecutor(len(ANNOTATORS)) as pool:
        assert server.stdout
        links = [server.stdout.readline() for _ in ANNOTATORS]
        ready.wait()
        if not all(links):
            sys.exit("The server did not start.")
        at_start = cpu_milliseconds(server.pid)
        sessions = [pool.submit(annotate, link, pause) for link in links]
        time.sleep(PACES[pause])
        cpu = cpu_milliseconds(server.pid) - at_start
        server.kill()
    receipts = [receipt for session in sessions for receipt in session.result()]
    with open_store(Workspace(root), "bench") as store:
        stored = {(answer.annotator, answer.item) for answer in store.answers()}
    cuts = quantiles((receipt.milliseconds for receipt in receipts), n=100)
    lost = sum(receipt[:2] not in stored for receipt in receipts)
    times = (f"{taken:.1f}" for taken in (cuts[49], cuts[94], cpu / len(receipts)))
    return [int(root.name), pause, len(receipts), *times, lost]


def main() -> None:
    rows: list[list[object]] = []
    with TemporaryDirectory() as folder, ThreadPoolExecutor(len(SIZES)) as pool:
        roots = [Path(folder, str(size)) for size in SIZES]
        for root, size in zip(roots, SIZES, strict=True):
            make_workspace(root, size)
        for pause in PACES:
            rows += pool.map(partial(measure, pause=pause, ready=Barrier(len(roots))), roots)
    header = ["Items", "Pause, s", "Answers", "Median, ms", "95%, ms", "CPU, ms", "Lost"]
    results.print(table(header, rows))
    results.print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
