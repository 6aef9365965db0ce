"""A file of tasks for each annotator, and the labelling configuration that shows them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lxml import etree
from lxml.builder import E

from icefire.batch.deal import Bundle, Item, by_annotator
from icefire.files import write_text
from icefire.importers.votes.tools.label_studio import ASSIGNED
from icefire.recipe.tasks import Task

NEXT_STEP = (
    "In Label Studio, paste config.xml under Labeling Interface and import each annotator's file. "
    "Export their answers as JSON, and import that."
)


def write(folder: Path, bundles: Sequence[Bundle], tasks: Mapping[str, Task]) -> None:
    questions = (_question(name, task, tasks) for name, task in tasks.items())
    config = E.View(E.Header(value="$title"), E.Text(name="text", value="$text"), *questions)
    write_text(folder / "config.xml", etree.tostring(config, encoding="unicode", pretty_print=True))
    for annotator, items in by_annotator(bundles).items():
        listed = [_task(item, annotator, tasks) for item in items]
        write_text(folder / f"{annotator}.json", json.dumps(listed, ensure_ascii=False, indent=1))


def _question(name: str, task: Task, tasks: Mapping[str, Task]) -> Any:
    target = {"name": name, "toName": "text"}
    if task.kind == "span":
        control = E.Labels(target, *(E.Label(value=label) for label in task.labels or [name]))
    else:
        choice = "multiple" if task.kind == "multi" else "single"
        control = E.Choices(
            target, *(E.Choice(value=label) for label in task.labels), choice=choice
        )
    # Label Studio reads "$word" as the name of a field.
    view = E.View(E.Header(value=(task.question or name).replace("$", "＄")), control)
    for parent, labels in task.when.items():
        if parent in tasks:
            shown = {"whenTagName": parent, "whenChoiceValue": ",".join(labels)}
            view = E.View(view, shown, visibleWhen="choice-selected")
    return view


def _task(item: Item, annotator: str, tasks: Mapping[str, Task]) -> dict[str, object]:
    data = {"item": item.id, ASSIGNED: annotator, "title": item.title, "text": item.text}
    results = list(_suggested(item, tasks))
    return {"data": data, "predictions": [{"result": results}] if results else []}


def _suggested(item: Item, tasks: Mapping[str, Task]) -> Iterator[dict[str, object]]:
    for name, (labels, spans) in item.suggestions.items():
        target = {"from_name": name, "to_name": "text"}
        if labels:
            yield {**target, "type": "choices", "value": {"choices": labels}}
        for start, end, kind in spans:
            label = kind or (tasks[name].labels or [name])[0]
            value = {"start": start, "end": end, "text": item.text[start:end], "labels": [label]}
            yield {**target, "type": "labels", "value": value}
