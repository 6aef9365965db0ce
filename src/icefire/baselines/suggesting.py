"""Let a trained model label a dataset's open items, and order its annotation queue."""

from collections.abc import Callable, Sequence

import numpy as np

from icefire.baselines import saved
from icefire.baselines.active import Order, priorities
from icefire.baselines.examples import Head, Verdict
from icefire.baselines.linear import Linear
from icefire.baselines.model import Model
from icefire.baselines.reading import Built
from icefire.baselines.votes import Shown, vote
from icefire.corpus import rows_of
from icefire.errors import IcefireError, raise_together, suggest
from icefire.recipe import Recipe
from icefire.recipe.tasks import Task
from icefire.records import Span
from icefire.release.tags import UNTYPED
from icefire.store import Store
from icefire.tables import fold

VOTER = "icefire suggest"  # whichever model it ran, so that new suggestions replace old ones


def train_on(built: Built, task: str) -> Model:
    """The default model. The test split stays unseen, so that it can judge the choices."""
    examples = built.examples(built.task(task))
    examples = examples.where([item.split != "test" for item in examples.items])
    if not examples:
        raise IcefireError(
            f'{built.folder}: "{task}" has labels only in the test split. Use --model.'
        )
    return Linear.train([examples], 0)


def head_for(model: Model, task: str) -> Head:
    """The model's head of that name, or its only one."""
    if task in model.heads:
        return model.heads[task]
    if len(model.heads) > 1:
        advice = suggest(task, model.heads)
        raise IcefireError(f"The model has several tasks, and none of that name. {advice}")
    return next(iter(model.heads.values()))


def translation(head: Head, name: str, task: Task) -> dict[str | None, str | None]:
    """The task's label for each of the model's. None for one that the task ignores."""
    if head.kind != task.kind and (head.kind, task.kind) != ("single", "multi"):
        raise IcefireError(
            f'The model is for a {head.kind} task, and "{name}" is a {task.kind} one. '
            "Choose another model or task."
        )
    meanings = {fold(UNTYPED): None} | task.meanings
    raise_together(
        f'The model\'s label "{label}" is none of task "{name}". Add it to its `spellings`.'
        for label in head.labels
        if task.labels and fold(label) not in meanings
    )
    return {label: meanings.get(fold(label)) for label in head.labels}


def marker(name: str, recipe: Recipe) -> tuple[str, Callable[[str], list[Span]]]:
    """The recipe's span task that a saved model fits, and a function that marks a text for it."""
    model = saved.load(name)
    tasks = [task for task, settings in recipe.tasks.items() if settings.kind == "span"]
    if not tasks:
        raise IcefireError(f"{recipe.name} has no span task to highlight. Choose another dataset.")
    task = next((task for task in tasks if task in model.heads), tasks[0])
    head = head_for(model, task)
    labels = translation(head, task, recipe.tasks[task])

    def find(text: str) -> list[Span]:
        [verdict] = model.predict(head.task, [text])
        return [span._replace(kind=labels[span.kind]) for span in verdict.spans]

    return task, find


def store_labels(
    store: Store,
    task: str,
    items: Sequence[Shown],
    verdicts: Sequence[Verdict],
    labels: dict[str | None, str | None],
) -> None:
    def translated(verdict: Verdict) -> Verdict | None:
        own = tuple(dict.fromkeys(filter(None, map(labels.get, verdict.labels))))
        spans = tuple(span._replace(kind=labels.get(span.kind)) for span in verdict.spans)
        return Verdict(own, spans) if own or not verdict.labels else None

    pairs = zip(items, map(translated, verdicts), strict=True)
    store.add(vote(item, task, VOTER, verdict, VOTER) for item, verdict in pairs)


def most_wanted(
    built: Built, head: Head, items: Sequence[Shown], verdicts: Sequence[Verdict], order: Order
) -> list[tuple[str, float]]:
    """Raw ids with their priorities, highest first. Only training items: the rest stay random."""
    if not any(verdict.chances for verdict in verdicts):
        raise IcefireError("A word list gives no chances to order by. Choose another model.")
    free = {
        item for item, split in rows_of(built.config("default"), "id", "split") if split == "train"
    }
    worth = priorities(head, verdicts, order)
    ranked = np.argsort(-worth, kind="stable")
    return [(items[n].raw_id, float(worth[n])) for n in ranked if items[n].id in free]


def store_order(store: Store, task: str, wanted: Sequence[tuple[str, float]]) -> None:
    with store.transaction():
        store.db.execute("DELETE FROM priorities WHERE task = ?", [task])
        rows = ((task, *row) for row in wanted)
        store.db.executemany("INSERT INTO priorities VALUES (?, ?, ?)", rows)
