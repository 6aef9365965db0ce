"""Label a dataset with the word lists among its files."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from icefire.build.job import Job, UnavailableError
from icefire.build.sources import source_paths
from icefire.corpus import ANSWERS, Corpus, rows_of, to_table, with_columns
from icefire.edits import Round, read_rounds, to_edited
from icefire.labels.lexicon import Lexicon
from icefire.labels.lexicon_lists import categorise, merge, read_list
from icefire.prepare.documents import document_of
from icefire.prepare.sampling import lots
from icefire.recipe.lexicon import Labelling
from icefire.records import Answer, Span, Token
from icefire.terminal import progress
from icefire.words import tokenise

ANNOTATOR = "lexicon"
UNMATCHED = "no expression of the lexicon in it"
THINNED = "thinned out of a frequent category"
UNSEEN_SEED, THIN_SEED = -11, -12  # apart from those of samples and splits


def recipe_lexicon(job: Job, settings: Labelling) -> Lexicon:
    language = job.recipe.language if settings.match == "lemmas" else None
    return Lexicon(recipe_entries(job, settings), language)


def recipe_entries(job: Job, settings: Labelling) -> dict[str, str | None]:
    """In the order of the labels. An expression in several files keeps the first one's label."""
    recipe = job.recipe
    task = recipe.tasks[settings.task]
    lists = [
        categorise(read_list(path, recipe.language), file.lexicon, task)
        for file, path in source_paths(job)
        if file.lexicon
    ]
    if not (entries := merge(lists)):
        wanted = (f"{file.name} ({file.obtain})" for file in recipe.files if file.lexicon)
        raise UnavailableError(
            f"{recipe.name} has no lexicon yet: put {' or '.join(wanted).replace(' ()', '')} "
            f"in {job.source_folder}."
        )
    ranks = {label: rank for rank, label in enumerate([*task.labels, None])}
    return dict(sorted(entries.items(), key=lambda entry: (ranks[entry[1]], entry[0])))


def label(corpus: Corpus, job: Job, settings: Labelling) -> Corpus:
    """Add the lexicon's answers to a raw corpus. An item that has other answers always stays."""
    comments, lexicon = corpus.comments, recipe_lexicon(job, settings)
    items = comments.filter(document_of(comments).is_valid()) if job.recipe.sentences else comments
    unwanted: dict[str, list[str]] = {UNMATCHED: [], THINNED: []}
    answered = set(corpus.answers["item"].to_pylist())
    answers = to_table(_answers(items, lexicon, settings, answered, unwanted), ANSWERS)
    corpus = replace(corpus, answers=pa.concat_tables([corpus.answers, answers]))
    for reason, ids in unwanted.items():
        corpus = corpus.drop_comments(_among(corpus, ids), reason)
    return corpus


def _answers(
    items: pa.Table,
    lexicon: Lexicon,
    settings: Labelling,
    answered: set[str],
    unwanted: dict[str, list[str]],
) -> Iterator[Answer]:
    reserved = _reserved(lexicon, settings.unseen.share if settings.unseen else 0)
    rows = rows_of(items, "id", "text", "tokens", "source")
    for item, text, tagged, source in progress(rows, "Matching", len(items)):
        tokens = [Token(**token) for token in tagged] if tagged else tokenise(text)
        spans = lexicon.spans(lexicon.locate(text, tokens))
        task, reason = settings.task, None
        if not spans and settings.unmatched == "drop":
            reason = UNMATCHED
        elif settings.gold and source in settings.gold.sources:
            task = settings.gold.task
        elif settings.unseen and spans and reserved.locate(text, tokens):
            task = settings.unseen.task
        elif spans and _lot(text, THIN_SEED) < _thinning(spans, settings):
            reason = THINNED
        if reason is None:
            yield Answer(item, task, ANNOTATOR, spans=tuple(spans), origin="lexicon")
        elif item not in answered:
            unwanted[reason].append(item)


def _thinning(spans: list[Span], settings: Labelling) -> float:
    return min(settings.thin.get(span.kind or "", 0) for span in spans)


def _reserved(lexicon: Lexicon, share: float) -> Lexicon:
    """Whether an expression is reserved depends on nothing else, so a corpus can grow."""
    entries = {key: kind for key, kind in lexicon.entries.items() if _lot(key, UNSEEN_SEED) < share}
    return Lexicon(entries, lexicon.language)


def _lot(value: str, seed: int) -> float:
    return float(lots([value], seed)[0]) / 2**64


def _among(corpus: Corpus, ids: list[str]) -> pa.ChunkedArray:
    return pc.is_in(corpus.comments["id"], pa.array(ids, pa.string()))


def spare_masks(corpus: Corpus, settings: Labelling) -> Corpus:
    """A match in a name or a link is wrong, and its label would hint at what was masked."""
    answers, comments = corpus.answers, corpus.comments
    edits = comments["edits"].take(pc.index_in(answers["item"], comments["id"]))
    kept, emptied, lost = [], [], 0
    rows = rows_of(answers.append_column("edits", edits), "item", "annotator", "spans", "edits")
    for item, annotator, stored_spans, stored_rounds in rows:
        spans = [Span(**span) for span in stored_spans]
        if annotator == ANNOTATOR and any(stored_rounds):
            rounds = read_rounds(stored_rounds)
            spans = [span for span in spans if _survives(span, rounds)]
            lost += len(stored_spans) - len(spans)
            emptied += [item] * (not spans and settings.unmatched == "drop")
        kept.append(spans)
    corpus = replace(corpus, answers=with_columns(answers, spans=kept))
    others = set(answers["item"].filter(pc.not_equal(answers["annotator"], ANNOTATOR)).to_pylist())
    corpus = corpus.drop_comments(_among(corpus, [*set(emptied) - others]), UNMATCHED)
    return corpus.note({"matches of the lexicon in masked text, left unlabelled": lost})


def _survives(span: Span, rounds: list[Round]) -> bool:
    """The last round of edits is the masking."""
    cleaned = to_edited([span], rounds[:-1])
    return any(
        all(mask.end <= start or end <= mask.start for mask in rounds[-1])
        for start, end, _ in cleaned
    )
