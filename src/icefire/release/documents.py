"""Write the card, its plots, the data statement and the Croissant file from a manifest."""

import json
from pathlib import Path
from typing import Any

from icefire.files import write_text
from icefire.languages import language
from icefire.release.columns import column_rows
from icefire.release.croissant import croissant
from icefire.release.header import header
from icefire.release.manifest import Manifest, TaskFacts, write_manifest
from icefire.release.markdown import render
from icefire.release.plots import Plot, bar_panels
from icefire.release.prose import Prose

ANNOTATORS_SHOWN = 6


def write_documents(folder: Path, manifest: Manifest, prose: Prose) -> Manifest:
    """Complete a folder that holds the Parquet files, and seal it."""
    manifest = manifest.model_copy(update={"unanswered": prose.unanswered})
    files = readable_documents(manifest, prose)
    files["README.md"] = header(manifest) + files["README.md"]
    described = croissant(manifest, prose, _trust(manifest))
    files["croissant.json"] = json.dumps(described, indent=1, ensure_ascii=False) + "\n"
    for name, text in files.items():
        write_text(folder / name, text)
    return write_manifest(folder, manifest)


def readable_documents(manifest: Manifest, prose: Prose) -> dict[str, str]:
    """They quote no comment and do not depend on the key, so a repository can hold them."""
    labelled = {name: task for name, task in manifest.tasks.items() if task.labelled}
    plots = _plots(manifest, labelled)
    values: dict[str, Any] = {
        "m": manifest,
        "prose": prose,
        "language": language(manifest.language).name,
        "labelled": labelled,
        "measured": _measured(manifest),
        "trust": _trust(manifest),
        "plots": plots,
        "columns": column_rows(manifest),
        "first_split": next(iter(manifest.configs[next(iter(labelled), "default")].splits)),
    }
    return {
        "README.md": render("card.md", **values),
        "DATA_STATEMENT.md": render("statement.md", **values),
        **{f"plots/{name}.svg": plot.svg for name, plot in plots.items()},
    }


def _plots(manifest: Manifest, labelled: dict[str, TaskFacts]) -> dict[str, Plot]:
    plots = {}
    if labels := {name: task.labels for name, task in labelled.items() if task.labels}:
        plots["labels"] = bar_panels("Label counts", labels)
    if answers := {name: task.answers for name, task in manifest.tasks.items() if task.answers}:
        plots["annotators"] = bar_panels("Answers by annotator", answers, ANNOTATORS_SHOWN)
    return plots


def _measured(manifest: Manifest) -> dict[str, TaskFacts]:
    return {name: task for name, task in manifest.tasks.items() if task.agreement["overlap"]}


def _trust(manifest: Manifest) -> str:
    """The labels' reliability in a sentence or two."""
    origins = {origin for task in manifest.tasks.values() for origin in task.origins}
    if not any(task.labelled for task in manifest.tasks.values()):
        return "There are no labels yet."
    made = "".join(f"Some labels are {origin}-made. " for origin in sorted(origins - {"human"}))
    measured = _measured(manifest)
    alphas = sorted(
        (task.agreement["alpha"], name)
        for name, task in measured.items()
        if task.agreement["alpha"] is not None
    )
    if not alphas:
        return f"{made}Too few items were annotated twice to measure agreement."
    ends = " to ".join(f"{alpha:.2f} ({name})" for alpha, name in sorted({alphas[0], alphas[-1]}))
    overlap = max(task.agreement["overlap"] for task in measured.values())
    unsure = sum("too little" in task.agreement["verdict"] for task in measured.values())
    doubt = f" For {unsure} of {len(measured)} tasks, that is too few to tell." if unsure else ""
    return (
        f"{made}Annotators' agreement (Krippendorff's alpha, where 0.8 is reliable) is {ends}, "
        f"on {'at most ' * (len(alphas) > 1)}{overlap:,} items that were annotated more than once."
        + doubt
    )
