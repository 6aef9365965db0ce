"""Fine-tune an encoder on one task or several, and keep its best state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers import get_scheduler

from icefire.baselines.examples import Example, Examples, Head
from icefire.baselines.marking import best_cut, covering
from icefire.baselines.neural.loading import device
from icefire.baselines.neural.network import Network, Window
from icefire.baselines.scores import Tally
from icefire.recipe.baselines import FineTuning
from icefire.terminal import console, progress
from icefire.words import tokenise

IGNORED = -100
SORTED_TOGETHER = 50  # batches; similar lengths save padding, and small pools keep chance


@dataclass(frozen=True)
class Lesson:
    """One head's training windows, with what it should output for each."""

    head: Head
    windows: list[Window]
    targets: list[Any]
    weights: Any

    def batches(self, size: int, draw: np.random.Generator) -> Iterator[list[int]]:
        order, pool = draw.permutation(len(self.windows)).tolist(), size * SORTED_TOGETHER
        for start in range(0, len(order), pool):
            rows = sorted(order[start : start + pool], key=lambda n: len(self.windows[n].pieces))
            yield from (rows[first : first + size] for first in range(0, len(rows), size))

    def loss(self, network: Network, rows: list[int]) -> Any:
        logits = network.logits(self.head, [self.windows[row] for row in rows])
        wanted = [self.targets[row] for row in rows]
        targets = torch.nn.utils.rnn.pad_sequence(wanted, True, IGNORED).to(device())
        smoothing = network.settings.label_smoothing
        if self.head.kind == "multi":
            smoothed = targets * (1 - smoothing) + smoothing / 2
            return functional.binary_cross_entropy_with_logits(
                logits, smoothed, pos_weight=self.weights
            )
        known = targets != IGNORED
        logits, targets = logits.view(*targets.shape, -1)[known], targets[known]
        losses = functional.cross_entropy(
            logits, targets, reduction="none", label_smoothing=smoothing
        )
        # By the true label alone: torch's own weights would smooth towards the rarest labels.
        weights = 1 if self.weights is None else self.weights[targets]
        return (losses * weights).sum() / max(1, len(targets))


def fine_tune(settings: FineTuning, tasks: Sequence[Examples], seed: int) -> Network:
    torch.manual_seed(seed)
    draw = np.random.default_rng(seed)
    network = Network.new(settings, [task.head for task in tasks])
    fitted, held = zip(*(task.held_out() for task in tasks), strict=True)
    most = settings.most_items or np.inf
    lessons = [_lesson(network, own.where(draw.permutation(len(own)) < most)) for own in fitted]
    steps = []
    for _ in range(settings.epochs):
        epoch = [(one, rows) for one in lessons for rows in one.batches(settings.batch_size, draw)]
        steps += [epoch[n] for n in draw.permutation(len(epoch))]
    optimiser, schedule = _optimiser(network, len(steps))
    best, kept, waited = -1.0, None, 0
    for step, (lesson, rows) in enumerate(progress(steps, "Fine-tuning"), 1):
        network.modules.train()
        lesson.loss(network, rows).backward()
        torch.nn.utils.clip_grad_norm_(network.modules.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % (settings.check_every or len(epoch)) and step < len(steps):
            continue
        score = fmean(_check(network, examples) for examples in held)
        console.print(f"Step {step:,} of {len(steps):,}: {score:.3f} on validation items")
        waited = 0 if score > best else waited + 1
        if score >= best:  # a few validation items often tie, and then more training is better
            state = network.modules.state_dict().items()
            kept = {name: value.to("cpu", copy=True) for name, value in state}, dict(network.cuts)
            best = score
        if waited >= settings.patience:
            break
    if kept:
        network.modules.load_state_dict(kept[0])
        network.cuts = kept[1]
    return network


def _check(network: Network, held: Examples) -> float:
    head = held.head
    if head.kind != "span":
        return Tally.of(held, network.predict(head.task, held.texts)).score
    readings = network.read(head, held.texts)
    cut = network.cuts[head.task] = best_cut(held, readings)
    return Tally.of(held, list(map(cut.verdict, readings))).score


def _optimiser(network: Network, steps: int) -> tuple[Any, Any]:
    settings, parameters = network.settings, list(network.modules.parameters())
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, settings.learning_rate, fused=True)
    warmup = int(settings.warmup * steps)
    return optimiser, get_scheduler(settings.schedule, optimiser, warmup, steps)


def _lesson(network: Network, examples: Examples) -> Lesson:
    head, has_label = examples.head, examples.has_label
    windows = network.windows(head, examples.texts)
    if head.kind == "multi":
        targets = list(torch.tensor(has_label, dtype=torch.float32))
        weights = np.maximum((~has_label).sum(0), 1) / np.maximum(has_label.sum(0), 1)
    else:
        numbers = has_label.argmax(1)[:, None].tolist()
        if head.kind == "span":
            tags = [[*_tags(head, item), IGNORED] for item in examples.items]
            numbers = [[tags[row][owner] for owner in owners] for row, _, owners in windows]
        targets = list(map(torch.tensor, numbers))
        seen = np.concatenate(numbers)
        counts = np.bincount(seen[seen != IGNORED])
        weights = counts.sum() / np.maximum(counts * np.count_nonzero(counts), 1)
    tensor = torch.tensor(weights, dtype=torch.float32, device=device())
    return Lesson(head, windows, targets, tensor if network.settings.class_weights else None)


def _tags(head: Head, item: Example) -> list[int]:
    spans = covering(tokenise(item.text), item.gold.spans)
    return [
        2 * head.labels.index(span.kind) + 1 + (span == before) if span else 0
        for span, before in zip(spans, [None, *spans], strict=False)
    ]
