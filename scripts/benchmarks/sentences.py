"""Join known sentences into paragraphs, cut them again, and score the boundaries that are found.

python scripts/benchmarks/sentences.py --data DIR     DIR holds names/{hr_uner,is_greynir}/dev.jsonl
"""

import argparse
import json
import time
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

from icefire.prepare.sentences import sentences

SETS = {"hr": "hr_uner", "is": "is_greynir"}
PER_PARAGRAPH = 50

Splitter = Callable[[str], Iterable[int]]  # gives where each sentence ends


def splitters(code: str) -> Iterator[tuple[str, Splitter]]:
    yield "icefire", lambda text: (span.end for spans in sentences(text, code) for span in spans)
    if find_spec("spacy"):
        nlp = import_module("spacy").blank(code)
        nlp.add_pipe("sentencizer")
        yield "spaCy sentencizer", lambda text: (part.end_char for part in nlp(text).sents)
    if code == "is" and find_spec("tokenizer"):
        split = import_module("tokenizer").split_into_sentences
        yield "Miðeind tokenizer", lambda text: accumulate(map(len, split(text, original=True)))


def read_sentences(path: Path) -> list[str]:
    return [json.loads(line)["text"].strip() for line in path.read_bytes().splitlines()]


def boundary_f1(known: list[str], split: Splitter) -> float:
    """The end of a paragraph is given, and so is not counted."""
    right = total = 0
    for first in range(0, len(known), PER_PARAGRAPH):
        parts = known[first : first + PER_PARAGRAPH]
        text = " ".join(parts)
        true = {end - 1 for end in accumulate(len(part) + 1 for part in parts[:-1])}
        found = set(split(text)) - {len(text)}
        right += len(true & found)
        total += len(true) + len(found)
    return 200 * right / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--part", default="dev")
    options = parser.parse_args()
    for code, name in SETS.items():
        known = read_sentences(options.data / "names" / name / f"{options.part}.jsonl")
        for tool, split in splitters(code):
            list(split("Warm. Up."))
            start = time.process_time()
            f1 = boundary_f1(known, split)
            seconds = time.process_time() - start
            print(f"{code}  {len(known):,} sentences  {tool:18} F1 {f1:.2f}  {seconds:.3f} s")


if __name__ == "__main__":
    main()
