"""Ask an English name tagger what the commonest capitalised words are, each on its own."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from icefire.privacy.names.network import Floats

MODEL = "dslim/bert-base-NER"


def person_shares(words: Sequence[str]) -> Floats:
    """The probability that each word names a person rather than a place, firm or thing."""
    tokeniser = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForTokenClassification.from_pretrained(MODEL, dtype=torch.bfloat16)
    model.requires_grad_(False)
    person = [model.config.label2id[label] for label in ("B-PER", "I-PER")]
    pieces = tokeniser([f"{word.title()} and" for word in words])["input_ids"]
    shares = np.zeros(len(words), np.float32)
    by_length = sorted(range(len(words)), key=lambda row: len(pieces[row]))
    for _, same_length in groupby(by_length, key=lambda row: len(pieces[row])):
        for rows in torch.tensor(list(same_length)).split(256):
            logits = model(torch.tensor([pieces[row] for row in rows])).logits
            shares[rows.numpy()] = logits[:, 1].float().softmax(1)[:, person].sum(1).numpy()
    return shares
