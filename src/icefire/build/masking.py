"""Clean and anonymise a corpus, a few whole threads at a time, remembering each result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from icefire.build.job import Job
from icefire.build.workers import Workers
from icefire.corpus import Corpus
from icefire.prepare.clean import Finder, clean, find_emoji
from icefire.privacy import find_links, redact
from icefire.recipe import Recipe
from icefire.terminal import progress

SHARD_ROWS = 5_000


@dataclass(frozen=True)
class Masking:
    """The work on one shard. It travels to other processes and machines."""

    recipe: Recipe
    names: frozenset[str]

    def __call__(self, shard: Corpus) -> Corpus:
        finders: dict[str, Finder] = {"links": find_links, "emoji": find_emoji}
        cleaned = clean(shard, [finders[name] for name in self.recipe.clean.remove])
        return redact(cleaned, self.recipe.language, self.recipe.privacy, names=self.names)


def mask(corpus: Corpus, job: Job, names: frozenset[str], workers: Workers) -> Corpus:
    count, shards = _shards(corpus)
    done = workers.map(Masking(job.recipe, names), shards, count)
    masked = Corpus.join(progress(done, "Anonymising", count))
    emptied = replace(corpus, comments=corpus.comments[:0], posts=corpus.posts[:0])
    return Corpus.join([emptied, masked])


def _shards(corpus: Corpus) -> tuple[int, Iterator[Corpus]]:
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
