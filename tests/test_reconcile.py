import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from icefire import IcefireError, reconcile

VOTES = """item,annotator,label
10,ann,Negative
10,bob,negative
10,cy,Negative
007,ann,Não
007,bob,Negative
007,cy,Não
2,ann,Positive
2,bob,Negative
"""
RECIPE = """title = "Test"
language = "en"
[tasks.toxic]
labels = ["no", "yes"]
spellings = { OFF = "yes", NOT = "no" }
rules = ["unanimous", "drop"]
[tasks.target]
kind = "multi"
labels = ["one", "group"]
when = { toxic = ["yes"] }
rules = ["any"]
"""


def run(icefire, votes, *options, name="votes.csv"):
    Path(name).write_text(votes)
    outcome = icefire("reconcile", name, "-o", "out.csv", *options)
    return pd.read_csv("out.csv", dtype=str, keep_default_na=False), outcome.err


def test_items_and_labels_come_back_as_given_and_a_tie_is_left_open(icefire):
    table, told = run(icefire, VOTES, "--rule", "majority")
    assert table.iloc[:, :3].to_numpy().tolist() == [
        ["2", "", "unresolved"],
        ["10", "Negative", "majority"],
        ["007", "Não", "majority"],
    ]
    assert table["p_Positive"].tolist() == ["0.5", "0.0", "0.0"]
    assert "2 labelled, 1 unresolved" in told
    assert "other spellings of a label, read as that label (1)" in told


@pytest.mark.parametrize(
    ("last", "label"),
    [
        ("fixed=Negative", "Negative"),
        ("priority=Positive, Negative", "Positive"),
        ("main=ann", None),
        ('{rule = "main", annotator = "ann", checkers = 2}', "Positive"),
        ("drop", None),
    ],
)
def test_a_cascade_on_the_command_line(icefire, last, label):
    table, _ = run(icefire, VOTES, "--rule", "majority", "--rule", last)
    assert table.set_index("item")["label"].get("2") == label


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        (["--rule", "modle"], 'Did you mean "model"?'),
        (["--rule", "fixed=Positiv"], 'Did you mean "Positive"?'),
        (["--rule", "fixed"], "needs `label`"),
        (["--rule", "majority=1"], "has no use for"),
        (["--rule", "union"], "not for single tasks"),
        (["--rule", "{rule"], "not a TOML table"),
        (["-o", "votes.csv"], "would replace the votes"),
    ],
)
def test_bad_options_lose_nothing(icefire, options, fault):
    Path("votes.csv").write_text(VOTES)
    assert fault in icefire("reconcile", "votes.csv", "-o", "out.csv", *options, fails=True).err
    assert Path("votes.csv").read_text() == VOTES
    assert not Path("out.csv").exists()


def test_a_recipe_gives_spellings_rules_and_parents(icefire):
    Path("builders").mkdir()
    Path("builders/mine.toml").write_text(RECIPE)
    rows = ["1,a,toxic,OFF", "1,b,toxic,OFF", "1,a,target,one", "1,b,target,group", "2,a,toxic,NOT"]
    votes = "\n".join(["item,annotator,task,label", *rows, "3,a,toxic,NOT", "3,b,toxic,OFF", ""])
    table, _ = run(icefire, votes, "--recipe", "mine")
    assert table.iloc[:, :4].to_numpy().tolist() == [
        ["1", "toxic", "yes", "unanimous"],
        ["2", "toxic", "no", "unanimous"],
        ["1", "target", "one;group", "any"],
        ["2", "target", "", "parent"],
    ]


def test_a_number_is_one_label_however_it_is_spelt(icefire):
    votes = "item;annotator;label\n1;a;-1.5\n1;b;−1,5\n2;a;-1.5\n3;a;2\n3;b;2,0\n4;a;2\n"
    assert run(icefire, votes)[0]["label"].tolist() == ["-1.5", "-1.5", "2", "2"]


def test_spans_are_written_as_json(icefire):
    votes = 'item,annotator,label\n1,a,"[[0, 4]]"\n1,b,"[[2, 6]]"\n'
    table, _ = run(icefire, votes, "--rule", "intersection")
    assert json.loads(table["label"][0]) == [{"start": 2, "end": 4, "kind": None}]


def frame(rows):
    return pd.DataFrame(rows, columns=["item", "annotator", "label"])


@pytest.mark.parametrize("label", [1, 2.5, True, "yes", ["a", "b"]])
def test_frames_keep_their_types(label):
    result = reconcile(frame([(7, "ann", label), (7, "bob", label)]))
    assert (result["item"].tolist(), result["label"].tolist()) == ([7], [label])
    assert type(result["label"].tolist()[0]) is type(label)


def crowd(accuracies, items=400, overlap=1.0, shares=(0.5, 0.3, 0.2), seed=0):
    random = np.random.default_rng(seed)
    truth = random.choice(len(shares), items, p=shares)
    rows = [
        (item, who, label if random.random() < accuracy else random.integers(len(shares)))
        for item, label in enumerate(truth)
        for who, accuracy in enumerate(accuracies)
        if item < overlap * items or item % len(accuracies) == who
    ]
    return frame(rows), truth


def test_the_model_outvotes_guessers():
    votes, truth = crowd([0.9, 0.9, 0.6, 0, 0, 0, 0])
    model, plurality = (reconcile(votes, [rule, "fixed=0"]) for rule in ("model", "plurality"))
    assert (model["label"] == truth).mean() > 0.93 > 0.85 > (plurality["label"] == truth).mean()
    assert model[["p_0", "p_1", "p_2"]].sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("overlap", [0, 0.02, 0.15])
def test_with_little_overlap_the_model_overrules_no_one_who_stands_alone(overlap):
    votes, truth = crowd([0.95, 0.8, 0.5], overlap=overlap, shares=(0.9, 0.1))
    model, majority = (reconcile(votes, rule) for rule in ("model", "majority"))
    undisputed = votes.groupby("item")["label"].nunique() == 1
    assert model["label"][undisputed].equals(majority["label"][undisputed])
    assert (model["label"] == truth).mean() >= (majority["label"] == truth).mean() - 0.01


def test_the_model_is_the_same_whatever_the_order_and_the_names():
    votes, _ = crowd([0.9, 0.7, 0.5, 0.2], items=100)
    changed = votes.sample(frac=1, random_state=0).assign(annotator=lambda v: 9 - v["annotator"])
    assert reconcile(changed, "model").equals(reconcile(votes, "model"))


@pytest.mark.parametrize(("labels", "fault"), [(400, "too many for the model"), (501, "the most")])
def test_too_many_labels_are_refused(labels, fault):
    with pytest.raises(IcefireError, match=fault):
        reconcile(frame([(n // 2, n, n) for n in range(labels)]), "model")


def test_the_model_beats_the_best_published_mean(shared):
    sets = "cf ms sp_amt zc_all zc_in product tweet_senti face bluebird rte trec"
    majority = [88.00, 70.71, 94.40, 82.40, 73.68, 89.66, 93.20, 63.53, 75.93, 87.50, 66.11]
    scores = []
    for name in sets.split():
        folder = shared / "aggregation" / name
        truth = pd.read_csv(folder / "truth.csv", index_col="item")["label"]
        labels = reconcile(pd.read_csv(folder / "labels.csv"), "model").set_index("item")["label"]
        scores.append(100 * (labels[truth.index] == truth).mean())
    assert np.mean(scores) >= 84.7
    assert min(np.subtract(scores, majority)) > -1
