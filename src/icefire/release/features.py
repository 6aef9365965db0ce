"""The `datasets` features of a table, for the Parquet metadata and the card alike."""

import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

CLASSES = b"classes"
DTYPES = {"float": "float32", "double": "float64"}


def class_field(name: str, kind: pa.DataType, labels: Sequence[str]) -> pa.Field:
    """A column whose integers, alone or in lists, are class numbers."""
    return pa.field(name, kind, metadata={CLASSES: json.dumps(list(labels))})


def parquet_schema(schema: pa.Schema) -> pa.Schema:
    features = {field.name: _for_parquet(field.type, _classes(field)) for field in schema}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    return pa.schema([field.remove_metadata() for field in schema], metadata)


def card_features(fields: pa.Schema | pa.StructType) -> list[dict[str, Any]]:
    return [{"name": field.name, **_for_card(field.type, _classes(field))} for field in fields]


def _classes(field: pa.Field) -> list[str]:
    return list(json.loads((field.metadata or {}).get(CLASSES, "[]")))


def _for_parquet(kind: pa.DataType, classes: list[str]) -> Any:
    if pa.types.is_struct(kind):
        return {field.name: _for_parquet(field.type, []) for field in kind}
    if pa.types.is_list(kind):
        inner = _for_parquet(kind.value_type, classes)
        # Old versions lack "List", and every version turns a "Sequence" of records inside out.
        return [inner] if kind.value_type.num_fields else {"feature": inner, "_type": "Sequence"}
    if classes:
        return {"names": classes, "_type": "ClassLabel"}
    return {"dtype": DTYPES.get(str(kind), str(kind)), "_type": "Value"}


def _for_card(kind: pa.DataType, classes: list[str]) -> dict[str, Any]:
    if pa.types.is_struct(kind):
        return {"struct": card_features(kind)}
    if pa.types.is_list(kind):
        (inner,) = _for_card(kind.value_type, classes).values()
        return {"list" if kind.value_type.num_fields else "sequence": inner}
    if classes:
        return {"dtype": {"class_label": {"names": {str(n): c for n, c in enumerate(classes)}}}}
    return {"dtype": DTYPES.get(str(kind), str(kind))}
