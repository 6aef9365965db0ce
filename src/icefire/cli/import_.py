"""icefire import."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from icefire.cli.options import Name
from icefire.errors import IcefireError, suggest

if TYPE_CHECKING:
    from icefire.build.importing import Imported

app = typer.Typer()

VOTE_PARTS = ("item", "annotator", "task", "label")


@app.command("import")
def import_(
    name: Name,
    files: Annotated[list[Path], typer.Argument(help="Tables, exports, pages or annotations.")],
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="PART=HEADER", help="Which column holds the text, author, label ..."),
    ] = None,
    date_order: Annotated[
        str | None, typer.Option(metavar="day-first|month-first", help="For dates like 3/4/2020.")
    ] = None,
    html: Annotated[bool, typer.Option("--html", help="A table's texts are HTML.")] = False,
    source: Annotated[str | None, typer.Option(help="Count the comments under this name.")] = None,
) -> None:
    """Add comments or annotators' answers from files to a dataset's private store.

    The format is recognised by itself. Importing a file again adds nothing, and if any file has
    a fault, none is imported.

    \b
    icefire import my_corpus disqus.xml RC_2020-01.zst pages/*.html
    icefire import my_corpus facebook.xlsx --column text=Remark --date-order day-first
    """
    from icefire.build.importing import import_files
    from icefire.workspace import Workspace

    settings = _column_settings(column or [])
    if options := {key: on for key, on in (("html", html), ("date_order", date_order)) if on}:
        settings["comments"] = settings.get("comments", {}) | options
    if source:
        settings["source"] = source
    workspace = Workspace()
    _report(import_files(workspace, workspace.recipe(name), files, settings))


def _column_settings(pairs: list[str]) -> dict[str, Any]:
    from icefire.importers.comments.headers import HEADERS

    settings: dict[str, Any] = {}
    for pair in pairs:
        part, equals, header = pair.partition("=")
        if not equals or part not in (*HEADERS, *VOTE_PARTS):
            advice = suggest(part, [*HEADERS, *VOTE_PARTS]) if equals else "Write PART=HEADER."
            raise IcefireError(f"--column {pair} names no part of a comment or a vote. {advice}")
        settings.setdefault("votes" if part in VOTE_PARTS else "comments", {})[part] = header
    return settings


def _report(imported: "list[Imported]") -> None:
    from icefire.terminal import results

    for file in imported:
        corpus = file.corpus
        found = {"comments": corpus.comments, "posts": corpus.posts, "answers": corpus.answers}
        counts = [
            f"{len(rows):,} {kind} ({file.new[kind]:,} new)" for kind, rows in found.items() if rows
        ]
        results.print(f"{file.path.name}: {', '.join(counts) or 'no comments'}")
        for reason, count in sorted((corpus.dropped_comments + corpus.dropped_answers).items()):
            results.print(f"  {count:,} dropped: {reason}")
        for note, count in sorted(corpus.notes.items()):
            results.print(f"  {count:,} {note}")
