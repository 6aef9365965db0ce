"""The two test sets of a lexicon-labelled corpus: unseen expressions, and a corrected sample."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import TEXT, Corpus, rows_of, with_columns
from icefire.edits import read_rounds, to_edited
from icefire.labels.gold import Candidate, draw_gold
from icefire.prepare.sampling import lots
from icefire.recipe.lexicon import Gold, Labelling
from icefire.records import Span

GOLD_SEED = -13  # apart from the seeds of samples and splits


def hold_out(corpus: Corpus, settings: Labelling, group: str) -> Corpus:
    """Put both sets in the test split. They leave their groups, or those would follow them."""
    if settings.gold:
        corpus = _keep_gold(corpus, settings.gold)
    comments, answers = corpus.comments, corpus.answers
    in_test_task = pc.is_in(answers["task"], pa.array(settings.test_tasks, TEXT))
    held = pc.is_in(comments["id"], answers["item"].filter(in_test_task))
    columns = {
        "split": pc.if_else(held, "test", comments["split"]),
        group: pc.if_else(held, pa.scalar(None, TEXT), comments[group]),
    }
    return replace(corpus, comments=with_columns(comments, **columns))


def _keep_gold(corpus: Corpus, gold: Gold) -> Corpus:
    """Items that people have answered stay, and fill their categories' places first."""
    comments, answers = corpus.comments, corpus.answers.filter(pc.field("task") == gold.task)
    rows = pc.index_in(answers["item"], comments["id"])
    for column in ("text", "edits"):
        answers = answers.append_column(column, comments[column].take(rows))
    candidates = [
        Candidate(item, text, to_edited((Span(**s) for s in spans), read_rounds(edits)), is_human)
        for item, text, spans, edits, origin in rows_of(
            answers, "item", "text", "spans", "edits", "origin"
        )
        for is_human in [origin == "human"]
    ]
    order = lots((candidate.text for candidate in candidates), GOLD_SEED).argsort(kind="stable")
    drawn = draw_gold([candidates[index] for index in order], gold.examples, gold.distance)
    held_out = pc.is_in(comments["source"], pa.array(gold.sources, TEXT))
    passed_over = pc.invert(pc.is_in(comments["id"], pa.array(sorted(drawn), TEXT)))
    reason = "from a held-out source, and not drawn for the gold sample"
    return corpus.drop_comments(pc.and_(held_out, passed_over), reason)
