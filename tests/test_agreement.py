import json
from dataclasses import asdict, replace
from itertools import combinations

import krippendorff
import numpy as np
import pandas as pd
import pytest
from ballots import TEXT, answer, ballot, corpus_of, recipe_of
from pytest import approx
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from icefire import IcefireError, agreement, alpha
from icefire.corpus import Corpus
from icefire.labels import agreement_markdown, measure, tidy
from icefire.recipe.rules import ADJUDICATOR
from icefire.records import Comment, Edit


def grid(seed, items=60, raters=4, missing=0.3, values=(1, 2, 3, 5, 10)):
    """Raters by items, with NaN for a missing vote."""
    random = np.random.default_rng(seed)
    guesses = random.choice(values, (raters, items)).astype(float)
    votes = np.where(random.random(guesses.shape) < 0.6, random.choice(values, items), guesses)
    return np.where(random.random(votes.shape) < missing, np.nan, votes)


def long(votes):
    annotator, item = np.indices(votes.shape).reshape(2, -1)
    return pd.DataFrame({"item": item, "annotator": annotator, "label": votes.ravel()})


def measured(ballots, task, **settings):
    answers = [vote for item, said in enumerate(ballots) for vote in ballot(said, item=str(item))]
    recipe = recipe_of({"t": task}, **settings)
    return measure(tidy(corpus_of(answers), recipe), recipe, str)["t"]


def nominal_alpha(votes):
    return krippendorff.alpha(votes, level_of_measurement="nominal")


@pytest.mark.parametrize(
    ("scale", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_krippendorffs_worked_example(scale, published):
    rows = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    votes = np.array([[np.nan if cell == "." else int(cell) for cell in row] for row in rows])
    assert alpha(long(votes), scale=scale).value == approx(published, abs=5e-4)


@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval"])
@pytest.mark.parametrize(("seed", "items"), [(0, 15), (1, 60), (2, 700)])
def test_alpha_equals_the_krippendorff_package(scale, seed, items):
    votes = grid(seed, items)
    row = agreement(long(votes), scale=scale).iloc[0]
    assert row["alpha"] == approx(krippendorff.alpha(votes, level_of_measurement=scale))
    assert alpha(long(votes), scale=scale) == (row["alpha"], row["alpha_interval"])


@pytest.mark.parametrize("seed", range(3))
def test_kappas_equal_statsmodels_and_scikit_learn(seed):
    full = grid(seed, missing=0)
    expected = fleiss_kappa(aggregate_raters(full.T)[0])
    assert agreement(long(full))["fleiss_kappa"][0] == approx(expected)
    votes = grid(seed)
    pairs = agreement(long(votes), "pair")
    assert len(pairs) == 6
    for pair in pairs.itertuples():
        both = votes[list(map(int, pair.annotators))]
        one, other = both[:, ~np.isnan(both).any(axis=0)]
        assert pair.cohen_kappa == approx(cohen_kappa_score(one, other))
        assert (pair.overlap, pair.disagreements) == (len(one), (one != other).sum())


def test_multi_choice_is_measured_per_label():
    ticks = np.stack([grid(seed, missing=0, values=(0, 1)) for seed in range(3)], axis=2)
    votes = long(ticks[..., 0])
    votes["label"] = [
        [n for n, tick in zip("abc", row, strict=True) if tick] for row in ticks.reshape(-1, 3)
    ]
    expected = [nominal_alpha(ticks[..., label]) for label in range(3)]
    assert agreement(votes, "label")["alpha"].tolist() == approx(expected)
    assert min(expected) < agreement(votes)["alpha"][0] < max(expected)


def test_spans_are_measured_by_character():
    ballots = ["0:4 2:6 -", "1:9+3:12 1:9", "- -", "5:6"]
    marks = np.full((3, len(ballots), len(TEXT)), np.nan)
    for item, said in enumerate(ballots):
        for rater, vote in enumerate(ballot(said)):
            marks[rater, item] = [any(s.start <= i < s.end for s in vote.spans) for i in range(20)]
    result = measured(ballots, {"kind": "span"})
    assert result.alpha == approx(nominal_alpha(marks.reshape(3, -1)))
    assert (result.overlap, result.disagreements) == (3, 2)
    two = measured(["0:4 2:6", "1:9 1:9"], {"kind": "span"})
    assert two.span_f1 == two.annotators[0].agreement == approx(2 * 10 / 24)


def test_masking_does_not_change_agreement_on_spans():
    recipe = recipe_of({"t": {"kind": "span"}})
    raw = tidy(corpus_of(ballot("0:4 2:6")), recipe)
    masked = Corpus.of([Comment("1", "[X]" + TEXT[10:], edits=((Edit(0, 10, "[X]"),),))])
    assert measure(replace(raw, comments=masked.comments), recipe) == measure(raw, recipe)


@pytest.mark.parametrize(
    ("ballots", "verdict"),
    [
        (["a", ". b"], "undefined: no item has two annotators"),
        (["a a"] * 50, "undefined: the answers never vary"),
        (["a a", "b b"] * 5, "too little overlap to tell"),
        (["a a"] * 71 + ["a b", "b a", "b b"], "too little overlap to tell"),
        (["a a", "b b"] * 100 + ["a b"] * 4, "reliable"),
        (["a a", "b b", "a b"] * 50, "low"),
    ],
)
def test_verdicts(ballots, verdict):
    result = measured(ballots, {"labels": ["a", "b"]})
    assert result.verdict == verdict
    assert (result.alpha is None) == (result.fleiss_kappa is None) == ("undefined" in verdict)
    json.dumps(asdict(result), allow_nan=False)


def test_groups_annotators_and_confusions():
    groups = {"first": ["ann", "bob"], "second": ["bob", "cy"]}
    ballots = ["a a b", "b b a", "c c b", "a"]
    result = measured(ballots, {"labels": list("abc")}, annotator_groups=groups)
    assert [group.raw_agreement for group in result.groups.values()] == [1, 0]
    assert [(a.name, a.answers, a.overlap, a.agreement) for a in result.annotators] == [
        ("ann", 4, 3, 0.5),
        ("bob", 3, 3, 0.5),
        ("cy", 3, 3, 0),
    ]
    assert result.annotators[0].habits == {"a": 0.5, "b": 0.25, "c": 0.25}
    assert [(c.labels, c.items) for c in result.confusions] == [(("a", "b"), 2), (("b", "c"), 1)]


def test_a_build_sees_no_name_no_adjudicator_and_no_model():
    recipe = recipe_of({"t": {"labels": ["a", "b"]}, "u": {"kind": "span"}})
    others = [
        answer("1", "t", ADJUDICATOR, "b"),
        answer("1", "t", "gpt", "b")._replace(origin="model"),
    ]
    result = measure(tidy(corpus_of(ballot("a a") + others), recipe), recipe)
    assert (result["t"].answers, result["t"].disagreements) == (2, 0)
    assert "bob" not in repr(result)
    assert "| u | 0 | 0 | 0 | undefined |" in agreement_markdown(result)


def test_intervals_cover_the_truth():
    # A vote is the truth with probability 0.6, and else a guess.
    intervals = [alpha(long(grid(seed, 100))).interval for seed in range(150)]
    assert 0.9 <= np.mean([low <= 0.6**2 <= high for low, high in intervals]) <= 0.99


def test_row_order_changes_nothing():
    votes = long(grid(0, 600))
    for by in ("task", "pair", "annotator"):
        assert agreement(votes, by).equals(agreement(votes.sample(frac=1, random_state=0), by))


def test_a_repeated_vote_does_not_agree_with_itself():
    votes = long(grid(0))
    assert alpha(pd.concat([votes, votes])) == alpha(votes)


@pytest.mark.parametrize(
    ("change", "options", "fault"),
    [
        (lambda v: v.rename(columns={"label": "labels"}), {}, 'Did you mean "labels"'),
        (lambda v: v.assign(annotator=None), {}, "has no annotator"),
        (lambda v: v.assign(label=None), {}, "hold no label"),
        (lambda v: v.assign(label="x"), {"scale": "ordinal"}, "Give their order"),
        (lambda v: v.assign(label="x"), {"scale": "interval"}, "labels that are numbers"),
        (lambda v: v, {"scale": "ordinal", "order": [1, 2, 3]}, "is not a label"),
        (lambda v: v, {"scale": "ratio"}, "scale"),
    ],
)
@pytest.mark.parametrize("function", [agreement, alpha])
def test_bad_frames(function, change, options, fault):
    with pytest.raises(IcefireError, match=fault):
        function(change(long(grid(0))), **options)


@pytest.fixture
def votes_file(tmp_path):
    votes = long(grid(0)).dropna()
    votes["annotator"] = votes["annotator"].map("rater{}@example.org".format)
    votes["label"] = votes["label"].map({1: "a|b", 2: "[x](y)", 3: "50%_&", 5: "<i>", 10: "z"})
    votes.to_csv(tmp_path / "votes.csv", index=False)
    return votes


def test_the_command_prints_json_for_one_task_or_several(icefire, votes_file):
    result = json.loads(icefire("agreement", "votes.csv", "--json").out)
    low, high = result["alpha_interval"]
    assert low < result["alpha"] == approx(nominal_alpha(grid(0))) and result["alpha"] < high
    assert result["fleiss_kappa"] == approx(result["alpha"], abs=0.05)
    pd.concat(votes_file.assign(task=task) for task in "ab").to_csv("two.csv", index=False)
    assert list(json.loads(icefire("agreement", "two.csv", "--json").out)["tasks"]) == ["a", "b"]
    only = json.loads(icefire("agreement", "two.csv", "--json", "--task", "B").out)
    assert only["alpha"] == result["alpha"]
    assert "Use one of: a, b" in icefire("agreement", "two.csv", "--task", "c", fails=True).err


@pytest.mark.parametrize(
    ("options", "shown", "named"),
    [
        ([], ["a|b", "Cohen's kappa"], True),
        (["--markdown"], [r"a\|b", r"[x]\(y)", r"\<i\>"], False),
        (["--latex"], [r"50\%\_\&", r"\#1", r"\bottomrule"], False),
    ],
)
def test_labels_stay_text_and_papers_get_no_names(icefire, votes_file, options, shown, named):
    out = icefire("agreement", "votes.csv", *options).out
    assert all(text in out for text in shown)
    assert ("example.org" in out) == named


@pytest.mark.parametrize(
    ("task", "overlap", "expected"),
    [("Hatursorðræða eða ekki", 74, 0.489655), ("Særandi eða ekki", 65, 0.565657)],
)
def test_ice_and_fire(shared, task, overlap, expected):
    rows = pd.read_csv(next((shared / "ice_and_fire").glob("*.csv"))).query("task_type == @task")
    votes = rows.rename(columns={"comment_body": "item", "annotator_id": "annotator"})
    result = agreement(votes).iloc[0]
    assert (result["overlap"], result["alpha"]) == (overlap, approx(expected, abs=1e-6))
    assert result["verdict"] == "too little overlap to tell"


def test_coefficients_on_a_real_crowd(shared):
    votes = pd.read_csv(shared / "aggregation" / "bluebird" / "labels.csv")
    wide = votes.pivot(index="annotator", columns="item", values="label")
    result = agreement(votes).iloc[0]
    assert result["alpha"] == approx(nominal_alpha(wide))
    assert result["fleiss_kappa"] == approx(fleiss_kappa(aggregate_raters(wide.T)[0]))
    same = [np.mean(one == other) for one, other in combinations(wide.to_numpy(), 2)]
    assert result["raw_agreement"] == approx(np.mean(same))
