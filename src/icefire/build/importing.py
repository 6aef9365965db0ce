"""Add files of comments and votes to a dataset's store: all of them, or none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from icefire.corpus import Corpus, rows_of
from icefire.erasures import BLANK
from icefire.errors import IcefireError, raise_together
from icefire.importers import read_file
from icefire.labels import tidy
from icefire.recipe import Recipe
from icefire.recipe.base import validate
from icefire.recipe.files import SourceFile
from icefire.records import Comment
from icefire.store import Store, open_store
from icefire.terminal import progress
from icefire.workspace import Workspace

EDITED = "comments that were edited since they were stored, and keep their first text"


@dataclass(frozen=True)
class Imported:
    path: Path
    corpus: Corpus
    new: Counter[str]  # "comments", "posts" and "answers"


def import_files(
    workspace: Workspace, recipe: Recipe, paths: Sequence[Path], settings: Mapping[str, Any]
) -> list[Imported]:
    """`settings` are those of a recipe's `[[files]]`. They add to any that it has for a file."""
    corpora, faults = {}, []
    for path in progress(paths, "Reading", len(paths)):
        try:
            corpus = read_file(path, _spec(path, recipe, settings), recipe, workspace)
            corpora[path] = _with_checked_answers(corpus, recipe)
        except IcefireError as error:
            faults += str(error).splitlines()
    raise_together([*faults, "Nothing was imported."] if faults else [])
    if not any(len(c.comments) or len(c.posts) or len(c.answers) for c in corpora.values()):
        raise IcefireError(_nothing_found(corpora))
    with open_store(workspace, recipe.name) as store, store.transaction():
        return [_add(store, *pair) for pair in progress(corpora.items(), "Storing", len(corpora))]


def _spec(path: Path, recipe: Recipe, settings: Mapping[str, Any]) -> SourceFile:
    listed = (file for file in recipe.files if fnmatchcase(path.name, Path(file.name).name))
    values = next(listed, SourceFile(name="*")).model_dump(exclude_unset=True)
    for key, value in settings.items():
        values[key] = (values.get(key) or {}) | value if isinstance(value, dict) else value
    return validate(SourceFile, values, path)


def _with_checked_answers(corpus: Corpus, recipe: Recipe) -> Corpus:
    """A wrong label is refused now, while its file can still be corrected and imported again."""
    # The comments that the answers are about may be in the store, or in other files.
    items = corpus.answers["item"].unique().to_pylist()
    stand_ins = Corpus.of(Comment(item, None) for item in items).comments  # type: ignore[arg-type]
    tidied = tidy(replace(corpus, comments=stand_ins), recipe)
    return replace(corpus, answers=tidied.answers, dropped_answers=tidied.dropped_answers)


def _nothing_found(corpora: Mapping[Path, Corpus]) -> str:
    names = ", ".join(path.name for path in list(corpora)[:3]) + " ..." * (len(corpora) > 3)
    dropped = Corpus.join(corpora.values()).dropped_comments
    if reasons := ", ".join(f"{count:,} {reason}" for reason, count in sorted(dropped.items())):
        return f"{names}: no comment is left ({reasons}). Check the file and its text column."
    return (
        f"{names}: no comments were found. A table needs rows under its header, and a page has to "
        "be saved while its comments are shown."
    )


def _add(store: Store, path: Path, corpus: Corpus) -> Imported:
    new = store.add_corpus(corpus)
    changes = _changes(store, corpus) if new["comments"] < len(corpus.comments) else Counter()
    if clashes := changes[False]:
        raise IcefireError(
            f"{path.name}: {clashes:,} of its ids belong to other comments in the store. If each "
            "file numbers its own rows, import with --column id= to go by content instead. "
            "Nothing was imported."
        )
    return Imported(path, corpus.note({EDITED: changes[True]}), new)


def _changes(store: Store, corpus: Corpus) -> Counter[bool]:
    """For each id that is stored with another text, whether it is the same comment, edited."""
    changes: Counter[bool] = Counter()
    query = "SELECT text, thread, author, created FROM comments WHERE id = ? AND text != ?"
    rows = rows_of(corpus.comments, "id", "text", "thread", "author", "created")
    for name, text, thread, *signature in rows:
        for stored, stored_thread, *stored_signature in store.db.execute(query, (name, text)):
            if BLANK not in stored and stored.split() != text.split():
                pairs = zip(signature, stored_signature, strict=True)
                changes[thread == stored_thread and any(a and a == b for a, b in pairs)] += 1
    return changes
