"""Commands in processes of their own, which start at once because their imports are done."""

import multiprocessing
import os
import sys
import time
from pathlib import Path

import datasets  # noqa: F401
import huggingface_hub.constants

import icefire.build.erasing
import icefire.build.publishing
import icefire.importers  # noqa: F401
from icefire import Anonymiser
from icefire.cli import main

Anonymiser("en").find(["Load the model now."])
FORKING = multiprocessing.get_context("forkserver")
FORKING.set_forkserver_preload(["victim"])


def _command(folder, arguments, prepare):
    os.chdir(folder)
    sys.stdout = sys.stderr = Path(f"{os.getpid()}.log").open("w", buffering=1)  # noqa: SIM115
    if prepare:
        prepare()
    main(arguments)


def start(*arguments, prepare=None):
    with_tests = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
    os.environ["PYTHONPATH"] = with_tests  # the fork server is not given `sys.path`
    process = FORKING.Process(target=_command, args=(Path.cwd(), list(arguments), prepare))
    process.start()
    return process


def finish(process):
    """The exit code and all that was printed."""
    process.join()
    log = Path(f"{process.pid}.log")
    return process.exitcode, log.read_text() if log.exists() else ""


def timed(*arguments, prepare=None):
    process = start(*arguments, prepare=prepare)
    began = time.monotonic()
    code, said = finish(process)
    assert code == 0, said
    return time.monotonic() - began


def use_hub(url):
    os.environ["HF_TOKEN"] = "hf_made_up"
    constants = huggingface_hub.constants
    constants.ENDPOINT, constants.HF_HUB_DISABLE_XET, constants.HF_HUB_OFFLINE = url, True, False
    constants.HUGGINGFACE_CO_URL_TEMPLATE = url + "/{repo_id}/resolve/{revision}/{filename}"
