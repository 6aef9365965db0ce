"""Measure how well the anonymiser finds names: evaluate.py --data DIR.

The shipped network has learned from every labelled sentence, so this runs the trial network that
build.py fits without the held-out parts. It writes the figures that dataset cards quote.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import corpora
from corpora import Sentence, Stretch, text_of
from keyboards import unaccented

from icefire.privacy import Anonymiser
from icefire.privacy.names import tagger

TRIAL_NETWORK = Path(__file__).parents[2] / ".names_cache" / "network.npz"

Finder = Callable[[list[str]], Sequence[Sequence[Sequence[Any]]]]  # start, end and kind per find

TYPING: dict[str, Callable[[str], str]] = {
    "as written": str,
    "lower case": str.lower,
    "capitals": str.upper,
    "no accents": lambda text: unaccented(text)[1],
}
GENRES = {
    "is_greynir": "news sentences from GreynirCorpus",
    "hr_uner": "news and web sentences from Universal NER",
    "sq_kote_silver": "sentences of edited prose from the Kote corpus, with model-labelled names",
    "da_danplus_social": "social media posts from DaN+",
    "en_wnut17": "social media comments from WNUT-17",
}


def score(find: Finder, sentences: list[Sentence], typing: str) -> tuple[float, float]:
    """The share of names with every letter masked, and of masked characters that are in a name."""
    retyped = [[Stretch(TYPING[typing](text), label) for text, label in s] for s in sentences]
    caught = masked = rightly_masked = 0
    for sentence, found in zip(retyped, find(list(map(text_of, retyped))), strict=True):
        covered = {at for span in found if span[2] == "person" for at in range(*span[:2])}
        offset = 0
        for text, label in sentence:
            characters = list(enumerate(text, offset))
            offset += len(text)
            hidden = sum(at in covered and not c.isspace() for at, c in characters)
            masked += hidden * (label != "HANDLE")
            if label == "PERSON":
                caught += all(at in covered for at, c in characters if c.isalpha())
                rightly_masked += hidden
    return caught / count_names(sentences), rightly_masked / max(masked, 1)


def count_names(sentences: list[Sentence]) -> int:
    return sum(label == "PERSON" for sentence in sentences for _, label in sentence)


def cell(find: Finder, sentences: list[Sentence], typing: str) -> str:
    return "/".join(f"{100 * share:.0f}" for share in score(find, sentences, typing))


def evaluate(data: Path) -> None:
    tagger.NETWORK = TRIAL_NETWORK
    _report(data)
    _write_card_figures(data)


def _report(data: Path) -> None:
    print("| set | names |", " | ".join(TYPING), "|\n|---|---|" + "---|" * len(TYPING))
    for language, names in corpora.SETS.items():
        find = Anonymiser(language).find
        for name in names:
            sentences = corpora.read(data, name, "held-out")
            cells = " | ".join(cell(find, sentences, typing) for typing in TYPING)
            print(f"| {name} | {count_names(sentences)} | {cells} |")


def _write_card_figures(data: Path) -> None:
    figures = {}
    for name, genre in GENRES.items():
        language, sentences = name[:2], corpora.read(data, name, "held-out")
        recall, precision = score(Anonymiser(language).find, sentences, "as written")
        figures[language] = {
            "recall": round(recall, 3),
            "precision": round(precision, 3),
            "method": f"{count_names(sentences)} names in {len(sentences)} held-out {genre}, "
            "with the model trained again without them; "
            "a name counts as found when every letter is masked",
        }
    tagger.MEASURED.write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of labelled sets")
    if not TRIAL_NETWORK.exists():
        parser.error("There is no trial network. Run build.py first.")
    evaluate(parser.parse_args().data)
