import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hub import hub  # noqa: F401
from hypothesis import settings
from loopback import serve  # noqa: F401

from icefire.cli import main

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    out: str
    err: str


@pytest.fixture
def icefire(tmp_path, monkeypatch, capsys):
    """Run a command in an empty workspace. It must succeed, unless `fails` is true."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        code = stopped.value.code
        err += code if isinstance(code, str) else ""
        assert bool(code) == fails, err
        return Outcome(out, err)

    return run


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real corpora are not beside the checkout")
    return SHARED
