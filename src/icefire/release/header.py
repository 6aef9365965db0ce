"""The card's YAML header, which tells the Hub and `load_dataset` where everything is."""

from typing import Any

import yaml

from icefire.release.manifest import Manifest

SIZES = ("1K", "10K", "100K", "1M", "10M", "100M")
CATEGORIES = {
    "single": "text-classification",
    "multi": "text-classification",
    "span": "token-classification",
}
GATE = {
    "extra_gated_prompt": "These texts were written by private people, and some are abusive.",
    "extra_gated_fields": {
        "Intended use": "text",
        "I will not try to identify or contact the writers": "checkbox",
    },
}


def header(manifest: Manifest) -> str:
    kinds = {task.kind for task in manifest.tasks.values() if task.labelled}
    fields: dict[str, Any] = {
        "pretty_name": manifest.title,
        "language": [manifest.language],
        "license": manifest.licence,
        "task_categories": sorted({CATEGORIES[kind] for kind in kinds}),
        "size_categories": [_size(manifest.comments.released)],
        "tags": ["comments", "icefire", *["synthetic"] * manifest.sample],
        **(GATE if manifest.release.gated else {}),
        "configs": [_config(name, manifest) for name in manifest.configs],
        # Without row counts here, which would make `load_dataset(filters=...)` fail.
        "dataset_info": [
            {"config_name": name, "features": config.features}
            for name, config in manifest.configs.items()
        ],
    }
    return f"---\n{yaml.safe_dump(fields, sort_keys=False, allow_unicode=True)}---\n\n"


def _config(name: str, manifest: Manifest) -> dict[str, Any]:
    splits = manifest.configs[name].splits
    return {
        "config_name": name,
        **({"default": True} if name == "default" else {}),
        "version": manifest.version,
        "data_files": [{"split": split, "path": facts.files} for split, facts in splits.items()],
    }


def _size(rows: int) -> str:
    step = min(len(str(rows)) - 3, len(SIZES) - 1)
    return "n<1K" if step < 1 else f"{SIZES[step - 1]}<n<{SIZES[step]}"
