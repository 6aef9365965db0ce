from pathlib import Path
from typing import Annotated, Literal

import typer

from icefire.cli.options import Json, Name, Out
from icefire.errors import IcefireError

app = typer.Typer()


@app.command()
def emotions(
    name: Name,
    model: Annotated[str | None, typer.Option(help="A saved model or a Hub classifier.")] = None,
    words: Annotated[
        Path | None, typer.Option(metavar="LIST", help="A word list whose categories are emotions.")
    ] = None,
    task: Annotated[
        str | None, typer.Option(help="Compare its labels. By default, the first with labels.")
    ] = None,
    split: Annotated[
        Literal["train", "validation", "test"] | None, typer.Option(help="By default, all.")
    ] = None,
    plot: Annotated[Path, typer.Option("--plot", "-o", metavar="SVG", help="The plot.")] = Path(
        "emotions.svg"
    ),
    out: Out = Path(),
    as_json: Json = False,
) -> None:
    """Plot the emotions of a built dataset's texts, for each label of a task.

    \b
    icefire emotions toxic_spans --words emotions.tsv --split test
    icefire emotions ice_and_fire --task toxicity --model models/emotion
    """
    import json

    from icefire.baselines.emotions import list_gauge, model_gauge, profiles
    from icefire.baselines.reading import open_built
    from icefire.files import write_text
    from icefire.release.plots import bar_panels
    from icefire.terminal import console, results, table
    from icefire.workspace import Workspace

    if (model is None) == (words is None):
        raise IcefireError("Name what finds the emotions: either --model or --words.")
    if plot.suffix.lower() != ".svg":
        raise IcefireError(f"{plot}: the plot is an SVG file. End its name in .svg.")
    built = open_built(Workspace(), out, name)
    gauge = list_gauge(words, built.manifest.language) if words else model_gauge(str(model))
    found = profiles(built, task, split, gauge)
    panels = {
        f"{group} ({texts:,})": {emotion: round(total) for emotion, total in sums.items()}
        for group, (texts, sums) in found.items()
    }
    write_text(plot, bar_panels("Emotions, summed over texts", panels).svg)
    console.print(f"Wrote {plot}{' from a MADE-UP SAMPLE' * built.manifest.sample}.")
    if as_json:
        print(json.dumps({group: profile._asdict() for group, profile in found.items()}, indent=1))
        return
    rows = (
        (emotion, *(f"{sums[emotion] / texts:.1%}" for texts, sums in found.values()))
        for emotion in gauge.emotions
    )
    results.print(table(["emotion", *panels], rows))
