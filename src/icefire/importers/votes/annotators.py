"""Who voted, where only the file's name or place can tell."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import rows_of, with_columns
from icefire.errors import IcefireError
from icefire.importers.votes.members import Member
from icefire.importers.votes.reading import NOBODY, Reading
from icefire.importers.votes.responses import Response
from icefire.records import content_id


def owner(member: Member, files: Sequence[Member], reading: Reading) -> str:
    pattern = reading.columns.by or _usual_pattern(files, reading)
    return pattern.replace("{file}", member.name.stem).replace("{folder}", member.folder)


def _usual_pattern(files: Sequence[Member], reading: Reading) -> str:
    if reading.is_unnamed and len(files[0].name.parts) == 1:
        # An annotator's name is masked in the texts, and this one may be any word.
        return f"source-{content_id(files[0].name.stem)[:6]}"
    folders = {file.name.parent for file in files}
    if len(folders) == 1:
        in_any_folder = reading.spec and "*" in reading.spec.name.rpartition("/")[0]
        return "{folder}" if in_any_folder else "{file}"
    if len(folders) == len(files):
        return "{folder}"
    raise IcefireError(
        f"{files[0].name.parts[0]}: its files name no annotator, and either they or their folders "
        'could be named after one. Say which in a recipe: votes = { by = "{file}" } or "{folder}".'
    )


def sign_responses(exports: dict[Member, list[Response]], reading: Reading) -> None:
    """People who each run their own copy of a tool all have the same user name in it."""
    files = list(exports)
    signed = [{(r.item, r.annotator) for r in found if r.annotator} for found in exports.values()]
    everyone = set().union(*signed)
    one_name = len({name for _, name in everyone}) == 1 and len(everyone) < sum(map(len, signed))
    if one_name:
        reading.notes["files with the same user name, read as one annotator each"] += len(files)
    for member, responses in exports.items():
        renamed = bool(one_name or reading.columns.by)
        unsigned = [r for r in responses if r.annotator == NOBODY or (r.annotator and renamed)]
        name = owner(member, files, reading) if unsigned else NOBODY
        for response in unsigned:
            response.annotator = name


def sign_answers(answers: pa.Table, name: str, reading: Reading) -> pa.Table:
    """In a table without annotators, each further row about an item is someone else's vote."""
    if reading.columns.by or not _has_repeats(answers):
        return with_columns(answers, annotator=pa.repeat(name, len(answers)))
    seen: Counter[tuple[str, str]] = Counter()
    names = []
    for key in rows_of(answers, "item", "task"):
        seen[key] += 1
        names.append(name if seen[key] == 1 else f"{name} ({seen[key]})")
    note = "further answers about an item in a table without annotators, each counted as a vote"
    reading.notes[note] += len(names) - len(seen)
    return with_columns(answers, annotator=names)


def is_unsigned(answers: pa.Table) -> bool:
    return bool(pc.all(pc.equal(answers["annotator"], NOBODY)).as_py())


def _has_repeats(answers: pa.Table) -> bool:
    return len(answers.group_by(["item", "task"]).aggregate([])) < len(answers)
