"""What changed between two releases. No text is shown: an old one may hold a missed name."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from icefire.corpus import BATCH_ROWS, to_table
from icefire.release.configs import CONTEXT_COLUMNS
from icefire.release.manifest import Manifest

WORDS = ("text", "checksum", *CONTEXT_COLUMNS)
OWN_COLUMNS = ("id", "split", "text")


@dataclass(frozen=True)
class Changes:
    """Item ids, sorted."""

    added: list[str]
    removed: list[str]
    relabelled: dict[str, list[str]]  # by task
    re_redacted: list[str]
    moved: list[str]  # to another split

    @property
    def counts(self) -> dict[str, int]:
        relabelled = {item for items in self.relabelled.values() for item in items}
        return {
            "added": len(self.added),
            "removed": len(self.removed),
            "relabelled": len(relabelled),
            "re-redacted": len(self.re_redacted),
            "moved": len(self.moved),
        }


def fingerprint(folder: Path, manifest: Manifest) -> pa.Table:
    """Each item's id, split, a digest of its words, and its labels by name."""

    def rows() -> Iterator[list[str | None]]:
        for split, facts in manifest.configs["default"].splits.items():
            for name in facts.files:
                with pq.ParquetFile(folder / name) as file:
                    for batch in file.iter_batches(BATCH_ROWS):
                        yield from (_print(row, split, manifest) for row in batch.to_pylist())

    columns = (*OWN_COLUMNS, *manifest.tasks)
    return to_table(rows(), pa.schema([(name, pa.string()) for name in columns])).sort_by("id")


def _print(row: dict[str, Any], split: str, manifest: Manifest) -> list[str | None]:
    words = json.dumps([row.get(column) for column in WORDS]).encode()
    labels: list[str | None] = []
    for name, task in manifest.tasks.items():
        value, names = row[name], list(task.labels)
        if value is None:
            labels.append(None)
        elif task.kind == "span":  # by their words, since a new mask shifts the offsets after it
            text = row.get("text")
            covered = [text[span["start"] : span["end"]] if text else span for span in value]
            labels.append(_digest(json.dumps(covered).encode()))
        else:
            chosen = value if task.kind == "multi" else [value]
            labels.append(json.dumps(sorted(names[number] for number in chosen)))
    return [row["id"], split, _digest(words), *labels]


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def compare(old: pa.Table, new: pa.Table) -> Changes:
    stayed, known = pc.is_in(old["id"], new["id"]), pc.is_in(new["id"], old["id"])
    before, after = old.filter(stayed), new.filter(known)

    def differing(column: str) -> list[str]:
        one, other = (
            table[column].fill_null("") if column in table.column_names else pa.scalar("")
            for table in (before, after)
        )
        return list(after["id"].filter(pc.not_equal(one, other)).to_pylist())

    tasks = dict.fromkeys(new.column_names + old.column_names)
    return Changes(
        added=new["id"].filter(pc.invert(known)).to_pylist(),
        removed=old["id"].filter(pc.invert(stayed)).to_pylist(),
        relabelled={
            task: items for task in tasks if task not in OWN_COLUMNS and (items := differing(task))
        },
        re_redacted=differing("text"),
        moved=differing("split"),
    )
