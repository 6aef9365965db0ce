"""Small workspaces to build from, and ways to read what was built."""

import csv
import json
import random
import shutil
from pathlib import Path

import pyarrow.parquet as pq

from icefire.release.prose import Prose

SAMPLES = Path(__file__).parents[1] / "builders" / "samples"
ICE_FILE = "ice_and_fire_huggingface_dataset.csv"
RECIPE = """
title = "Mini"
language = "en"
licence = "CC BY 4.0"
{settings}

[[files]]
name = "votes.csv"
votes = {{ item = "id", annotator = "annotator", label = "label" }}
comments = {{ id = "id", text = "text", thread = "thread", author = "author", source = "source" }}

[tasks.mood]
labels = ["calm", "cross", "rare"]
rules = ["majority", "unresolved"]
"""
WORDS = """bus park road school plan tax river bridge market library winter summer vote budget
train light water garden street noise late early cheap broken open closed slow lovely""".split()  # noqa: SIM905


def made_up_rows(count, seed=0, threads=None):
    draw = random.Random(seed)
    return [
        {
            "id": f"c{number}",
            "text": "the " + " ".join(draw.choices(WORDS, k=12)),
            "thread": f"t{draw.randrange(threads or count)}",
            "author": "",
            "source": draw.choice(["news", "forum"]),
            "annotator": "a1",
            "label": draw.choice(["calm", "calm", "cross"]),
        }
        for number in range(count)
    ]


def write_csv(path, rows):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def read_csv(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def mini(rows, settings=""):
    """The dataset `mini`, in the working directory."""
    Path("builders").mkdir(exist_ok=True)
    Path("builders/mini.toml").write_text(RECIPE.format(settings=settings), encoding="utf-8")
    write_csv("data/mini/votes.csv", rows)


def answer_prompts(dataset="mini"):
    Path("cards", dataset).mkdir(parents=True, exist_ok=True)
    answers = (f'{name} = "not recorded"\n' for name in Prose.model_fields)
    Path("cards", dataset, "prose.toml").write_text("".join(answers))


def sample_as_data(name):
    return Path(shutil.copytree(SAMPLES / name, Path("data") / name))


def manifest(folder):
    return json.loads((Path(folder) / "manifest.json").read_bytes())


def released(folder, config="default"):
    """Every row of a config, with its `split`."""
    return [
        row | {"split": split}
        for split, facts in manifest(folder)["configs"][config]["splits"].items()
        for file in facts["files"]
        for row in pq.read_table(Path(folder) / file).to_pylist()
    ]


def contents(folder, pattern="*"):
    files = (path for path in Path(folder).rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
