"""The private record of what was published: a fingerprint of each version, which holds no text."""

from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from icefire.errors import IcefireError
from icefire.files import replacing
from icefire.release.diff import compare, fingerprint
from icefire.release.manifest import Manifest, Version

RECORD = b"icefire_published"


class Published(BaseModel):
    format: Literal[1] = 1
    entry: Version
    data_digest: str
    commits: dict[str, str]  # by repository


def version_order(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def published_versions(records: Path) -> dict[str, Published]:
    """Oldest first."""
    found = []
    for path in records.glob("[0-9]*.parquet"):
        try:
            found.append(Published.model_validate_json(pq.read_schema(path).metadata[RECORD]))
        except (pa.ArrowException, ValueError, KeyError, TypeError):
            raise IcefireError(
                f"{path} is damaged, or from a newer icefire. Restore it, or upgrade."
            ) from None
    found.sort(key=lambda record: version_order(record.entry.version))
    return {record.entry.version: record for record in found}


def published_fingerprint(records: Path, version: str) -> pa.Table:
    return pq.read_table(records / f"{version}.parquet")


def history(records: Path, folder: Path, manifest: Manifest) -> list[Version]:
    """The versions published before this one, and then this one."""
    earlier = [
        record.entry
        for version, record in published_versions(records).items()
        if version_order(version) < version_order(manifest.version)
    ]
    changes = None
    if earlier:
        last = published_fingerprint(records, earlier[-1].version)
        changes = compare(last, fingerprint(folder, manifest)).counts
    own = Version(version=manifest.version, items=manifest.comments.released, changes=changes)
    return [*earlier, own]


def record_publication(
    records: Path, folder: Path, manifest: Manifest, repo: str, commit: str
) -> None:
    earlier = published_versions(records).get(manifest.version)
    commits = (earlier.commits if earlier else {}) | {repo: commit}
    record = Published(
        entry=manifest.history[-1], data_digest=manifest.data_digest, commits=commits
    )
    table = fingerprint(folder, manifest).replace_schema_metadata(
        {RECORD: record.model_dump_json()}
    )
    with replacing(records / f"{manifest.version}.parquet") as draft:
        pq.write_table(table, draft, compression="zstd")
