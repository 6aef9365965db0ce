"""The two OLID recipes, and check sets. Rows are made up, except in tests that take `shared`."""

import shutil
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
from builds import SAMPLES, made_up_rows, manifest, read_csv, released, sample_as_data, write_csv
from datasets import load_dataset

NAME = "kosovo_offensive"
CHECKERS = ("arta", "besa", "dren")


def table(name, title):
    (found,) = (table for table in manifest(name)["tables"] if title in table["title"])
    return found["rows"]


def cohen(pairs):
    agreed = sum(one == other for one, other in pairs) / len(pairs)
    ones, others = (Counter(side) for side in zip(*pairs, strict=True))
    chance = sum(ones[label] * others[label] for label in ones) / len(pairs) ** 2
    return (agreed - chance) / (1 - chance)


def fill(path, answer):
    """Answer a workbook as its annotator would. Gives the texts in it."""
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows()
    rows = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]
    for row in rows:
        assert row["offensive"].value is None
        for column, value in answer(row["text"].value).items():
            row[column].value = value
    book.save(path)
    return [row["text"].value for row in rows]


def test_the_kosovo_sample_follows_the_paper(icefire):
    icefire("build", NAME, "--sample")
    texts = " ".join(row["text"] for row in released(NAME))
    assert "Albin Kurti" in texts
    assert not any(gone in texts for gone in ("Krasniqi", "example.com", "[URL", "👏", "mençur"))
    assert "Kush e ka gjet" in texts  # only one checker disagreed
    assert [row[:3] for row in table(NAME, "by source")] == [
        ["Facebook", "Gazeta Express", 20],
        ["Facebook", "Telegrafi", 10],
        ["YouTube", "Klan Kosova", 10],
    ]
    assert table(NAME, "combinations")[-2:] == [["OFF", "UNT", "", 4], ["NOT", "", "", 26]]
    assert [row[2:] for row in table(NAME, "annotated again")[:2]] == [[14, 2, 1], [18, 1, 0]]

    main = {row["id"]: row for row in read_csv(SAMPLES / NAME / "labels.csv")}
    for name in ("balanced", "random"):
        for number, (_, *cells) in enumerate(table(NAME, f"main annotator ({name})"), 1):
            rows = read_csv(SAMPLES / NAME / f"checks/checker-{number}/{name}.csv")
            for level, cell in zip("abc", cells, strict=True):
                both = [(main[row["id"]][level], row[level]) for row in rows]
                pairs = list(filter(all, both))
                assert cell == f"{cohen(pairs):.2f} ({len(pairs)})"
    # 11 of 14 items are unanimous, three split 3 to 1, and 25 of the 56 votes are OFF.
    chance = (25 / 56) ** 2 + (31 / 56) ** 2
    assert table(NAME, "Fleiss")[0][1] == f"{(12.5 / 14 - chance) / (1 - chance):.2f} (14)"


def test_check_sets_are_drawn_answered_and_overrule_the_main_annotator(icefire):
    rows = made_up_rows(600)
    write_csv(f"data/{NAME}/telegrafi.csv", [{"id": r["id"], "comment": r["text"]} for r in rows])
    checkers = ("--for", ",".join(CHECKERS))
    assert "needs 50" in icefire("batch", NAME, "--check", "balanced", *checkers, fails=True).err

    def label(text):
        is_offensive = sum(text.encode()) % 8 == 0
        return {"offensive": "OFF", "targeted": "UNT"} if is_offensive else {"offensive": "NOT"}

    icefire("batch", NAME, "--for", "main", "-o", "all")
    total = len(fill("all/main.xlsx", label))
    icefire("import", NAME, "all/main.xlsx")

    sets = {}
    for name in ("balanced", "random"):
        icefire("batch", NAME, "--check", name, *checkers, "-o", name)
        sets[name] = fill(f"{name}/arta.xlsx", lambda _: {})
    assert Counter(label(text)["offensive"] for text in sets["balanced"]) == {"OFF": 50, "NOT": 50}
    assert len({*sets["balanced"], *sets["random"]}) == 500

    overruled, doubted, *_ = (text for text in sets["random"] if len(label(text)) == 1)
    for name in sets:
        for who in CHECKERS:
            against = {overruled, doubted} if who != "dren" else {overruled}
            changes = {text: {"offensive": "OFF", "flagged": "yes"} for text in against}
            shown = fill(f"{name}/{who}.xlsx", lambda text, c=changes: c.get(text) or label(text))
            assert shown == sets[name]
            icefire("import", NAME, f"{name}/{who}.xlsx")
    icefire("batch", NAME, "--check", "random", "--for", "late", "-o", "late")
    assert fill("late/late.xlsx", lambda _: {}) == sets["random"]

    icefire("build", NAME)
    labels = {row["text"]: row["label"] for row in released(NAME, "offensive")}
    assert (len(labels), labels[doubted], overruled in labels) == (total - 1, 0, False)
    assert [row[2:] for row in table(NAME, "annotated again")[:2]] == [[100, 0, 0], [400, 2, 1]]
    assert table(NAME, "Fleiss")[0][1:] == ["1.00 (100)", "undefined (50)", "undefined (0)"]
    given = [(label(text)["offensive"], text) for text in sets["random"]]
    kappa = cohen([(own, "OFF" if text == overruled else own) for own, text in given])
    assert table(NAME, "main annotator (random)")[2][1] == f"{kappa:.2f} (400)" != "1.00 (400)"
    assert not any(who in Path(NAME, "README.md").read_text() for who in CHECKERS[1:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--check randon --for arta", 'Did you mean "random"'),
        ("--check random --for main,arta", "their own checker"),
        ("--check random --for arta --number 5", "whole set"),
    ],
)
def test_bad_options(icefire, options, message):
    assert message in icefire("batch", NAME, *options.split(), fails=True).err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("number = 100", "number = 99", "2 labels cannot share it"),
        ('balance = "offensive"', 'balance = "ofensive"', 'Did you mean "offensive"'),
        ("[checks.random]", "[checks.second]", '"random" is not a check set'),
        ('annotator = "main"', 'annotator = "other"', "one main annotator"),
    ],
)
def test_recipe_faults(icefire, old, new, message):
    Path("builders").mkdir()
    recipe = (SAMPLES.parent / f"{NAME}.toml").read_text("utf-8")
    Path(f"builders/{NAME}.toml").write_text(recipe.replace(old, new, 1), "utf-8")
    assert message in icefire("build", NAME, "--sample", fails=True).err


def test_the_kosovo_corpus_is_published_gated(icefire, hub):
    sample_as_data(NAME)
    icefire("build", NAME)
    icefire("publish", NAME, "--repo", "lab/kosovo", "--public")
    assert hub.repos["lab/kosovo"].gated == "manual"


def test_rows_that_break_the_hierarchy_are_counted(icefire):
    icefire("build", "dkhate", "--sample")
    dropped = manifest("dkhate")["answers"]["dropped"]
    assert [count for reason, count in dropped.items() if "rules out" in reason] == [2]
    assert table("dkhate", "scheme lacks") == [
        ["targeted", "TTH", "TIN", 1],
        ["target", "ORG", "OTH", 2],
    ]


def test_real_dkhate(icefire, shared):
    icefire("build", "dkhate", "--data", shared)
    assert [row[-1] for row in table("dkhate", "scheme lacks")] == [12, 34]
    data = load_dataset("dkhate", "offensive", cache_dir="cache")
    shares = [sum(data[split]["label"]) / len(data[split]) for split in ("train", "test")]
    assert shares[0] == pytest.approx(shares[1], abs=0.005)
    assert len(data["test"]) / len(data["train"]) == pytest.approx(1 / 4, abs=0.005)


def test_real_albanian_comments(icefire, shared):
    path = shutil.copy(shared / "albanian_comments/merged_labeled_dataset.csv", ".")
    assert "left out" in icefire("import", NAME, path).out
    icefire("build", NAME)
    assert list(manifest(NAME)["configs"]) == ["default"]  # another project's labels are no votes
    assert len(released(NAME)) > 11_000
