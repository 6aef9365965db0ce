import hashlib
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from builds import made_up_rows, manifest, mini


@pytest.fixture
def pinned(icefire):
    """The recipe `mini`, whose file is on a server and not in `data/`."""
    mini(made_up_rows(6))
    Path("served/abc").mkdir(parents=True)
    served = Path("data/mini/votes.csv").rename("served/abc/votes.csv")
    handler = partial(SimpleHTTPRequestHandler, directory="served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        pin = f"""name = "votes.csv"
            url = "http://127.0.0.1:{server.server_port}/{{revision}}/votes.csv"
            revision = "abc"
            sha256 = "{hashlib.sha256(served.read_bytes()).hexdigest()}" """
        recipe = Path("builders/mini.toml")
        recipe.write_text(recipe.read_text().replace('name = "votes.csv"', pin))
        yield served
        server.shutdown()


def test_the_first_build_downloads_the_pinned_file(icefire, pinned):
    icefire("build", "mini")
    assert manifest("mini")["sources"][0]["pinned"] is True
    pinned.unlink()
    icefire("build", "mini")


def test_a_changed_download_is_refused_and_not_kept(icefire, pinned):
    pinned.write_text(pinned.read_text()[:-20])
    assert "not the file that the recipe pins" in icefire("build", "mini", fails=True).err
    assert not list(Path("data/mini").iterdir())


def test_a_file_that_cannot_be_had_is_an_error_with_its_address(icefire, pinned):
    pinned.unlink()
    error = icefire("build", "mini", fails=True).err
    assert "HTTP 404" in error
    assert "/abc/votes.csv" in error


def test_the_users_own_file_is_used_and_declared(icefire, pinned):
    own = pinned.read_bytes().replace(b"cross", b"calm")
    Path("data/mini/votes.csv").write_bytes(own)
    assert "not the pinned file" in icefire("build", "mini").out
    (source,) = manifest("mini")["sources"]
    assert (source["pinned"], source["sha256"]) == (False, hashlib.sha256(own).hexdigest())
    assert "not the pinned one" in Path("mini/README.md").read_text()


def test_without_names_the_datasets_that_cannot_be_had_are_listed(icefire, pinned):
    recipe = Path("builders/mini.toml").read_text()
    Path("builders/toxic_spans.toml").write_text(recipe.replace('"abc"', '"gone"'))
    done = subprocess.run(
        [sys.executable, "-m", "icefire", "build"],
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "Built mini/" in done.stdout
    assert "huggingface.co/datasets/hafsteinn/ice_and_fire/resolve/9d5d1cd" in done.stderr
    assert "data/toxic_spans/votes.csv is missing" in done.stderr
