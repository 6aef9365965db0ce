"""Read the votes in a file, a zip or a folder, whatever tool wrote them."""

from collections.abc import Mapping
from pathlib import Path

from icefire.corpus import Corpus
from icefire.errors import IcefireError, raise_together
from icefire.importers.votes.guess import complete
from icefire.importers.votes.layout import expected_headers
from icefire.importers.votes.reading import Reading
from icefire.importers.votes.table import VoteTable
from icefire.recipe.files import SourceFile
from icefire.recipe.tasks import Task
from icefire.tables import read_table


def read_votes(
    path: Path,
    spec: SourceFile | None = None,
    tasks: Mapping[str, Task] | None = None,
    language: str = "en",
) -> Corpus:
    """Labels and tasks come as the file spells them, with the texts where it has any."""
    reading = Reading(spec, tasks or {}, language)
    sheet = read_table(path, language, expected_headers(reading), spec.header if spec else ())
    columns = complete(sheet, reading)
    if columns is None:
        raise IcefireError(f"{path}: no labels.")
    answers = VoteTable(sheet, columns, reading).answers()
    raise_together(reading.faults)
    return Corpus(answers=answers, dropped_answers=+reading.dropped, notes=reading.notes)
