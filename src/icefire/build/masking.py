"""Clean and anonymise a corpus, a few whole threads at a time, remembering each result."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icefire.build.workers import Workers
from icefire.corpus import TEXT, Corpus, rows_of
from icefire.edits import read_rounds, to_edited
from icefire.prepare.clean import Finder, clean, find_emoji
from icefire.privacy import Correction, find_links, redact
from icefire.recipe import Recipe
from icefire.terminal import progress

SHARD_ROWS = 5_000


@dataclass(frozen=True)
class Masking:
    """The work on one shard. It travels to other processes and machines."""

    recipe: Recipe
    names: frozenset[str]
    corrections: Mapping[str, Correction]  # by comment, in the offsets of its raw text

    def __call__(self, shard: Corpus) -> Corpus:
        shard = cleaned(shard, self.recipe)
        is_corrected = pc.is_in(shard.comments["id"], pa.array(list(self.corrections), TEXT))
        moved = {
            comment: Correction._make(
                to_edited(spans, read_rounds(rounds)) for spans in self.corrections[comment]
            )
            for comment, rounds in rows_of(shard.comments.filter(is_corrected), "id", "edits")
        }
        return redact(shard, self.recipe.language, self.recipe.privacy, self.names, moved)


def cleaned(shard: Corpus, recipe: Recipe) -> Corpus:
    finders: dict[str, Finder] = {"links": find_links, "emoji": find_emoji}
    return clean(shard, [finders[name] for name in recipe.clean.remove])


def mask(corpus: Corpus, masking: Masking, workers: Workers) -> Corpus:
    count, pieces = shards(corpus)
    done = workers.map(masking, pieces, count)
    masked = Corpus.join(progress(done, "Anonymising", count))
    emptied = replace(corpus, comments=corpus.comments[:0], posts=corpus.posts[:0])
    return Corpus.join([emptied, masked])


def shards(corpus: Corpus) -> tuple[int, Iterator[Corpus]]:
    """Posts without comments are in no shard, and so go no further."""
    comments, posts = corpus.comments.combine_chunks(), corpus.posts.combine_chunks()
    order = pc.sort_indices(comments, [("thread", "ascending"), ("id", "ascending")])
    threads = comments["thread"].take(order)
    starts = np.flatnonzero(pc.not_equal(threads[1:], threads[:-1]).fill_null(True)) + 1
    cuts = starts[np.flatnonzero(np.diff(starts // SHARD_ROWS, prepend=0))].tolist()

    def shard(start: int, end: int) -> Corpus:
        rows = comments.take(order[start:end])
        return Corpus(rows, posts.filter(pc.is_in(posts["id"], rows["thread"])).sort_by("id"))

    return len(cuts) + 1, (shard(*bounds) for bounds in pairwise([0, *cuts, len(comments)]))
