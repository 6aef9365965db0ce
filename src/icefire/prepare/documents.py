"""Documents and their sentences as items of one corpus.

A source may bring its own sentences: sentence 3 of the parent or thread "d" has the id "d:3".
The sentences of other documents are found here, and their ids hold their offsets, so that a vote
can never move to another sentence.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import COMMENTS, Corpus, rows_of, to_table, with_columns
from icefire.edits import excerpts, read_rounds
from icefire.erasures import BLANK, REASON
from icefire.errors import raise_together
from icefire.prepare.sentences import paragraphs, sentences
from icefire.records import Comment, Extent, Span

SHARED = ("author", "created", "url", "source", "split")  # by a document and its sentences
SPACE = re.compile(r"[^\S ]")
NUMBERED = re.compile(r"(.+):(\d{1,9})", re.DOTALL)

Given = list[tuple[int, str]]  # a document's sentences in order: their rows and texts


def posts_as_documents(corpus: Corpus) -> Corpus:
    """Posts that have a text take the place of the comments under them."""
    has_text = pc.fill_null(pc.match_substring_regex(corpus.posts["text"], r"\S"), False)
    posts = corpus.posts.filter(has_text)
    is_reply = pc.is_in(corpus.comments["thread"], posts["id"])
    corpus = corpus.drop_comments(is_reply, "readers' comments under an article")
    documents = (
        Comment(post, "\n\n".join(filter(None, (title, text))), author=author, url=url)
        for post, title, text, author, url in rows_of(posts, "id", "title", "text", "author", "url")
    )
    rest = replace(corpus, posts=corpus.posts.filter(pc.invert(has_text)))
    return Corpus.join([rest, Corpus.of(documents)])


def cut(corpus: Corpus, language: str) -> Corpus:
    """Every document, and every sentence with its `extent`. All of a document is in one thread."""
    given = _given_sentences(corpus.comments)
    is_given = np.zeros(len(corpus.comments), bool)
    is_given[[row for parts in given.values() for row, _ in parts]] = True
    whole = corpus.comments.filter(~is_given)
    documents = pa.concat_tables([whole, _assembled(given, whole, corpus.comments)])
    documents = with_columns(documents, thread=pc.coalesce(documents["thread"], documents["id"]))

    found: list[Comment] = []
    placed: dict[int, Extent] = {}
    faults: list[str] = []
    for name, text in rows_of(documents, "id", "text"):
        if name in given:
            placed.update(_located(name, text, given[name], faults))
        else:
            found += _sentences_of(name, text, language)
    raise_together(faults)

    brought = corpus.comments.take(pa.array(placed, pa.int64()))
    parts = pa.concat_tables(
        [with_columns(brought, extent=list(placed.values())), to_table(found, COMMENTS)]
    )
    owners = documents.take(pc.index_in(document_of(parts), documents["id"]))
    parts = with_columns(parts, **{name: owners[name] for name in ("thread", "parent", *SHARED)})
    dropped = corpus.dropped_comments + Counter({REASON: int(is_given.sum()) - len(placed)})
    return replace(corpus, comments=pa.concat_tables([documents, parts]), dropped_comments=dropped)


def document_of(comments: pa.Table) -> pa.ChunkedArray:
    """For a sentence, its document's id; otherwise null."""
    return pc.struct_field(comments["extent"], "document")


def _given_sentences(comments: pa.Table) -> dict[str, Given]:
    numbered = defaultdict(list)
    rows = enumerate(rows_of(comments, "id", "text", "parent", "thread", "url"))
    for row, (name, text, parent, thread, url) in rows:
        if not url and (parts := NUMBERED.fullmatch(name)) and parts[1] == (parent or thread):
            numbered[parts[1]].append((int(parts[2]), row, text))
    return {name: [part[1:] for part in sorted(parts)] for name, parts in numbered.items()}


def _assembled(given: dict[str, Given], whole: pa.Table, comments: pa.Table) -> pa.Table:
    """The documents that are known only through their sentences."""
    missing = sorted(given.keys() - set(whole["id"].to_pylist()))
    firsts = comments.take(pa.array([given[name][0][0] for name in missing], pa.int64()))
    texts = (Comment(name, " ".join(text for _, text in given[name])) for name in missing)
    shared = {name: firsts[name] for name in ("thread", *SHARED)}
    return with_columns(to_table(texts, COMMENTS), **shared)


def _located(name: str, text: str, given: Given, faults: list[str]) -> Iterator[tuple[int, Extent]]:
    starts = [paragraph.start for paragraph in paragraphs(text)]
    evened, done = SPACE.sub(" ", text), 0  # tools turn one kind of space into another
    for number, (row, sentence) in enumerate(given, 1):
        if (start := evened.find(SPACE.sub(" ", sentence), done)) >= 0:
            done = start + len(sentence)
            yield row, Extent(name, max(0, bisect_right(starts, start) - 1), start, done)
        elif BLANK not in text + sentence:  # an erasure may blank a quotation in only one of them
            faults.append(
                f'Sentence {number} of the annotated document "{name}" is not in the document of '
                "that id. Give the text that was annotated, or leave the document out."
            )
            return


def _sentences_of(name: str, text: str, language: str) -> Iterator[Comment]:
    for paragraph, spans in enumerate(sentences(text, language)):
        for start, end, _ in spans:
            extent = Extent(name, paragraph, start, end)
            yield Comment(f"{name}:{start}-{end}", text[start:end], extent=extent)


def follow_documents(parts: pa.Table, documents: pa.Table) -> pa.Table:
    """Give raw sentences the edits of their edited documents, and their new places in them."""
    owners = pc.index_in(document_of(parts), documents["id"]).to_numpy()
    order = np.argsort(owners, kind="stable")
    parts, counts = parts.take(order), np.bincount(owners, minlength=len(documents))
    stored_extents = (Extent(**extent) for (extent,) in rows_of(parts, "extent"))
    texts, rounds, extents = [], [], []
    for count, (text, stored) in zip(counts, rows_of(documents, "text", "edits"), strict=True):
        own = [next(stored_extents) for _ in range(count)]
        spans = [Span(extent.start, extent.end) for extent in own]
        for extent, (span, inside) in zip(own, excerpts(spans, read_rounds(stored)), strict=True):
            texts.append(text[span.start : span.end])
            rounds.append(inside)
            extents.append(extent._replace(start=span.start, end=span.end))
    return with_columns(parts, text=texts, edits=rounds, extent=extents)
