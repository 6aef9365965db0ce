"""The JSON lines that `prodigy db-out` writes."""

from collections.abc import Iterator

from icefire.importers.votes.reading import NOBODY
from icefire.importers.votes.responses import Response
from icefire.importers.votes.spans import marks_in
from icefire.importers.votes.tools.record import Json, Record

# In these views the spans are the question, not the answer.
SHOWS_SPANS = ("choice", "classification", "ner", "spans", "pos")


def recognises(fields: Json) -> bool:
    return "answer" in fields and bool({"_input_hash", "_task_hash"} & set(fields))


def read(record: Record) -> Iterator[Response]:
    fields, reading = record.fields, record.reading
    text = record.text_in(fields, "text")
    item = record.item_in({**(fields.get("meta") or {}), **fields}, text, fields.get("_input_hash"))
    annotator = str(fields.get("_annotator_id") or fields.get("_session_id") or NOBODY)
    answer, view = fields["answer"], fields.get("_view_id")
    response = Response(item, text, record.place, annotator, flagged=bool(fields.get("flagged")))
    draws_spans = bool({"tokens", "spans"} & set(fields)) and view not in SHOWS_SPANS
    if answer == "ignore":
        response.skipped = True
    elif "label" in fields and "options" not in fields and not draws_spans:
        response.labels[str(fields["label"])] = [answer]
    elif answer != "accept" or not (draws_spans or "options" in fields):
        reading.dropped["rejected in Prodigy, or a verdict on a model's span"] += 1
        response.annotator = None
    else:
        if "options" in fields:
            response.labels[reading.sole_task("label")] = _chosen(fields)
        if draws_spans:
            marks = list(marks_in(fields.get("spans") or []))
            response.marks[reading.sole_task("spans", spans=True)] = marks
    yield response


def _chosen(fields: Json) -> list[str]:
    """An option whose id is only a number is known by its text."""
    texts = {option["id"]: option.get("text") for option in fields["options"]}
    ids = fields.get("accept") or []
    return [key if isinstance(key, str) else str(texts.get(key) or key) for key in ids]
