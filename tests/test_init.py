"""From a user's file to a loaded dataset, with no Python. All rows are made up."""

import subprocess
from pathlib import Path

import pytest
from datasets import load_dataset

from icefire.workspace import Workspace

SUBJECTS = ["bridge", "council", "weather", "library", "harbour", "market"]
REMARKS = ["is not what you promised", "and this plan are fine", "is the talk of the town"]
TEXTS = [f"The {subject} {remark}" for subject in SUBJECTS for remark in REMARKS]


def table(header, *patterns):
    """A row for each text, taking the patterns in turn."""
    rows = (patterns[n % len(patterns)].format(n=n, text=text) for n, text in enumerate(TEXTS))
    return "\n".join([header, *rows]) + "\n"


@pytest.fixture
def init(icefire):
    def init(content, *options, encoding="utf-8"):
        Path("mine.csv").write_text(content, encoding=encoding)
        icefire("init", "own", "--from", "mine.csv", *options)
        return Workspace().recipe("own")

    return init


def tasks(recipe):
    return {name: (task.kind, task.labels) for name, task in recipe.tasks.items()}


@pytest.mark.parametrize("template", ["sentiment", "olid", "ice_and_fire", "spans"])
def test_templates(icefire, template):
    icefire("init", "own", "--template", template, "--language", "is")
    recipe = Workspace().recipe("own")
    assert recipe.tasks and recipe.include == [f"tasks/{template}.toml"]


def test_git_ignores_private_files_and_nothing_is_overwritten(icefire, init):
    Path(".gitignore").write_text("*.log")
    init(table("text,label", "{text},a", "{text},b"))
    paths = ["data/own/mine.csv", "private/key", "own/README.md", "a.log", "builders/own.toml"]
    subprocess.run(["git", "init", "-q"], check=True)
    ignored = subprocess.run(["git", "check-ignore", *paths], capture_output=True, text=True)
    assert ignored.stdout.split() == paths[:-1]
    assert "already a recipe" in icefire("init", "own", fails=True).err


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (table("text,label", "{text},Good", "{text},bad", "{text},good "), ["bad", "Good"]),
        (table("id,text,Anna,Jón", "{n},{text},x1,x2", "{n},{text},x2,"), ["x1", "x2"]),
        (table("text,pro,con", "{text},1,0", "{text},0,1"), ["con", "pro"]),
        (table("Said,class", "{text},10", "{text},-1", "{text},2"), ["-1", "2", "10"]),
        (table("text,label", '{text},"a ""b"""', "{text},c\\d"), ['a "b"', "c\\d"]),
    ],
)
def test_one_task(init, content, expected):
    assert tasks(init(content)) == {"label": ("single", expected)}


def test_several_tasks(init):
    header = "text,toxic,sarcastic,Source Topic,author"
    recipe = init(table(header, "{text},1,1,war;art,A", "{text},0,1,art,B", "{text},0,0,war,A"))
    assert tasks(recipe) == {
        "toxic": ("single", ["0", "1"]),
        "sarcastic": ("single", ["0", "1"]),
        "source_topic": ("multi", ["art", "war"]),
    }


def test_one_hot_hierarchy_with_row_numbers_for_ids(icefire, init):
    header = "id,rater,reply,utterance,rude.no,rude.yes,kind.slur,kind.threat"
    rude = "{n}a,a,Go on please now,{text},0,1,1,1\n{n}b,b,Go on please now,{text},0,1,1,0"
    mild = "{n}a,a,Tell me some more,{text},1,0,0,0\n{n}b,b,Tell me some more,{text},1,0,0,0"
    recipe = init(table(header, rude, mild))
    assert recipe.files[0].comments.text == "utterance"
    assert recipe.tasks["kind"].when == {"rude": ["yes"]}
    icefire("build", "own", "--processes", "1")
    rude = load_dataset("own", "rude", split="all", cache_dir="cache")
    labels = dict(zip(rude["text"], rude["label"], strict=True))
    assert labels == {text: 1 - n % 2 for n, text in enumerate(TEXTS)}


def test_a_template_and_official_splits_are_recognised(icefire):
    header = "id\ttweet\tsubtask_a\tsubtask_b"
    rows = ("{n}\t{text}\tOFF\tTIN", "{n}\t{text}\tOFF\tUNT", "{n}\t{text}\tNOT\tNULL")
    Path("training.tsv").write_text(table(header, *rows))
    Path("testset.tsv").write_text("id\ttweet\n90\tWhat a day\n91\tSo be it\n92\tOh dear\n")
    Path("gold.csv").write_text("90,NOT\n91,OFF\n92,NOT\n")
    icefire("init", "own", "--from", "training.tsv", "--from", "testset.tsv", "--from", "gold.csv")
    recipe = Workspace().recipe("own")
    assert recipe.include == ["tasks/olid.toml"]
    assert [file.split for file in recipe.files] == ["train", "test", None]
    assert recipe.files[2].votes.tasks == {"subtask_a": "label"}


def test_labels_outside_a_chosen_template_are_never_guessed(icefire, init):
    init(table("text,label", "{text},0", "{text},1"), "--template", "sentiment")
    assert '"0" is not a label' in icefire("build", "own", fails=True).err
    recipe = Path("builders/own.toml")
    mapped = recipe.read_text().replace('# spellings."0" = ""', 'spellings."0" = "negative"')
    recipe.write_text(mapped.replace('# spellings."1" = ""', 'spellings."1" = "positive"'))
    assert "sentiment (18)" in icefire("build", "own", "--processes", "1").out


def test_the_language_decides_the_code_page(init):
    content = "tekst;oznaka\nOvo je sve što nije dobro;loše\nKao da su svi za;odlično\n"
    recipe = init(content, encoding="cp1250")
    assert (recipe.language, recipe.tasks["label"].labels) == ("hr", ["loše", "odlično"])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("../own", "cannot name a dataset"),
        ("data", "cannot name a dataset"),
        ("own --template olidd", 'Did you mean "olid"'),
        ("own --language Icelandic", "not a language code"),
        ("own --from none.csv", "no such file"),
        ("own --from .", "into itself"),
        ("own --from mine.csv", "--language"),
        ("own --from mine.csv --text-column txt", 'Did you mean "text"'),
    ],
)
def test_refusals_write_nothing(icefire, arguments, complaint):
    Path("mine.csv").write_text("text,label\nLorem ipsum dolor,a\n")
    assert complaint in icefire("init", *arguments.split(), fails=True).err
    assert [path.name for path in Path().iterdir()] == ["mine.csv"]


def test_a_column_per_annotator_builds_without_their_names(icefire, init):
    init(table("text,Sigga,Bjorn,Dragan", "{text},pro,pro,con", "{text},con,con,"))
    icefire("build", "own", "--processes", "1")
    assert len(load_dataset("own", "annotations", split="all", cache_dir="cache")) == 45
    assert not any(b"Sigga" in path.read_bytes() for path in Path("own").rglob("*.*"))
