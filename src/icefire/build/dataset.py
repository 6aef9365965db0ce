"""The whole path for one dataset."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout

from icefire.build.facts import gather_facts
from icefire.build.items import IN_PROCESS, Items, prepare_items
from icefire.build.job import Job, UnavailableError
from icefire.build.public import make_public
from icefire.build.splitting import split
from icefire.build.tables import card_tables
from icefire.build.workers import Workers
from icefire.corpus import Corpus
from icefire.errors import IcefireError
from icefire.files import write_text
from icefire.labels import Decisions, decide
from icefire.prepare.lock import extend_lock
from icefire.privacy import Known, check_leaks
from icefire.release.configs import configs
from icefire.release.documents import readable_documents, write_documents
from icefire.release.folder import staging
from icefire.release.history import history
from icefire.release.manifest import MANIFEST, Manifest, read_manifest
from icefire.release.parquet import write_config
from icefire.release.prose import Prose, read_prose, write_prompts
from icefire.terminal import doing, progress


def build(job: Job, out: Path = Path(), workers: Workers = IN_PROCESS) -> Manifest:
    """Make `out/<name>/`. If anything fails, an earlier build there is left as it was."""
    folder = job.folder(out)
    prose = prose_of(job)
    if job.sample and (folder / MANIFEST).exists() and not read_manifest(folder).sample:
        raise UnavailableError(
            f"{folder} is a real build, which a sample never replaces. Use --out DIR."
        )
    with alone(job), staging(folder) as draft:
        items = prepare_items(job, workers)
        corpus, manifest = _write_data(draft, items, job)
        manifest.history = history(job.published, draft, manifest)
        if not job.recipe.release.text:
            from icefire.build.hydrating import hydration_of  # its scrapers are slow to import

            manifest.hydration = hydration_of(job.recipe, job.workspace)
        manifest = write_documents(draft, manifest, prose)
        with doing("Checking for leaks"):
            check_leaks(draft, _known(items, job, prose), job.recipe.language, job.recipe.privacy)
        if lock := job.lock("splits"):
            extend_lock(lock, corpus.comments["item"], corpus.comments["split"])
    if out == Path():
        _keep_in_repository(job, manifest, prose)
    return manifest


def prose_of(job: Job) -> Prose:
    return read_prose(job.workspace.find(f"cards/{job.recipe.name}/prose.toml"))


def redocument(job: Job, folder: Path, manifest: Manifest) -> Manifest:
    """Write a built folder's documents again, from a changed manifest and the present prose."""
    with staging(folder) as draft:
        shutil.copytree(folder / "data", draft / "data")
        return write_documents(draft, manifest, prose_of(job))


@contextmanager
def alone(job: Job) -> Iterator[None]:
    try:
        with FileLock(job.workspace.private() / f"{job.recipe.name}.busy", blocking=False):
            yield
    except Timeout:
        raise IcefireError(
            f"{job.recipe.name} is already being built, published or erased from. Wait."
        ) from None


def _write_data(folder: Path, items: Items, job: Job) -> tuple[Corpus, Manifest]:
    with doing("Reconciling and splitting"):
        corpus, decisions = _reconcile(items.corpus, job)
        official = corpus.comments["split"].null_count == 0
        before = len(corpus.comments)
        corpus, overlap = split(corpus, _tables(decisions), items.copies, job)
        if len(corpus.comments) < before:
            corpus, decisions = _reconcile(corpus, job)
        public = make_public(corpus, _tables(decisions), job)
    wanted = configs(public.items, public.answers, public.decided, job.recipe)
    written = {
        config.name: write_config(folder, config, public.splits)
        for config in progress(wanted, "Writing", len(decisions) + 2)
    }
    with doing("Measuring agreement"):
        noted = corpus.note(public.notes)
        facts = gather_facts(job, noted, decisions, written, overlap, official)
        facts.tables += card_tables(public, job)
    return corpus, facts.model_copy(update={"privacy": [*facts.privacy, *items.audit]})


def _reconcile(corpus: Corpus, job: Job) -> tuple[Corpus, dict[str, Decisions]]:
    decisions = decide(corpus.answers, job.recipe)
    for task, table in _tables(decisions).items():
        dropped = table["item"].filter(pc.equal(table["status"], "dropped"))
        reason = f'annotators disagreed, and a rule of task "{task}" drops such items'
        corpus = corpus.drop_comments(pc.is_in(corpus.comments["id"], dropped), reason)
    if not len(corpus.comments):
        reasons = "; ".join(corpus.dropped_comments)
        raise IcefireError(f"{job.recipe.name}: no comment is left ({reasons}). Check the recipe.")
    return corpus, decisions


def _tables(decisions: dict[str, Decisions]) -> dict[str, pa.Table]:
    return {task: decided.table for task, decided in decisions.items()}


def _known(items: Items, job: Job, prose: Prose) -> Known:
    comments = items.corpus.comments
    private_ids = [] if job.recipe.release.source_ids else ["thread", "id"]
    own_words = (job.recipe.model_dump(include={"title", "tasks", "scraping"}), prose.model_dump())
    return Known(
        names=items.names,
        raw_ids={raw for column in private_ids for raw in comments[column].drop_null().to_pylist()},
        address_columns=[] if job.recipe.release.text else ["url", "source"],
        prose=list(_strings(own_words)),
        spared=items.spared,
    )


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for member in value.items() if isinstance(value, dict) else value:
            yield from _strings(member)


def _keep_in_repository(job: Job, manifest: Manifest, prose: Prose) -> None:
    """Put the card beside its prose. A sample's never replaces one made from real data."""
    if not (job.workspace.root / "builders" / f"{manifest.name}.toml").exists():
        return
    folder = job.workspace.root / "cards" / manifest.name
    if not job.workspace.find(f"cards/{manifest.name}/prose.toml"):
        write_prompts(folder / "prose.toml")
    if not (job.sample and (folder / "README.md").exists()):
        for name, text in readable_documents(manifest, prose).items():
            write_text(folder / name, text)
