"""The anonymiser beside Presidio: speed, identifiers found, and names found.

    python scripts/benchmarks/anonymise.py --data DIR

It needs presidio-analyzer and spaCy's xx_ent_wiki_sm. Times are CPU time on one thread.
"""

import argparse
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
sys.path.append(str(Path(__file__).parents[1] / "names"))

import corpora
import tldextract
from evaluate import cell
from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
from presidio_analyzer.nlp_engine import NlpEngineProvider

from icefire.markup import html_to_text
from icefire.privacy import Anonymiser
from icefire.tables import read_table

Spans = Sequence[Sequence[Any]]  # start, end, kind
Tool = Callable[[list[str]], Sequence[Spans]]

COMMENTS = {
    "is": ("ice_and_fire/ice_and_fire_huggingface_dataset.csv", "comment_body"),
    "sq": ("albanian_comments/merged_labeled_dataset.csv", "Comment"),
    "en": ("toxic_spans/comments.csv", "comment_text"),
}
MOST_COMMENTS = 5000
IDENTIFIERS = (
    *("EMAIL_ADDRESS", "PHONE_NUMBER", "IBAN_CODE", "CREDIT_CARD", "IP_ADDRESS", "DOMAIN_NAME"),
    *("US_SSN", "STREET_ADDRESS"),
)


def presidio() -> Tool:
    import_module("xx_ent_wiki_sm")  # Presidio would download a missing model unasked
    # Otherwise the e-mail recogniser downloads a list of domain endings.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    models = [{"lang_code": "en", "model_name": "xx_ent_wiki_sm"}]
    provider = NlpEngineProvider(nlp_configuration={"nlp_engine_name": "spacy", "models": models})
    engine = BatchAnalyzerEngine(AnalyzerEngine(nlp_engine=provider.create_engine()))

    def find(texts: list[str]) -> list[Spans]:
        results = engine.analyze_iterator(texts, "en", batch_size=64)
        return [[(r.start, r.end, r.entity_type.lower()) for r in found] for found in results]

    find(["Load the model before the clock starts: a@example.com"])
    return find


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    gc.collect()  # so that neither tool pays for the other's garbage
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def speed(data: Path, peer: Tool) -> None:
    print("| comments | mean bytes | icefire, per second | Presidio | ratio |")
    for language, (file, column) in COMMENTS.items():
        bodies = dict.fromkeys(read_table(data / file).table[column].to_pylist())
        texts = [html_to_text(body) for body in list(bodies)[:MOST_COMMENTS]]
        anonymiser = Anonymiser(language)
        ours, theirs = seconds(anonymiser.find, texts), seconds(peer, texts)
        size = len("".join(texts).encode()) // len(texts)
        rates = f"{len(texts) / ours:,.0f} | {len(texts) / theirs:,.0f} | {theirs / ours:.0f}"
        print(f"| {len(texts):,} {language} | {size} | {rates} |")
    joined = "\n".join(texts)
    for megabytes in (1, 10):
        text = (joined * (megabytes * 10**6 // len(joined) + 1))[: megabytes * 10**6]
        print(f"One text of {megabytes} MB: {seconds(anonymiser.find, [text]):.1f} s")


def read_set(data: Path, name: str) -> tuple[list[str], list[Spans]]:
    with (data / "names" / name / "dev.jsonl").open(encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    return [record["text"] for record in records], [record["spans"] for record in records]


def positions(spans: Spans) -> set[int]:
    return {at for start, end, *_ in spans for at in range(start, end)}


def count_hidden(text: str, gold: Spans, masked: set[int], kind: str) -> int:
    """How many gold spans of a kind have every letter and digit masked."""
    spans = (range(start, end) for start, end, label in gold if label == kind)
    return sum(all(at in masked for at in span if text[at].isalnum()) for span in spans)


def identifiers(data: Path, peer: Tool) -> None:
    texts, golds = read_set(data, "en_presidio_synth")
    masks = [list(map(positions, tool(texts))) for tool in (Anonymiser("en").find, peer)]
    print("\n| kind | present | icefire | Presidio |")
    for kind in IDENTIFIERS:
        present = sum(span[2] == kind for gold in golds for span in gold)
        kinds = [kind] * len(texts)
        ours, theirs = (sum(map(count_hidden, texts, golds, masked, kinds)) for masked in masks)
        print(f"| {kind} | {present} | {ours} | {theirs} |")


def names(data: Path, peer: Tool) -> None:
    """The shipped network has learned from these sentences; names/evaluate.py scores icefire."""
    print("\n| Presidio's recall/precision | as written | lower case |")
    for sets in corpora.SETS.values():
        for name in sets:
            sentences = corpora.read(data / "names", name, "held-out")
            typings = ("as written", "lower case")
            cells = (cell(peer, sentences, typing) for typing in typings)
            print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, identifiers, names)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    peer = presidio()
    for name in [options.only] if options.only else parts:
        parts[name](options.data, peer)
