"""Files to records: comments and votes, one format a file."""

from dataclasses import replace
from pathlib import Path

from icefire.corpus import Corpus, with_columns
from icefire.importers import votes
from icefire.importers.batches import take_back
from icefire.importers.comments import expected_headers, read_comments
from icefire.importers.votes.members import members
from icefire.importers.votes.reading import Reading
from icefire.recipe import Recipe
from icefire.recipe.columns import CommentColumns
from icefire.recipe.files import SourceFile
from icefire.recipe.votes import VoteColumns
from icefire.tables import SUFFIXES
from icefire.workspace import Workspace


def read_file(
    path: Path, spec: SourceFile, recipe: Recipe, workspace: Workspace | None = None
) -> Corpus:
    """The comments and votes in a file. Answers to a batch are put back on their items."""
    corpus = _read(path, spec, recipe)
    return take_back(corpus, workspace or Workspace(), recipe.name)


def _read(path: Path, spec: SourceFile, recipe: Recipe) -> Corpus:
    if spec.votes is None and (spec.comments is not None or not recipe.tasks):
        return read_comments(path, spec, recipe.language)
    is_listed = spec in recipe.files and "*" not in spec.name
    reading = Reading(spec, recipe.tasks, recipe.language, is_listed)
    files = members(path)
    if export := votes.read_export(files, reading):
        return _from_source(export, spec)
    if path.is_file() and path.suffix.lower() in SUFFIXES:
        return _read_table(path, spec, recipe, reading)
    if spec.votes is None and not votes.holds_votes(files, reading):
        return read_comments(path, spec, recipe.language)
    return _from_source(votes.read_votes(path, spec, recipe.tasks, recipe.language), spec)


def _read_table(path: Path, spec: SourceFile, recipe: Recipe, reading: Reading) -> Corpus:
    # Where other files hold the comments, the texts beside the votes are only copies.
    is_copy = spec.votes is not None and any(file.comments is not None for file in recipe.files)
    sheet = votes.open_table(path, reading, expected_headers(spec.comments or CommentColumns()))
    table = votes.find_votes(sheet, reading)
    if table is None:
        if spec.votes is not None:
            raise votes.no_votes(sheet)
        return read_comments(path, spec, recipe.language)
    (member,) = members(path)
    found = votes.read_sheet(table, member, [member])
    answers = replace(found, comments=found.comments[:0])
    if table.sheet is not sheet:  # a platform's, whose other columns are about its workers
        return _from_source(found, spec)
    if spec.comments is None and (is_copy or not len(found.comments)):
        return answers
    with_votes = spec.model_copy(update={"votes": spec.votes or VoteColumns()})
    return Corpus.join([read_comments(path, with_votes, recipe.language), answers])


def _from_source(corpus: Corpus, spec: SourceFile) -> Corpus:
    count = len(corpus.comments)
    comments = with_columns(
        corpus.comments, source=[spec.source] * count, split=[spec.split] * count
    )
    return replace(corpus, comments=comments)
