"""icefire agreement"""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from icefire.cli.options import Json
from icefire.cli.votes import Kind, Language, RecipeName, TaskName, Votes, load
from icefire.errors import IcefireError

if TYPE_CHECKING:
    from icefire.labels import Agreement

app = typer.Typer()
DETAIL_ROWS = 15


@app.command()
def agreement(
    votes: Votes,
    as_json: Json = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX, for booktabs.")] = False,
    task: TaskName = None,
    kind: Kind = None,
    scale: Annotated[
        Literal["nominal", "ordinal", "interval"], typer.Option(help="How alpha compares labels.")
    ] = "nominal",
    order: Annotated[str, typer.Option(metavar="A,B,C", help="The labels, lowest first.")] = "",
    recipe: RecipeName = None,
    language: Language = "en",
) -> None:
    """Measure how far annotators agree, with 95% intervals.

    Markdown and LaTeX are for publishing, so they show numbers in place of annotators' names.

    \b
    icefire agreement votes.csv
    icefire agreement anna.csv bjorn.csv
    icefire agreement ratings.xlsx --scale ordinal --order low,middle,high --latex
    """
    from icefire.labels import measure
    from icefire.labels.standalone import chosen_tasks

    if as_json + markdown + latex > 1:
        raise IcefireError("Choose one of --json, --markdown and --latex.")
    corpus, settings = load(votes, recipe, task, language, kind, scale, order)
    names = chosen_tasks(settings.tasks, task)
    measured = measure(corpus, settings, None if markdown or latex else str)
    measured = {name: measured[name] for name in names if task or measured[name].items}
    if as_json:
        tasks = {name: asdict(result) for name, result in measured.items()}
        only = next(({"task": name, **tasks[name]} for name in tasks if len(tasks) == 1), None)
        print(json.dumps({"format": 1, **(only or {"tasks": tasks})}, indent=2, ensure_ascii=False))
    else:
        _show(measured, markdown, latex)


def _show(measured: dict[str, "Agreement"], markdown: bool, latex: bool) -> None:
    from icefire.labels import report

    tables = [report.summary(measured, every_label=True), *report.details(measured, DETAIL_ROWS)]
    for table in tables:
        if markdown:
            print(f"### {table.title}\n\n{report.markdown(table)}\n")
        elif latex:
            print(f"% {table.title}\n{report.latex(table)}\n")
        else:
            print(f"{table.title}\n\n{report.plain(table)}\n")
    print("% " * latex + report.LEGEND)
