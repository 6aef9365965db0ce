"""The card's tables on check sets, laid out as in Ajvazi and Hardmeier (2022), Tables 3 to 5."""

from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from icefire.build.checks import check_sets
from icefire.build.job import Job
from icefire.corpus import TEXT, Corpus
from icefire.labels import coefficients, decide
from icefire.labels.annotators import pair_reports
from icefire.labels.votes import Votes, adjudicators, votes_on
from icefire.recipe import Recipe
from icefire.recipe.checks import main_annotators
from icefire.release.manifest import Table

NO_SET = "in no set"
BEFORE = "before any item was removed"


def check_tables(given: Corpus, job: Job) -> Iterator[Table]:
    """`given` still has the items that checkers overruled. Without them, kappa would flatter."""
    recipe, answers = job.recipe, given.answers
    sets = check_sets(job, answers["item"]).fill_null(NO_SET)
    parts = {name: answers.filter(pc.equal(sets, name)) for name in (*recipe.checks, NO_SET)}
    if len(answers):
        yield _outcomes(parts, answers, recipe)
    mains = main_annotators(recipe.tasks)
    mains = {task: main for task, main in mains.items() if recipe.tasks[task].kind == "single"}
    votes = {
        name: {task: _votes(task, part, recipe) for task in mains} for name, part in parts.items()
    }
    checked = {
        name: by_task
        for name, by_task in votes.items()
        if any((some.answered > 1).any() for some in by_task.values())
    }
    checkers = sorted({who for by_task in checked.values() for who in _checkers(by_task, mains)})
    for name, by_task in checked.items():
        yield Table(
            title=f"Cohen's kappa with the main annotator ({name}), {BEFORE}, and the items that "
            "both answered",
            header=["Checker", *mains],
            rows=[
                [f"A{number}", *(_cohen(by_task[task], mains[task], who) for task in mains)]
                for number, who in enumerate(checkers, 1)
                if who in _checkers(by_task, mains)
            ],
        )
    if checked:
        yield Table(
            title=f"Fleiss' kappa among all annotators, {BEFORE}, and the items answered twice",
            header=["Check set", *mains],
            rows=[[name, *map(_fleiss, by_task.values())] for name, by_task in checked.items()],
        )


def _outcomes(parts: Mapping[str, pa.Table], answers: pa.Table, recipe: Recipe) -> Table:
    decided = pa.concat_tables(
        task.table.select(["item", "status"]) for task in decide(answers, recipe).values()
    )
    dropped = decided.filter(pc.field("status") == "dropped")["item"].combine_chunks().cast(TEXT)
    rows: list[list[str | int]] = []
    for name, part in parts.items():
        subsets = (part, *map(part.filter, (pc.field("flagged"), pc.field("item").isin(dropped))))
        drawn = recipe.checks[name].describe() if name in recipe.checks else "–"
        rows.append([name, drawn, *(len(some["item"].unique()) for some in subsets)])
    return Table(
        title="The sets that were annotated again, to check the main annotator",
        header=["Check set", "Drawn", "Items", "Flagged as hard", "Removed by a rule"],
        rows=rows,
    )


def _votes(task: str, answers: pa.Table, recipe: Recipe) -> Votes:
    votes = votes_on(task, answers, recipe.tasks)
    return votes.where(~votes.by(adjudicators(task, recipe.tasks)))


def _checkers(by_task: Mapping[str, Votes], mains: Mapping[str, str]) -> set[str]:
    voters = (votes.annotators.take(votes.annotator).to_pylist() for votes in by_task.values())
    return set[str]().union(*voters) - set(mains.values())


def _cohen(votes: Votes, main: str, checker: str) -> str:
    pairs = pair_reports(votes.where(votes.by([main, checker])), votes.annotators.to_pylist())
    return _cell(pairs[0].cohen_kappa, pairs[0].overlap) if pairs else _cell(None, 0)


def _fleiss(votes: Votes) -> str:
    counts = votes.tallies[votes.answered > 1]
    return _cell(coefficients.fleiss_kappa(counts).value, counts.shape[0])


def _cell(kappa: float | None, items: int) -> str:
    return f"{'undefined' if kappa is None else f'{kappa:.2f}'} ({items:,})"
