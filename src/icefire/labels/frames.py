"""Agreement and reconciliation for pandas.

`votes` has the columns `item`, `annotator` and `label`, and `task` if there are several. A label
is a string or a number, or a list of them in a multi-choice task. A missing label is no vote.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import ANSWERS, TEXT, Corpus
from icefire.errors import IcefireError, raise_together, suggest
from icefire.labels import coefficients, standalone
from icefire.labels.agreement import Agreement, measure, on_scale
from icefire.labels.arrays import nest, whole
from icefire.labels.decide import decide
from icefire.labels.tidy import name_labels
from icefire.labels.votes import Votes
from icefire.recipe import Recipe

# What `agreement` can give a row for, and the field of `Agreement` that holds it.
BREAKDOWNS = {"label": "labels", "pair": "pairs", "annotator": "annotators"}
BREAKDOWNS |= {"confusion": "confusions"}


def agreement(
    votes: pd.DataFrame,
    by: str = "task",
    *,
    kind: str | None = None,
    scale: str = "nominal",
    order: Sequence[object] = (),
) -> pd.DataFrame:
    """A row for each "task", "label", "pair", "annotator" or "confusion"."""
    if by not in ("task", *BREAKDOWNS):
        raise IcefireError(f'by="{by}" is unknown. {suggest(by, ["task", *BREAKDOWNS])}')
    measured = measure(*_read(votes, kind, scale, order), alias=str)
    return pd.DataFrame(
        {"task": name, **row} for name, task in measured.items() for row in _rows(task, by)
    )


def _rows(task: Agreement, by: str) -> Iterator[dict[str, Any]]:
    if by == "task":
        nested = {"groups", *BREAKDOWNS.values()}
        yield {key: value for key, value in vars(task).items() if key not in nested}
    elif by == "label":
        yield from (
            {"label": name, **next(_rows(part, "task"))} for name, part in task.labels.items()
        )
    else:
        yield from map(asdict, getattr(task, BREAKDOWNS[by]))


def reconcile(
    votes: pd.DataFrame, rule: str | Sequence[str] = "majority", *, kind: str | None = None
) -> pd.DataFrame:
    """A row for each item, with `label`, `decided_by` and each label's probability.

    `rule` is one rule or a cascade, written as on the command line: `["unanimous", "fixed=0"]`.
    """
    corpus, recipe = _read(votes, kind)
    recipe = standalone.with_rules(recipe, [rule] if isinstance(rule, str) else rule, recipe.tasks)
    table = standalone.label_table(decide(corpus.answers, recipe), recipe)
    frame = table.drop_columns(["labels", "spans", "status"]).to_pandas()
    given = _originals(votes["label"].explode())
    labels = []
    for task, status, chosen in zip(
        *(table[column].to_pylist() for column in ("task", "status", "labels")), strict=True
    ):
        found = [given.get(label, label) for label in chosen]
        is_list = recipe.tasks[task].kind == "multi"
        labels.append(None if status != "labelled" else found if is_list else found[0])
    frame["item"] = frame["item"].map(_originals(votes["item"]))
    frame.insert(2, "label", pd.Series(labels, dtype=object if None in labels else None))
    return frame if "task" in votes else frame.drop(columns="task")


def alpha(
    votes: pd.DataFrame, *, scale: str = "nominal", order: Sequence[object] = ()
) -> coefficients.Estimate:
    """Only Krippendorff's alpha and its interval, for one single-choice task, and much sooner."""
    if "task" in votes and votes["task"].nunique() > 1:
        raise IcefireError("These votes have several tasks. Select one, or use `agreement`.")
    answers = _answers(votes[votes.columns.drop("task", errors="ignore")])
    task = standalone.guess_task("label", answers, "single", scale, list(map(str, order)))
    corpus, faults = name_labels(Corpus(answers=answers), {"label": task})
    raise_together(faults)
    counted = on_scale(Votes.of(corpus.answers, task), task)
    return coefficients.alpha(counted.tallies[counted.answered > 1], task.scale, task.numbers)


def _read(
    votes: pd.DataFrame, kind: str | None, scale: str = "nominal", order: Sequence[object] = ()
) -> tuple[Corpus, Recipe]:
    answers = _answers(votes)
    recipe = standalone.guess_recipe(answers, kind, scale, list(map(str, order)))
    return standalone.tidy_alone(Corpus(answers=answers), recipe), recipe


def _answers(votes: pd.DataFrame) -> pa.Table:
    raise_together(
        f'The votes need one column "{name}". {suggest(name, map(str, votes.columns))}'
        for name in ("item", "annotator", "label")
        if list(votes.columns).count(name) != 1
    )
    votes = votes.dropna(subset="label") if votes["label"].hasnans else votes
    if votes.empty:
        raise IcefireError("The votes hold no label. Give a row for each answer.")
    named = [name for name in ("item", "annotator", "task") if name in votes]
    raise_together(
        f"Row {votes[name].isna().idxmax()} of the votes has no {name}. Fill it in, or remove it."
        for name in named
        if votes[name].hasnans
    )
    constants: dict[str, Any] = {"task": "label", "spans": [], "origin": "human", "context": []}
    constants |= {"skipped": False, "flagged": False, "place": ""}
    columns = {name: _strings(votes[name]) for name in named} | {"labels": _lists(votes["label"])}
    for name in constants.keys() - columns.keys():
        columns[name] = pa.repeat(pa.scalar(constants[name], ANSWERS.field(name).type), len(votes))
    return pa.table(columns, ANSWERS)


def _lists(labels: pd.Series) -> pa.ListArray:
    rows = np.arange(len(labels))
    if labels.dtype == object:
        labels = labels.reset_index(drop=True).explode().dropna()
        return nest(labels.index.to_numpy(), _strings(labels), len(rows))
    return nest(rows, _strings(labels), len(rows))


def _strings(column: pd.Series) -> pa.Array:
    plain = pd.api.types.is_integer_dtype(column) or isinstance(column.dtype, pd.StringDtype)
    return whole(pc.cast(pa.array(column if plain else column.astype(str)), TEXT))


def _originals(column: pd.Series) -> dict[str, Any]:
    distinct = column.dropna().drop_duplicates()
    return dict(zip(_strings(distinct).to_pylist(), distinct, strict=True))
