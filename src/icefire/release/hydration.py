"""A release without text: what it carries, and how its rows are filled in again."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from icefire.corpus import with_columns
from icefire.edits import Round, to_edited
from icefire.records import Span
from icefire.release.manifest import Manifest
from icefire.release.parquet import seal_file


class Restored(NamedTuple):
    text: str  # masked
    rounds: list[Round]


def text_checksum(raw: str) -> str:
    return hashlib.sha256(raw.encode()).hexdigest()


def fill_in(
    source: Path, target: Path, manifest: Manifest, restored: Mapping[str, Restored]
) -> Manifest:
    """Write each config with the rows that were restored. The text takes the addresses' place."""
    filled = manifest.model_copy(deep=True)
    for name, config in list(filled.configs.items()):
        spans = [feature["name"] for feature in config.features if "list" in feature]
        config.features = [
            feature | {"name": "text"} if feature["name"] == "checksum" else feature
            for feature in config.features
            if feature["name"] != "url"
        ]
        for split, facts in list(config.splits.items()):
            tables = (
                _filled(pq.read_table(source / file), spans, restored) for file in facts.files
            )
            facts.rows, facts.files = 0, []
            for number, table in enumerate(filter(len, tables)):
                path = target / "data" / name / f"{split}-{number:05}"
                path.parent.mkdir(parents=True, exist_ok=True)
                pq.write_table(table, path, compression="zstd")
                facts.rows += len(table)
                facts.files.append(seal_file(target, path))
            if not facts.rows:
                del config.splits[split]
        if not config.splits:
            del filled.configs[name]
    return filled


def _filled(table: pa.Table, spans: list[str], restored: Mapping[str, Restored]) -> pa.Table:
    table = table.filter([item in restored for item in table["id"].to_pylist()])
    found = [restored[item] for item in table["id"].to_pylist()]
    for column in spans:
        moved = [
            cell and [new for span in cell for new in _moved(span, item.rounds)]
            for cell, item in zip(table[column].to_pylist(), found, strict=True)
        ]
        table = with_columns(table, **{column: moved})
    if "checksum" in table.column_names:
        table = with_columns(table, checksum=[item.text for item in found])
        table = table.drop_columns("url").rename_columns({"checksum": "text"})
    return table


def _moved(span: dict[str, Any], rounds: list[Round]) -> list[dict[str, Any]]:
    moved = to_edited([Span(span["start"], span["end"])], rounds)
    return [span | {"start": start, "end": end} for start, end, _ in moved]
