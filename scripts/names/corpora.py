"""The labelled sentences, and their division into training, tuning and held-out parts."""

import json
from pathlib import Path
from typing import Literal, NamedTuple

Part = Literal["train", "tune", "held-out"]

SETS = {
    "is": ["is_greynir"],
    "hr": ["hr_uner"],
    "sq": ["sq_kote_silver"],
    "da": ["da_danplus_social", "da_uner"],
    "en": ["en_ewt", "en_wnut17", "en_btc"],
}
BLOCK = 40  # neighbouring sentences share names, so a dev file is divided in runs


class Stretch(NamedTuple):
    text: str
    label: str = ""  # PERSON, HANDLE or nothing


Sentence = list[Stretch]


def read(data: Path, name: str, part: Part) -> list[Sentence]:
    path = data / name / ("train.jsonl" if part == "train" else "dev.jsonl")
    if part == "train" and not path.exists():
        return []
    with path.open(encoding="utf-8") as lines:
        sentences = [_sentence(row["text"], row["spans"]) for row in map(json.loads, lines)]
    if part == "train":
        return sentences
    return [s for row, s in enumerate(sentences) if row // BLOCK % 2 == (part == "held-out")]


def text_of(sentence: Sentence) -> str:
    return "".join(stretch.text for stretch in sentence)


def _sentence(text: str, spans: list[tuple[int, int, str]]) -> Sentence:
    stretches, done = [], 0
    for start, end, label in sorted(spans):
        stretches += [Stretch(text[done:start]), Stretch(text[start:end], label)]
        done = end
    return [*stretches, Stretch(text[done:])]
