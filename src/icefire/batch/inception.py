"""UIMA XMI documents in which each item is a sentence, and the layers to annotate them with."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

import pyarrow as pa
from lxml import etree

from icefire.batch.deal import Bundle, Item
from icefire.files import write_text
from icefire.importers.votes.inception.cas import SENTENCE
from icefire.recipe.tasks import Task
from icefire.tables import write_table

NEXT_STEP = (
    'In INCEpTION, import layers.json under Layers, then the documents as "UIMA CAS XMI"; '
    "assignments.csv says who annotates which. Export the project with XMI, and import that."
)
ITEMS_PER_DOCUMENT = 50
LABEL_FEATURE = {
    "name": "label",
    "uiName": "label",
    "type": "uima.cas.String",
    "visible": True,
    "curatable": True,
    "multi_value_mode": "NONE",
    "link_mode": "NONE",
}
XMI = "http://www.omg.org/XMI"

Structure = tuple[str, dict[str, object]]


def write(folder: Path, bundles: Sequence[Bundle], tasks: Mapping[str, Task]) -> None:
    layers = [_layer(name, task) for name, task in tasks.items()]
    write_text(folder / "layers.json", json.dumps(layers, ensure_ascii=False, indent=1))
    assignments = []
    for items, annotators in _documents(bundles):
        name = f"{items[0].id}.xmi"
        write_text(folder / "documents" / name, _xmi(items))
        assignments += [{"document": name, "annotator": annotator} for annotator in annotators]
    write_table(pa.Table.from_pylist(assignments), folder / "assignments.csv")


def _documents(bundles: Sequence[Bundle]) -> Iterator[Bundle]:
    """A thread is a document. Single items for the same annotators are put together."""
    singles: dict[tuple[str, ...], list[Item]] = defaultdict(list)
    for bundle in bundles:
        if len(bundle.items) > 1:
            yield bundle
        else:
            singles[bundle.annotators] += bundle.items
    for annotators, items in singles.items():
        for start in range(0, len(items), ITEMS_PER_DOCUMENT):
            yield Bundle(items[start : start + ITEMS_PER_DOCUMENT], annotators)


def _layer_name(task: str) -> str:
    return f"custom.{task.replace('-', '_')}"


def _layer(name: str, task: Task) -> dict[str, object]:
    tags = {"name": name, "create_tag": False, "tags": [{"tag_name": tag} for tag in task.labels]}
    shown = {"enabled": True, "description": task.question}
    feature = {**shown, **LABEL_FEATURE, "tag_set": tags}
    return {
        **shown,
        "name": _layer_name(name),
        "uiName": name,
        "type": "span",
        "anchoring_mode": "CHARACTERS" if task.kind == "span" else "SENTENCES",
        "overlap_mode": "NO_OVERLAP" if task.kind == "single" else "ANY_OVERLAP",
        "cross_sentence": False,
        "features": [feature] if task.labels else [],
    }


def _xmi(items: list[Item]) -> str:
    root = etree.Element(f"{{{XMI}}}XMI", {f"{{{XMI}}}version": "2.0"}, nsmap={"xmi": XMI})
    ids = map(str, count())

    def add(kind: str, features: Mapping[str, object], numbered: bool = True) -> str:
        package, _, name = kind.rpartition(".")
        space = f"http:///{package.replace('.', '/')}.ecore"
        values = {key: str(value) for key, value in features.items() if value is not None}
        number = {f"{{{XMI}}}id": next(ids)} if numbered else {}
        prefix = package.rpartition(".")[2]
        etree.SubElement(root, f"{{{space}}}{name}", number | values, nsmap={prefix: space})
        return "".join(number.values())

    add("uima.cas.NULL", {})
    text = "\n".join(item.text for item in items)
    sofa = add("uima.cas.Sofa", {"sofaNum": 1, "sofaID": "_InitialView", "sofaString": text})
    members = [add(kind, {"sofa": sofa, **features}) for kind, features in _annotations(items)]
    add("uima.cas.View", {"sofa": sofa, "members": " ".join(members)}, numbered=False)
    xml: bytes = etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
    return xml.decode()


def _annotations(items: list[Item]) -> Iterator[Structure]:
    begin = 0
    for item in items:
        whole = {"begin": begin, "end": begin + _units(item.text)}
        yield SENTENCE, {**whole, "id": item.id}
        for task, (labels, spans) in item.suggestions.items():
            yield from ((_layer_name(task), {**whole, "label": label}) for label in labels)
            for start, end, kind in spans:
                first, last = (begin + _units(item.text[:at]) for at in (start, end))
                yield _layer_name(task), {"begin": first, "end": last, "label": kind}
        begin = whole["end"] + 1


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
