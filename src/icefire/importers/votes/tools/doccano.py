"""doccano's JSON lines. Only the file's name tells the annotator."""

from collections.abc import Iterator

from icefire.importers.votes.layout import HEADERS
from icefire.importers.votes.reading import NOBODY
from icefire.importers.votes.responses import NOT_LABELS, Response
from icefire.importers.votes.spans import marks_in
from icefire.importers.votes.tools.record import Json, Record
from icefire.tables import fold

KEYS = ("label", "labels", "cats", "entities")


def recognises(fields: Json) -> bool:
    has_text = isinstance(fields.get("text", fields.get("data")), str)
    names_annotator = {*map(fold, fields)} & {*HEADERS["annotator"]}
    return has_text and not names_annotator and any(isinstance(fields.get(k), list) for k in KEYS)


def read(record: Record) -> Iterator[Response]:
    fields, reading = record.fields, record.reading
    text = record.text_in(fields, "text", "data")
    response = Response(record.item_in(fields, text, None), text, record.place, NOBODY, utf16=True)
    given = [value for key in KEYS for value in fields.get(key) or []]
    if labels := [str(value) for value in given if isinstance(value, str | int)]:
        response.labels[reading.sole_task("label")] = labels
    if regions := [value for value in given if not isinstance(value, str | int)]:
        response.marks[reading.sole_task("spans", spans=True)] = list(marks_in(regions))
    reading.dropped[NOT_LABELS] += len(fields.get("relations") or [])
    # Each annotator's file lists every text, whether they have seen it or not.
    if not given and not reading.columns.unfinished:
        reading.dropped["texts without a mark, which the annotator may never have seen"] += 1
        response.annotator = None
    yield response
