import json
import shutil
from pathlib import Path

import pytest
from builds import answer_prompts, contents, made_up_rows, manifest, mini, released
from datasets import load_dataset
from hub import FIRST, Repo

PUBLISH = ("publish", "mini", "--repo", "lab/mini")


@pytest.fixture
def rows(icefire, hub):
    rows = made_up_rows(12)
    mini(rows)
    answer_prompts()
    icefire("build", "mini")
    return rows


def second_version(icefire, rows, version="1.1.0"):
    rows[0]["label"] = "rare"
    rows[1]["text"] += " more"
    mini([*rows[:-1], *made_up_rows(20, seed=1)[-2:]], f'version = "{version}"')
    icefire("build", "mini")


def writes(hub):
    return [path for method, path in hub.log if method in ("POST", "PUT")]


def test_two_versions_load_by_tag_and_streamed(icefire, hub, rows):
    Path("private/mini/notes.txt").write_text("stays here")
    icefire(*PUBLISH)
    first = released("mini", "mood")
    second_version(icefire, rows)
    icefire(*PUBLISH)
    repo = hub.repos["lab/mini"]
    assert repo.private
    assert len(repo.commits) == 3
    assert repo.at("v1.1.0")[1] == contents("mini") | {".gitattributes": b""}
    for tag, built in {"v1.0.0": first, "v1.1.0": released("mini", "mood")}.items():
        expected = [(row["id"], row["label"]) for row in built if row["split"] == "train"]
        for streaming in (False, True):
            loaded = load_dataset("lab/mini", "mood", revision=tag, streaming=streaming)["train"]
            assert [(row["id"], row["label"]) for row in loaded] == expected
    card = Path("mini/README.md").read_text()
    assert 'load_dataset("lab/mini", "mood")' in card
    assert (
        "| 1.1.0 | 13 | 2 added, 1 removed, 1 relabelled, 1 re-redacted |\n| 1.0.0 | 12 |" in card
    )


def test_diff_compares_folders_tags_and_the_last_publication(icefire, hub, rows):
    icefire(*PUBLISH)
    shutil.copytree("mini", "old")
    second_version(icefire, rows)
    ways = (["mini"], ["old", "mini"], ["lab/mini@1.0.0", "mini"])
    one, *others = (json.loads(icefire("diff", *way, "--json").out) for way in ways)
    assert others == [one, one]
    (rare,) = (row["id"] for row in released("mini") if row["mood"] == 2)
    assert one["relabelled"] == {"mood": [rare]}
    assert [len(one[kind]) for kind in ("added", "removed", "re_redacted", "moved")] == [2, 1, 1, 0]
    assert "relabelled in mood" in icefire("diff", "mini").out


def test_publishing_recovers_from_a_cut_at_each_request(icefire, hub, rows, monkeypatch):
    monkeypatch.setattr("icefire.build.publishing.check_loads", lambda *_: None)  # only slow
    options = (*PUBLISH, "--gated", "--public")
    icefire(*options)
    for cut in range(len(hub.log)):
        shutil.rmtree("private/mini/published")
        hub.repos, hub.log, hub.cut_from = {}, [], cut
        assert "run the same command again" in icefire(*options, fails=True).err
        for repo in hub.repos.values():
            assert repo.private or (repo.gated and "v1.0.0" in repo.refs)
        hub.cut_from = None
        icefire(*options)
        repo = hub.repos["lab/mini"]
        assert (len(repo.commits), repo.private, repo.gated) == (2, False, "manual")
        assert repo.at("v1.0.0")[1] == contents("mini") | {".gitattributes": b""}


def test_a_dry_run_and_a_repeat_write_nothing(icefire, hub, rows):
    assert "add README.md" in icefire(*PUBLISH, "--dry-run").out
    assert not writes(hub)
    icefire(*PUBLISH)
    hub.log.clear()
    icefire("build", "mini")
    assert "Already published" in icefire(*PUBLISH).out
    assert not writes(hub)


@pytest.mark.parametrize("remembered", [True, False])
def test_changed_rows_need_a_later_version(icefire, hub, rows, remembered):
    icefire(*PUBLISH)
    if not remembered:
        shutil.rmtree("private/mini/published")
    second_version(icefire, rows, "1.0.0")
    assert "other rows" in icefire(*PUBLISH, fails=True).err
    second_version(icefire, rows, "0.9.0")
    assert "later version v1.0.0" in icefire(*PUBLISH, fails=True).err
    assert len(hub.repos["lab/mini"].commits) == 2


def test_a_moved_tag_is_refused(icefire, hub, rows):
    icefire(*PUBLISH)
    hub.repos["lab/mini"].refs["v1.0.0"] = FIRST
    assert "was moved" in icefire(*PUBLISH, fails=True).err


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda hub: hub.repos.update({"lab/mini": Repo(private=False)}), "is public"),
        (
            lambda hub: hub.repos.update({"lab/mini": Repo(True, commits={FIRST: {"a.csv": b""}})}),
            "holds something other",
        ),
        (lambda _: Path("cards/mini/prose.toml").write_text(""), "has no answer for: summary"),
        (lambda _: next(Path("mini/data/mood").iterdir()).write_text(""), "has changed"),
        (lambda _: Path("mini/raw.csv").write_text("names"), "raw.csv"),
    ],
)
def test_nothing_is_sent_when_a_check_fails(icefire, hub, rows, spoil, said):
    spoil(hub)
    assert said in icefire(*PUBLISH, fails=True).err
    assert not writes(hub)


def test_a_sample_is_refused(icefire, hub):
    icefire("build", "toxic_spans", "--sample")
    assert "made-up sample" in icefire("publish", "toxic_spans", "--repo", "a/b", fails=True).err
    assert not hub.log


def test_erasing_lists_published_versions_and_blocks_the_old_build(icefire, hub, rows):
    icefire(*PUBLISH)
    shown = icefire("erase", "mini", "--comment", released("mini")[0]["id"], "--yes").out
    assert "lab/mini, v1.0.0" in shown
    assert "votes.csv" in shown
    assert "before an erasure" in icefire(*PUBLISH, fails=True).err


def test_a_pinned_hub_file_is_downloaded(icefire, hub, rows):
    data = Path("data/mini/votes.csv").read_bytes()
    shutil.rmtree("data")
    hub.repos["lab/source"] = Repo(False, commits={FIRST: {"votes.csv": data}})
    pin = f'[[files]]\nhub = "lab/source"\nrevision = "{FIRST}"\nsize = {len(data)}'
    recipe = Path("builders/mini.toml")
    recipe.write_text(recipe.read_text().replace("[[files]]", pin))
    icefire("build", "mini")
    assert manifest("mini")["sources"][0]["pinned"]
    assert contents("data") == {"mini/votes.csv": data}
