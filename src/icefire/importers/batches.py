"""Remember what a batch showed to annotators, and put their answers back on the raw items."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pyarrow.compute as pc

from icefire import edits
from icefire.corpus import ANSWERS, Corpus, answers_of, rows_of, to_table
from icefire.errors import raise_together
from icefire.importers.votes.reading import BATCH_PREFIX
from icefire.key import Key
from icefire.records import Answer, Edit
from icefire.store import Store, open_store
from icefire.workspace import Workspace


def batch_id(key: Key, name: str, item: str, text: str) -> str:
    """It depends on the text that is shown, so a change of masks gives another id.

    The prefix also keeps a spreadsheet from reading "12e45..." as a number.
    """
    return BATCH_PREFIX + key.digest(f"{name}/batch", f"{item}\0{text}")


def remember(store: Store, shown: Iterable[tuple[str, str, Sequence[edits.Round]]]) -> None:
    """Each batch id, with its raw id and the edits that led to its text."""
    rows = ((key, item, json.dumps(rounds)) for key, item, rounds in shown)
    store.db.executemany("INSERT OR REPLACE INTO batched VALUES (?, ?, ?)", rows)


def batched_items(store: Store) -> set[str]:
    return {item for (item,) in store.db.execute("SELECT item FROM batched")}


def take_back(corpus: Corpus, workspace: Workspace, name: str) -> Corpus:
    """A batch's texts are anonymised copies, so only its answers are kept."""
    is_copy = pc.starts_with(corpus.comments["id"], BATCH_PREFIX)
    is_batched = pc.starts_with(corpus.answers["item"], BATCH_PREFIX)
    if not pc.any(is_copy).as_py() and not pc.any(is_batched).as_py():
        return corpus
    texts = dict(rows_of(corpus.comments.filter(is_copy), "id", "text"))
    comments = corpus.comments.filter(pc.invert(is_copy))
    posts = corpus.posts.filter(pc.is_in(corpus.posts["id"], comments["thread"]))
    faults: list[str] = []
    with open_store(workspace, name) as store:
        restored = to_table(_restore(answers_of(corpus), texts, store, name, faults), ANSWERS)
    raise_together(faults)
    return replace(corpus, comments=comments, posts=posts, answers=restored)


def _restore(
    answers: Iterable[Answer], texts: dict[str, str], store: Store, name: str, faults: list[str]
) -> Iterator[Answer]:
    for answer in answers:
        key = answer.item
        row = store.db.execute("SELECT item, edits FROM batched WHERE id = ?", [key]).fetchone()
        if not key.startswith(BATCH_PREFIX):
            yield answer
        elif row is None:
            faults.append(
                f"{answer.place}: no batch of {name} in this workspace had this item. Restore its "
                "id, or import the file into the dataset that the batch was made from."
            )
        elif answer.spans and key in texts and batch_id(store.key, name, row[0], texts[key]) != key:
            faults.append(
                f"{answer.place}: the text is not the one in the batch, so its spans cannot be "
                "placed. Have the unchanged text marked again."
            )
        else:
            rounds = [[Edit(*edit) for edit in round_] for round_ in json.loads(row[1])]
            yield answer._replace(item=row[0], spans=tuple(edits.to_raw(answer.spans, rounds)))
