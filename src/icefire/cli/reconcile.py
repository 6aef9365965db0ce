"""icefire reconcile"""

from pathlib import Path
from typing import Annotated

import typer

from icefire.cli.votes import Kind, Language, RecipeName, TaskName, Votes, load
from icefire.errors import IcefireError

app = typer.Typer()


def _list_rules(wanted: bool) -> None:
    if wanted:
        from icefire.recipe.rules import RULES

        for name, definition in RULES.items():
            print(
                name, *(f"  {kind}: {words}" for kind, words in definition.in_general()), sep="\n"
            )
        raise typer.Exit


@app.command()
def reconcile(
    votes: Votes,
    out: Annotated[Path, typer.Option("--out", "-o", help="The table of labels to write.")],
    rule: Annotated[
        list[str] | None,
        typer.Option(
            help="majority (the default), plurality, model, fixed=LABEL and more. "
            "Repeat it for a cascade: each rule gets what the ones before it left open."
        ),
    ] = None,
    task: TaskName = None,
    kind: Kind = None,
    recipe: RecipeName = None,
    language: Language = "en",
    _: Annotated[
        bool,
        typer.Option(
            "--list-rules", callback=_list_rules, is_eager=True, help="Explain each rule."
        ),
    ] = False,
) -> None:
    """Turn votes into one label for each item, and say which rule decided it.

    \b
    icefire reconcile votes.csv --rule model -o labels.csv
    icefire reconcile anna.csv bjorn.csv dragan.csv -o labels.csv
    icefire reconcile votes.csv --rule majority --rule fixed=neutral -o labels.xlsx
    """
    from icefire.importers.alone import with_places
    from icefire.labels import decide, standalone
    from icefire.labels.report import account
    from icefire.tables import write_table
    from icefire.terminal import console

    if out.exists() and any(path.exists() and out.samefile(path) for path in votes):
        raise IcefireError(f"{out}: the labels would replace the votes. Choose another name.")
    corpus, settings = load(votes, recipe, task, language, kind)
    names = standalone.chosen_tasks(settings.tasks, task)
    settings = standalone.with_rules(settings, rule or [], names)
    decided = decide(corpus.answers, settings)
    decided = {name: decided[name] for name in names}
    table = standalone.as_cells(standalone.label_table(decided, settings), settings)
    table = with_places(table, corpus)
    write_table(table if len(names) > 1 else table.drop_columns("task"), out)
    for name, decisions in decided.items():
        console.print("\n".join(account(name, decisions)))
    console.print(f"Wrote {len(table):,} rows to {out}.")
