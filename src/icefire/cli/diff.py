import json
from dataclasses import asdict
from typing import Annotated

import typer

from icefire.cli.options import Json

app = typer.Typer()

IDS_SHOWN = 3


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help="A built folder, or OWNER/NAME@VERSION on the Hub.")],
    new: Annotated[
        str | None,
        typer.Argument(help="Another. Without it, the folder is compared with what was published."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show what was added, removed, relabelled and re-redacted between two releases.

    \b
    icefire diff ice_and_fire
    icefire diff my-lab/ice_and_fire@1.0.0 ice_and_fire --json
    """
    from icefire.build.releases import fingerprint_of, last_published
    from icefire.release.diff import compare
    from icefire.terminal import results, table
    from icefire.workspace import Workspace

    before = fingerprint_of(old) if new else last_published(old, Workspace())
    changes = compare(before, fingerprint_of(new or old))
    if as_json:
        print(json.dumps(asdict(changes), indent=1))
        return
    kinds = {
        "added": changes.added,
        "removed": changes.removed,
        **{f"relabelled in {task}": items for task, items in changes.relabelled.items()},
        **({} if changes.relabelled else {"relabelled": []}),
        "re-redacted": changes.re_redacted,
        "moved to another split": changes.moved,
    }
    rows = ((kind, len(items), " ".join(items[:IDS_SHOWN])) for kind, items in kinds.items())
    results.print(table(("Change", "Items", "For example"), rows))
