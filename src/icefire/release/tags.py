"""Spans as tokens with BIO tags. Being cut from the released text, they hold nothing more."""

import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import pyarrow as pa

from icefire.corpus import TEXT, rows_of
from icefire.records import Span
from icefire.release.features import CLASSES, class_field
from icefire.words import TOKEN

OUTSIDE = "O"
UNTYPED = "SPAN"


def bio(text: str, spans: Sequence[Span]) -> tuple[list[str], list[str]]:
    """Tokens and their tags. A word is cut where a span starts or ends inside it."""
    tokens: list[str] = []
    tags: list[str] = []
    kinds = {start: kind or UNTYPED for start, _, kind in spans}
    cuts = sorted({0, len(text), *(offset for span in spans for offset in span[:2])})
    for start, end in pairwise(cuts):
        for number, token in enumerate(TOKEN.findall(text[start:end])):
            tokens.append(token)
            tags.append(f"{'I' if number else 'B'}-{kinds[start]}" if start in kinds else OUTSIDE)
    return tokens, tags


def with_tags(own: pa.Table, texts: pa.ChunkedArray, labels: Sequence[str]) -> pa.Table:
    """Add `tokens` and `tags` to the rows of a span task, whose spans have their `type`."""
    is_untyped = own["spans"].combine_chunks().flatten().field("type").null_count > 0
    kinds = dict.fromkeys([*labels, *[UNTYPED] * is_untyped])
    names = [OUTSIDE, *(f"{prefix}-{kind}" for kind in kinds for prefix in "BI")]
    numbers = {name: number for number, name in enumerate(names)}
    rows = rows_of(own.append_column("text", texts.take(own["row"])), "text", "spans")
    tagged = [bio(text, [Span(*span.values()) for span in spans]) for text, spans in rows]
    own = own.append_column("tokens", pa.array((row[0] for row in tagged), pa.list_(TEXT)))
    classes = pa.array(([numbers[tag] for tag in row[1]] for row in tagged), pa.list_(pa.int64()))
    return own.append_column(class_field("tags", classes.type, names), classes)


def write_conll(path: Path, rows: pa.Table) -> None:
    """A word, a tab and a tag on each line, and a blank line after each item."""
    names = json.loads(rows.field("tags").metadata[CLASSES])
    with path.open("w", encoding="utf-8", newline="") as file:
        for tokens, tags in rows_of(rows, "tokens", "tags"):
            lines = (f"{word}\t{names[tag]}\n" for word, tag in zip(tokens, tags, strict=True))
            file.write("".join(lines) + "\n")
