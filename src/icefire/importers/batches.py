"""Remember what a batch showed to annotators, and put their answers back on the raw items."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from icefire import edits
from icefire.corpus import ANSWERS, TEXT, Corpus, answers_of, rows_of, to_table
from icefire.errors import IcefireError, raise_together
from icefire.importers.votes.reading import BATCH_PREFIX
from icefire.key import Key
from icefire.records import Answer, Edit
from icefire.store import Store, open_store
from icefire.workspace import Workspace

UNKNOWN = "answers to a batch's item that has since been erased, or whose id was changed"
UNANSWERED = "items of a batch in which no answer is filled in"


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
    corpus = corpus.note({UNANSWERED: 0 if len(corpus.answers) else len(texts)})
    comments = corpus.comments.filter(pc.invert(is_copy))
    posts = corpus.posts.filter(pc.is_in(corpus.posts["id"], comments["thread"]))
    with open_store(workspace, name) as store:
        rows = store.db.execute("SELECT id, item, edits FROM batched")
        shown = {key: (item, rounds) for key, item, rounds in rows}
    is_known = pc.is_in(corpus.answers["item"], pa.array(shown, TEXT))
    if pc.any(is_batched).as_py() and not pc.any(is_known).as_py():
        raise IcefireError(
            f"{corpus.answers['place'][0]}: no batch of {name} in this workspace had these items. "
            "Import the file where the batch was made."
        )
    corpus = corpus.drop_answers(pc.and_not(is_batched, is_known), UNKNOWN)
    raise_together(
        f"{answer.place}: the text is not the one in the batch, so its spans cannot be placed. "
        "Have the unchanged text marked again."
        for answer in answers_of(corpus)
        if answer.spans and (key := answer.item) in texts
        if batch_id(workspace.key, name, shown[key][0], texts[key]) != key
    )
    raw = (_on_raw(a, *shown[a.item]) if a.item in shown else a for a in answers_of(corpus))
    return replace(corpus, comments=comments, posts=posts, answers=to_table(raw, ANSWERS))


def _on_raw(answer: Answer, item: str, stored: str) -> Answer:
    rounds = [[Edit(*edit) for edit in round_] for round_ in json.loads(stored)]
    return answer._replace(item=item, spans=tuple(edits.to_raw(answer.spans, rounds)))
