"""Read a built dataset's texts and spans."""

from pathlib import Path

import pyarrow.parquet as pq

from icefire.corpus import rows_of
from icefire.errors import IcefireError, suggest
from icefire.records import Span, Split
from icefire.release.manifest import Manifest


def span_task(manifest: Manifest, wanted: str | None) -> str:
    """The span task of that name, or else the first."""
    tasks = manifest.tasks.items()
    names = [name for name, task in tasks if task.kind == "span" and task.labelled]
    if not names or not (manifest.release.text or manifest.hydrated):
        raise IcefireError(f"{manifest.name} has no texts with spans. Choose a dataset that has.")
    if wanted is not None and wanted not in names:
        raise IcefireError(f'"{wanted}" is not a task with spans. {suggest(wanted, names)}')
    return wanted or names[0]


def span_examples(
    folder: Path, manifest: Manifest, task: str, split: Split
) -> list[tuple[str, list[Span]]]:
    if split not in (splits := manifest.configs[task].splits):
        raise IcefireError(f'{folder}: "{task}" has no {split} split. Add one, and build again.')
    return [
        (text, [Span(span["start"], span["end"], span.get("type")) for span in spans])
        for name in splits[split].files
        for text, spans in rows_of(pq.read_table(folder / name), "text", "spans")
    ]
