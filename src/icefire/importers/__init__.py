"""Files to records: comments and votes, one format a file."""

from pathlib import Path

from icefire.corpus import Corpus
from icefire.importers.comments import read_comments
from icefire.importers.votes import read_votes
from icefire.recipe import Recipe
from icefire.recipe.files import SourceFile


def read_file(path: Path, spec: SourceFile, recipe: Recipe) -> Corpus:
    """The comments and votes in one of a recipe's files."""
    parts = []
    if spec.comments is not None or spec.votes is None:
        parts.append(read_comments(path, spec, recipe.language))
    if spec.votes is not None:
        parts.append(read_votes(path, spec, recipe.tasks, recipe.language))
    return Corpus.join(parts)
