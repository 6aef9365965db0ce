"""Tell the leak check what this dataset must not show."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from icefire.build.cache import digest
from icefire.build.job import Job
from icefire.corpus import rows_of
from icefire.privacy import Known, check_leaks
from icefire.release.prose import Prose


def check_release(
    folder: Path, job: Job, prose: Prose, names: frozenset[str], spared: list[str], ids: pa.Table
) -> None:
    """Every column of `ids` holds raw ids. A text that has passed before is not read again."""
    recipe, cache = job.recipe, job.cache("checked")
    own_words = (recipe.model_dump(include={"title", "tasks", "scraping"}), prose.model_dump())
    rows = () if recipe.release.source_ids else rows_of(ids, *ids.column_names)
    key = digest((names, spared, recipe.language, recipe.privacy))
    known = Known(
        names=names,
        raw_ids=frozenset(raw for row in rows for raw in row if raw),
        address_columns=[] if recipe.release.text else ["url", "source"],
        prose=list(_strings(own_words)),
        spared=spared,
        passed=cache.get(key, set),
    )
    check_leaks(folder, known, recipe.language, recipe.privacy)
    cache.put(key, known.passed)
    cache.keep_only([key])


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for member in value.items() if isinstance(value, dict) else value:
            yield from _strings(member)
