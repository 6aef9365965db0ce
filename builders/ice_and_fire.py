"""The published file has a row per answer, with no ids: a post or comment is known by its text."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from icefire.corpus import Corpus
from icefire.errors import raise_together
from icefire.markup import html_to_text
from icefire.recipe import Recipe
from icefire.records import Answer, Comment, Post
from icefire.tables import Sheet, fold, read_table

ANSWER = ("annotator_id", "task_type", "label")
CONTEXT = {"show_blog_post": "post", "show_preceding_comments": "preceding"}
TEXTS = ("blog_title", "blog_text", "previous_comments", "comment_body")
SHOWN = {"true": True, "1": True, "false": False, "0": False, "": False}


def read(folder: Path, recipe: Recipe) -> Corpus:
    columns = [*ANSWER, *CONTEXT, *TEXTS]
    sheet = read_table(folder / recipe.files[0].name, recipe.language, expect=columns)
    sheet.require(columns)
    raise_together(
        f'{sheet.place(index)}: "{column}" must be True or False. Correct the cell.'
        for column in CONTEXT
        for index, (shown,) in enumerate(sheet.rows(column))
        if fold(shown) not in SHOWN
    )
    return Corpus.of(dict.fromkeys(_records(sheet)))


def _records(sheet: Sheet) -> Iterator[Comment | Post | Answer]:
    text, digest = cache(html_to_text), cache(_digest)
    rows = zip(sheet.rows(*TEXTS), sheet.rows(*ANSWER), sheet.rows(*CONTEXT), strict=True)
    for index, ((title, post, previous, body), (annotator, task, label), shown) in enumerate(rows):
        thread = digest(title, post) if text(title) or text(post) else None
        if thread:
            yield Post(thread, text(title), text(post))
        item = digest(thread or "", previous, body)
        preceding = tuple(filter(None, map(text, previous.split("||"))))
        yield Comment(item, text(body), thread, source="blog.is", preceding=preceding)
        opened = zip(CONTEXT.values(), shown, strict=True)
        yield Answer(
            item,
            task,
            annotator.strip(),
            labels=tuple(filter(None, map(str.strip, label.split(";")))),
            context=tuple(part for part, cell in opened if SHOWN[fold(cell)]),
            place=sheet.place(index),
        )


def _digest(*parts: str) -> str:
    """The same however the file's line ends were saved."""
    joined = "\0".join(" ".join(part.split()) for part in parts)
    return hashlib.sha256(joined.encode()).hexdigest()[:24]
