"""Rebuild every name model: build.py --data DIR. docs/name-models.md lists what to install."""

import argparse
from pathlib import Path
from random import Random

import corpora
import numpy as np
import torch
from augment import Commenter
from evaluate import TRIAL_NETWORK, evaluate
from lexicons import Table, build_tables, to_lexicon
from train import Weights, train

from icefire.privacy.names.lexicon import Lexicon
from icefire.privacy.names.tagger import MODELS, NETWORK

EPOCHS = 20
MADE_UP_REMARKS = {"is": 1000, "hr": 1000, "sq": 2000, "da": 1000, "en": 1000}  # per epoch
DEV_REPEATS = 3  # the dev files are small, but hold the only Albanian and Danish social text


def fit(
    data: Path, tables: dict[str, Table], lexicons: dict[str, Lexicon], dev: list[corpora.Part]
) -> Weights:
    parts: list[corpora.Part] = ["train", *dev * DEV_REPEATS]
    torch.manual_seed(0)
    random = Random(0)
    commenters = {
        language: Commenter(language, table, random) for language, table in tables.items()
    }
    sentences = {
        language: [s for name in names for part in parts for s in corpora.read(data, name, part)]
        for language, names in corpora.SETS.items()
    }
    return train(
        lambda language: commenters[language].write(sentences[language], MADE_UP_REMARKS[language]),
        lexicons,
        EPOCHS,
    )


def save_network(weights: Weights, path: Path) -> None:
    halves = {name: layer.astype(np.float16) for name, layer in weights.items()}
    path.parent.mkdir(exist_ok=True)
    np.savez_compressed(path, allow_pickle=False, **halves)


def save_lexicons(lexicons: dict[str, Lexicon]) -> None:
    for language, lexicon in lexicons.items():
        # Small steps between keys, and facts stored column by column, compress best.
        steps = np.diff(lexicon.keys, prepend=np.uint32(0))
        facts = lexicon.facts.T.copy()
        np.savez_compressed(MODELS / f"{language}.npz", key_steps=steps, facts=facts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of labelled sets")
    data = parser.parse_args().data
    torch.manual_seed(0)
    tables = build_tables(data)
    lexicons = {language: to_lexicon(table) for language, table in tables.items()}
    save_lexicons(lexicons)
    save_network(fit(data, tables, lexicons, ["tune"]), TRIAL_NETWORK)
    save_network(fit(data, tables, lexicons, ["tune", "held-out"]), NETWORK)
    evaluate(data)


if __name__ == "__main__":
    main()
