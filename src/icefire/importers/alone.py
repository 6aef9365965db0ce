"""Votes that are read by themselves, outside a build."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import Corpus
from icefire.errors import IcefireError
from icefire.importers.settings import settings_for
from icefire.importers.votes import NO_IDS, read_members, tools
from icefire.importers.votes.members import Member, members_of
from icefire.importers.votes.reading import Reading, named_headers
from icefire.recipe import Recipe
from icefire.recipe.votes import VoteColumns


def read_alone(paths: Sequence[Path], recipe: Recipe | None, language: str) -> Corpus:
    """A recipe gives the tasks, and says which columns hold what."""
    files = members_of(paths)
    if len(paths) > 1 and len({tools.recognise(file) is None for file in files}) > 1:
        raise IcefireError("Some of the files are a tool's export, and some not. Give one kind.")

    def reading_of(file: Member) -> Reading:
        if recipe is None:
            return Reading(language=language, is_alone=True)
        spec = settings_for(file.path, recipe) if file.path else None
        spec = spec and spec.model_copy(update={"votes": spec.votes or VoteColumns()})
        named = named_headers(recipe.files)
        return Reading(spec, recipe.tasks, recipe.language, named=named, is_alone=True)

    return read_members(", ".join(map(str, paths[:3])), files, reading_of)


def with_places(labels: pa.Table, corpus: Corpus) -> pa.Table:
    """Items without ids go by a file and row that has them, with their text beside."""
    if NO_IDS not in corpus.notes:
        return labels
    if corpus.comments["text"].null_count < len(corpus.comments):
        texts = corpus.comments["text"].take(pc.index_in(labels["item"], corpus.comments["id"]))
        labels = labels.append_column("text", texts)
    parts = pc.extract_regex(corpus.answers["place"], r"(?P<file>.*), row (?P<row>\d+)$")
    file, row = parts.flatten()
    order = pa.table({"file": file, "row": row.cast("int64")})
    answers = corpus.answers.take(
        pc.sort_indices(order, [(key, "ascending") for key in ("file", "row")])
    )
    first = pc.index_in(labels["item"], answers["item"])
    return labels.set_column(0, "item", answers["place"].take(first)).take(pc.sort_indices(first))
