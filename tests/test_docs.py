"""The manual is current, its links lead somewhere, and its examples run."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from builds import answer_prompts, released
from typer.main import get_command

from icefire.cli import make_app
from icefire.recipe import Recipe
from icefire.workspace import Workspace

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GUIDES = [page for page in PAGES if page.name != "reference.md"]
COMMANDS = get_command(make_app()).commands


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)
    return [text for kind, text in found if kind == language]


def test_the_reference_is_current():
    lines = runpy.run_path(str(ROOT / "scripts/reference.py"))["reference"]()
    assert (ROOT / "docs/reference.md").read_text() == "\n".join(lines) + "\n", "run `make docs`"


def test_every_command_is_in_a_guide_and_every_page_in_the_readme():
    manual = "".join(page.read_text() for page in GUIDES)
    assert [name for name in COMMANDS if f"icefire {name}" not in manual] == []
    assert [page.name for page in PAGES[1:] if page.name not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_example_commands_have_real_options():
    shell = [block for page in GUIDES for kind in ("", "sh") for block in blocks(page, kind)]
    lines = re.findall(r"^icefire (\w+)(.*)", "\n".join(shell), re.M)
    assert len(lines) > len(COMMANDS)
    for name, rest in lines:
        known = {flag for p in COMMANDS[name].params for flag in (*p.opts, *p.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", rest.split(" #")[0])) <= known, name


def test_example_settings_exist():
    pages = [page for page in GUIDES if page.name not in ("tutorial.md", "collecting.md")]
    for block in (block for page in pages for block in blocks(page, "toml")):
        settings = {"name": "n", "title": "T", "language": "is"} | tomllib.loads(block)
        assert Recipe.model_validate(settings), block


def test_the_tutorial_leads_from_a_sheet_to_the_hub(icefire, hub):
    page = ROOT / "docs/tutorial.md"
    Path("labelled.csv").write_text(blocks(page, "csv")[0])
    said = ""
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("icefire publish"):
            answer_prompts("town")
        said += icefire(*shlex.split(line)[1:]).out
    assert all(block.strip() in said for block in blocks(page, "text"))
    assert all(block in Path("builders/town.toml").read_text() for block in blocks(page, "toml"))
    for block in blocks(page, "python"):
        exec(block, names := {})
        assert sum(names["dataset"].num_rows.values()) == 11


def test_the_readme_shows_a_row_that_the_sample_has(icefire):
    icefire("build", "ice_and_fire", "--sample")
    shown = json.loads(blocks(PAGES[0], "json")[0])
    rows = [row | {"id": shown["id"]} for row in released("ice_and_fire", "sentiment")]
    assert shown in [{column: row[column] for column in shown} for row in rows]


def test_the_wheel_builds_every_sample_outside_the_checkout(tmp_path):
    def python(*arguments, **options):
        return subprocess.run([sys.executable, *arguments], check=True, text=True, **options)

    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "installed", "zip")
    (empty := tmp_path / "empty").mkdir()
    program = (
        "import sys; sys.path.insert(0, '../installed'); import icefire.cli as cli; "
        "assert 'installed' in cli.__file__; cli.main(['build', '--sample'])"
    )
    python("-c", program, cwd=empty)
    built = sorted(path.parent.name for path in empty.glob("*/manifest.json"))
    assert built == Workspace(ROOT).names("builders")
