"""Fit one network on all languages. icefire.privacy.names.network runs the same layers in NumPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from corpora import Sentence, text_of
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag

from icefire.privacy.names.features import FACT_ROWS, SHAPES, SPELLING_ROWS, describe
from icefire.privacy.names.lexicon import Fact, Lexicon
from icefire.privacy.names.network import DOUBT, REACH, Floats, windows
from icefire.privacy.names.tokens import Kind, Tokens

WIDTH, HIDDEN, ALONE = 32, 160, 0.5
WORD_DROPOUT, LIST_DROPOUT = 0.03, 0.3
STEPS_PER_EPOCH = 300
FACT_DROPOUT, SPELLING_DROPOUT, STATE_DROPOUT = 0.1, 0.55, 0.25
LEARNING_RATE, WEIGHT_DECAY = 0.008, 0.1
# In these layers each language may depart from the shared weights, though it learns more slowly.
OWN_LAYERS, OWN_PACE = ("facts", "shapes", "context_bias", "correction"), 0.5

Weights = dict[str, Floats]


class Batch(NamedTuple):
    """A row per token."""

    facts: Tensor
    spelling: Tensor
    shape: Tensor
    edge: Tensor
    target: Tensor
    counted: Tensor
    language: Tensor


class Model(nn.Module):  # type: ignore[misc]
    def __init__(self, languages: list[str]) -> None:
        super().__init__()
        seen = (2 * REACH + 1) * WIDTH
        self.languages = languages
        self.facts = nn.Parameter(torch.zeros(FACT_ROWS, WIDTH))  # unused rows compress away
        self.spelling = nn.Parameter(torch.randn(SPELLING_ROWS, WIDTH) * 0.02)
        self.projection = nn.Parameter(torch.randn(WIDTH, WIDTH) * WIDTH**-0.5)
        self.shapes = nn.Parameter(torch.randn(SHAPES, WIDTH) * 0.02)
        self.alone = nn.Parameter(torch.randn(WIDTH) * 0.1)
        self.context = nn.Parameter(torch.randn(seen, HIDDEN) * seen**-0.5)
        self.context_bias = nn.Parameter(torch.zeros(HIDDEN))
        self.correction = nn.Parameter(torch.randn(HIDDEN) * 0.02)
        self.departures = nn.ParameterDict(
            {name: torch.zeros(len(languages), *getattr(self, name).shape) for name in OWN_LAYERS}
        )

    def own(self, layer: str) -> Tensor:
        """Each language's version of a layer."""
        return getattr(self, layer).add(self.departures[layer], alpha=OWN_PACE)

    def forward(self, batch: Batch) -> Tensor:
        """The loss of the verdicts without context, plus that of the corrected ones."""
        state = self._read(batch)
        odds = state @ self.alone + DOUBT
        suspects = np.flatnonzero((odds > DOUBT) & batch.counted)
        around = torch.from_numpy(windows(suspects, batch.edge.numpy()))
        seen = state.index_select(0, around.flatten()).view(-1, len(self.context))
        bias, correction = (
            self.own(layer).index_select(0, batch.language[suspects])
            for layer in ("context_bias", "correction")
        )
        hidden = ((seen * _mask(seen, STATE_DROPOUT)) @ self.context + bias).relu()
        corrected = odds[suspects] + (hidden * _mask(hidden, STATE_DROPOUT) * correction).sum(1)
        loss = partial(binary_cross_entropy_with_logits, reduction="sum")
        alone = loss(odds, batch.target, batch.counted)
        return (ALONE * alone + loss(corrected, batch.target[suspects])) / len(odds)

    def _read(self, batch: Batch) -> Tensor:
        unknown = torch.rand(len(batch.facts), 1) < WORD_DROPOUT
        forgotten = unknown | (torch.rand(batch.facts.shape) < FACT_DROPOUT)
        forgotten[:, Fact.LISTS] |= torch.rand(len(forgotten)) < LIST_DROPOUT
        rows = batch.facts - forgotten * (batch.facts % 256) + batch.language[:, None] * FACT_ROWS
        words = embedding_bag(rows, self.own("facts").flatten(0, 1), mode="sum")
        kept = _mask(batch.spelling, SPELLING_DROPOUT)
        words += embedding_bag(batch.spelling, self.spelling, mode="sum", per_sample_weights=kept)
        shapes = self.own("shapes").flatten(0, 1)
        shapes = shapes.index_select(0, batch.shape + batch.language * SHAPES)
        return (words.relu() @ self.projection + shapes).relu() * ~batch.edge[:, None]

    def weights(self) -> Weights:
        layers = {n: w for n, w in self.named_parameters(recurse=False) if n not in OWN_LAYERS}
        for name in OWN_LAYERS:
            layers |= {
                f"{c}.{name}": w for c, w in zip(self.languages, self.own(name), strict=True)
            }
        return {name: layer.detach().numpy() for name, layer in layers.items()}


def train(
    comments: Callable[[str], list[Sentence]], lexicons: dict[str, Lexicon], epochs: int
) -> Weights:
    """`comments` gives one epoch's text in a language."""
    model = Model(list(lexicons))
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=epochs * STEPS_PER_EPOCH, pct_start=0.1
    )
    for _ in range(epochs):
        streams = [_encode(comments(code), lexicons, code) for code in lexicons]
        for batch in _mixed(streams):
            optimiser.zero_grad()
            model(batch).backward()
            optimiser.step()
            schedule.step()
    return model.weights()


def _mask(like: Tensor, dropout: float) -> Tensor:
    return (torch.rand(like.shape) > dropout) / (1 - dropout)


def _encode(comments: list[Sentence], lexicons: dict[str, Lexicon], language: str) -> Batch:
    tokens = Tokens([text_of(comment) for comment in comments])
    facts, spelling, word, shape = describe(tokens, lexicons[language], language)
    marks = "".join(
        " " + "".join((label or " ")[0] * len(text) for text, label in comment)
        for comment in comments
    )
    every = np.arange(len(word) - 1)
    starts = tokens.locate(every, every)[0] + tokens.edges[tokens.text[every]] + 1
    labels = np.append(np.frombuffer(marks.encode(), "S1")[starts], b" ")
    target = (labels == b"P").astype(np.float32)
    counted = (tokens.kind <= Kind.UPPER) & (labels != b"H")
    columns = facts.T[word], spelling.T[word], shape, tokens.kind == Kind.EDGE, target, counted
    number = torch.full(word.shape, list(lexicons).index(language))
    return Batch._make([*map(torch.from_numpy, columns), number])


def _mixed(streams: list[Batch]) -> Iterator[Batch]:
    """Batches that each hold a slice of every language."""
    slices = [[column.tensor_split(STEPS_PER_EPOCH) for column in stream] for stream in streams]
    for step in range(STEPS_PER_EPOCH):
        yield Batch(*(torch.cat([s[step] for s in column]) for column in zip(*slices, strict=True)))
