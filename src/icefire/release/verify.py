"""Check a built folder as a stranger would meet it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from icefire.errors import raise_together
from icefire.files import checksum
from icefire.release.manifest import Manifest, read_manifest
from icefire.terminal import progress


def read_intact(folder: Path) -> Manifest:
    """The manifest of a folder whose files are as the build, and its leak check, left them."""
    manifest = read_manifest(folder)
    raise_together(
        f"{folder / name} is missing or has changed since the build. Build again."
        for name, sha256 in manifest.files.items()
        if not (folder / name).is_file() or checksum(folder / name) != sha256
    )
    return manifest


def check_loads(folder: Path, manifest: Manifest) -> None:
    import datasets  # slow to import

    datasets.disable_progress_bars()
    faults = []
    for name, config in progress(manifest.configs.items(), "Loading", len(manifest.configs)):
        with TemporaryDirectory(ignore_cleanup_errors=True) as cache:
            loaded = datasets.load_dataset(str(folder.resolve()), name, cache_dir=cache)
            if loaded.num_rows != {split: facts.rows for split, facts in config.splits.items()}:
                faults.append(f'{folder}: config "{name}" loads other rows than were built.')
    raise_together(faults)
