"""Read the comments in a file, whatever its format."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import TEXT, Corpus, with_columns
from icefire.importers.comments import reasons
from icefire.importers.comments.headers import expected_headers
from icefire.importers.comments.table import read_rows, row_ids
from icefire.recipe.columns import CommentColumns
from icefire.recipe.files import SourceFile
from icefire.tables import read_table

__all__ = ["expected_headers", "read_comments", "row_ids"]


def read_comments(path: Path, spec: SourceFile, language: str) -> Corpus:
    """Each comment once. Deleted and empty ones are dropped and counted."""
    columns = spec.comments or CommentColumns()
    sheet = read_table(path, language, expected_headers(columns), spec.header)
    return _finish(read_rows(sheet, columns, language), spec)


def _finish(corpus: Corpus, spec: SourceFile) -> Corpus:
    comments = corpus.comments
    for part, value in (("source", spec.source), ("split", spec.split)):
        if value:
            values = pa.repeat(pa.scalar(value, TEXT), len(comments))
            comments = with_columns(comments, **{part: values})
    repeats = _repeats(comments)
    corpus = replace(corpus, comments=comments, posts=corpus.posts.filter(~_repeats(corpus.posts)))
    # A table with a row for each vote repeats its comments by design.
    if spec.votes is None:
        corpus = corpus.drop_comments(pa.array(repeats), reasons.REPEATED)
    elif repeats.any():
        corpus = replace(corpus, comments=comments.filter(~repeats))
    is_deleted = pc.is_in(corpus.comments["text"], pa.array(reasons.PLACEHOLDERS))
    corpus = corpus.drop_comments(is_deleted, reasons.DELETED)
    is_empty = pc.match_substring_regex(corpus.comments["text"], r"^[\s\pZ\x{200b}\x{feff}]*$")
    return corpus.drop_comments(is_empty, reasons.EMPTY)


def _repeats(table: pa.Table) -> np.ndarray:
    first: np.ndarray = pc.index_in(table["id"], table["id"]).to_numpy()
    return np.not_equal(first, np.arange(len(table)))
