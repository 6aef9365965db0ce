"""A made-up dataset whose labels follow from its words."""

import json
import random
from pathlib import Path

from builds import WORDS, write_csv

RUDE = ("rubbish", "idiotic", "useless")
TOPICS = {"transport": "tram", "money": "euros"}
RECIPE = """
title = "Opinions"
language = "en"
splits.test = 0.25
{settings}

[[files]]
name = "rows.csv"
comments = {{}}
votes = {{}}

[tasks.mood]
question = "Is the writer cross?"
guidelines = "Rude words make a comment cross."
labels = ["calm", "cross"]

[tasks.topics]
kind = "multi"
labels = ["transport", "money", "other"]
none = "other"
"""


def opinions(count, seed=0):
    draw, rows = random.Random(seed), []
    for number in range(count):
        rude = draw.sample(RUDE, draw.random() < 0.35)
        topics = [topic for topic in TOPICS if draw.random() < 0.4]
        words = [*draw.choices(WORDS, k=9), *rude, *map(TOPICS.get, topics)]
        rows.append(
            {
                "id": f"c{number}",
                "text": "the " + " ".join(draw.sample(words, len(words))),
                "thread": f"t{number // 3}",
                "mood": "cross" if rude else "calm",
                "topics": ";".join(topics or ["other"]),
            }
        )
    return rows


def write_opinions(rows, settings="", name="opinions"):
    Path("builders").mkdir(exist_ok=True)
    Path(f"builders/{name}.toml").write_text(RECIPE.format(settings=settings), encoding="utf-8")
    write_csv(f"data/{name}/rows.csv", rows)


def baseline(icefire, *arguments):
    return json.loads(icefire("baseline", *arguments, "--json").out)
