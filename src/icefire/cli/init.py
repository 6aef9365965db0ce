from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def init(
    name: Annotated[str, typer.Argument(help="The new dataset.")],
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "--from",
            metavar="FILE",
            help="A table or a tool's export to propose the recipe from. Repeat it for several.",
        ),
    ] = None,
    template: Annotated[
        str | None, typer.Option(help="The tasks: sentiment, olid, ice_and_fire or spans.")
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="By default, told from the texts.")
    ] = None,
    text_column: Annotated[
        str | None, typer.Option(metavar="HEADER", help="By default, recognised.")
    ] = None,
) -> None:
    """Start a dataset in this folder, with a commented recipe.

    \b
    icefire init forum --from labelled.xlsx
    icefire init blogs --template olid --language is
    """
    from icefire.languages import language as named
    from icefire.propose import propose, write
    from icefire.terminal import doing, results, table
    from icefire.workspace import Workspace

    workspace = Workspace()
    with doing("Reading"):
        draft = propose(workspace, name, files or [], template, language, text_column)
    path = write(workspace, draft, files or [])
    tasks = workspace.recipe(name).tasks
    results.print(f"Wrote {path}, for comments in {named(draft.language).name}", style="bold")
    rows = ((key, task.kind, ", ".join(task.labels)) for key, task in tasks.items())
    results.print(table(["task", "kind", "labels"], rows))
    for task in draft.unmapped:
        results.print(f'Task "{task}" lacks some of the labels found. Map them in the recipe.')
    for file in draft.files:
        if unread := [*file.doubts, *file.unread]:
            results.print(f"Not read from {file.spec.name}: {', '.join(unread)}.")
    if not draft.has_name_model:
        results.print(
            "There is no name model for this language. Set `model` under [privacy] in the recipe "
            'to a Hugging Face token-classification model, or to "none" to leave most names in.'
        )
    step = f"icefire build {name}" if files else f"icefire import {name} FILE"
    results.print(f"Check the recipe, then run: {step}")
