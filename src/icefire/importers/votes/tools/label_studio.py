"""Label Studio's JSON export: tasks with their annotations."""

from collections.abc import Iterator

from icefire.importers.votes.responses import NOT_LABELS, UNSUBMITTED, Response
from icefire.importers.votes.spans import marks_in
from icefire.importers.votes.tools.record import Json, Record

ASSIGNED = "assigned_to"  # in a batch's data


def recognises(fields: Json) -> bool:
    return isinstance(fields.get("data"), dict) and bool({"annotations", "completions"} & {*fields})


def read(record: Record) -> Iterator[Response]:
    task, data = record.fields, record.fields["data"]
    annotations = task.get("annotations") or task.get("completions") or []
    targets = [result.get("to_name", "") for each in annotations for result in each["result"]]
    text = record.text_in(data, "text", *targets[:1])
    item = record.item_in(data, text, task.get("id"))
    record.reading.dropped[UNSUBMITTED] += len(task.get("drafts") or [])
    yield Response(item, text, record.place)
    # People who each run their own Label Studio are all its user 1.
    assigned = data.get(ASSIGNED) if len(set(map(_user, annotations))) == 1 else None
    for annotation in annotations:
        response = Response(item, text, record.place, assigned or _user(annotation))
        response.skipped = bool(annotation.get("was_cancelled") or annotation.get("skipped"))
        for result in [] if response.skipped else annotation["result"]:
            if not _add(result, response):
                record.reading.dropped[NOT_LABELS] += 1
        yield response


def _user(annotation: Json) -> str:
    user = annotation.get("completed_by") or ""
    return str(user.get("email") or user["id"] if isinstance(user, dict) else user)


def _add(result: Json, response: Response) -> bool:
    value = result.get("value") or {}
    labels = _labels(value)
    if labels is None:
        return False
    if "start" not in value and "labels" not in value:
        response.labels.setdefault(result["from_name"], []).extend(labels)
    elif isinstance(value.get("start"), int):
        marks = marks_in([{**value, "labels": labels}])
        response.marks.setdefault(result["from_name"], []).extend(marks)
    else:  # a region of an image, a recording or an HTML tree
        return False
    return True


def _labels(value: Json) -> list[str] | None:
    if "taxonomy" in value:
        return ["/".join(path) for path in value["taxonomy"]]
    if rating := {"rating", "number"} & set(value):
        return [f"{value[min(rating)]:g}"]
    chosen = value.get("choices", value.get("labels"))
    return chosen and [label if isinstance(label, str) else "/".join(label) for label in chosen]
