import random

import pytest
from ballots import ANNOTATORS, answer, ballot, decisions, outcome
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from icefire import IcefireError
from icefire.recipe.rules import ADJUDICATOR, RULES, Rule
from icefire.recipe.tasks import Task, task_faults

ABC = ["a", "b", "c"]
MAIN = {"rule": "main", "annotator": "ann"}
BOSS = {"rule": "adjudicator", "annotator": "cy"}


def rule(name, **settings):
    return {"rule": name, **settings}


@pytest.mark.parametrize(
    ("rules", "said", "expected"),
    [
        (["unanimous"], "b b", "b"),
        (["unanimous"], "b b a", "unresolved"),
        (["unanimous", rule("fixed", label="c")], "a+b", "c"),
        ([rule("unanimous", min_annotators=2)], "b", "unresolved"),
        (["majority"], "b b a ?", "b"),
        (["majority"], "b b a c", "unresolved"),
        (["majority"], "? ?", "skipped"),
        (["plurality"], "b b a c", "b"),
        (["plurality", "unresolved"], "a b", "unresolved"),
        (["plurality", "drop"], "a b", "dropped"),
        ([rule("threshold", share=0.667)], "b b a", "b"),
        ([rule("threshold", share=0.7)], "b b a", "unresolved"),
        ([rule("threshold", share=0.5)], "b a", "unresolved"),
        ([rule("threshold", votes=2, label="a")], "a a b b b", "a"),
        ([rule("threshold", votes=2, label="a")], "a b b", "unresolved"),
        ([rule("any", label="c"), "majority"], "a a c", "c"),
        ([rule("any", label="c"), "majority"], "a a b", "a"),
        ([rule("priority", order=["c", "b"])], "a a b", "b"),
        ([rule("priority", order=["c", "b"])], "a a", "unresolved"),
        ([rule("tie_break", order=["c", "b", "a"])], "a a b b c", "b"),
        ([MAIN], "a", "a"),
        ([MAIN], "a b b c", "a"),
        ([MAIN], "a b b b", "dropped"),
        ([MAIN | {"checkers": 3}], "a b b", "a"),
        (["unanimous", BOSS], "a b c", "c"),
        (["unanimous", BOSS], "a a c", "a"),
        (["majority", BOSS], "a b", "unresolved"),
        (["model"], "a b", "unresolved"),
    ],
)
def test_single_choice(rules, said, expected):
    assert outcome(ballot(said), {"t": {"labels": ABC, "rules": rules}}) == expected


@pytest.mark.parametrize(
    ("rules", "none", "said", "expected"),
    [
        (["majority"], None, "a+b a+c a+b", "a+b"),
        (["majority"], None, "a+b a", "unresolved"),
        (["majority"], None, "a - -", "-"),
        (["majority"], None, "a b c", "unresolved"),
        (["majority", "any"], None, "a b c", "a+b+c"),
        (["majority", "any"], None, "a+b+c a+b a a", "a+b"),
        (["majority", rule("fixed", label="c")], "c", "a+b a", "a"),
        (["majority", rule("fixed", label="c")], "c", "a b", "c"),
        (["majority"], "c", "a b c", "unresolved"),
        (["majority"], "c", "a - c", "c"),
        (["any"], "c", "c c a", "a"),
        (["any"], "c", "c c", "c"),
        ([rule("any", label="b"), "majority"], None, "a+b a a+c", "a+b"),
        ([rule("threshold", votes=2)], None, "a+b b+c c - -", "b+c"),
        (["unanimous", BOSS], None, "a+b a c", "c"),
        ([MAIN], None, "a+b a a+b", "a+b"),
        ([MAIN], None, "a+b a a", "dropped"),
        (["model"], None, "a+b a+b", "a+b"),
    ],
)
def test_multi_choice(rules, none, said, expected):
    task = {"kind": "multi", "labels": ABC, "none": none, "rules": rules}
    assert outcome(ballot(said), {"t": task}) == expected


@pytest.mark.parametrize(
    ("name", "said", "expected"),
    [
        ("identical_spans", "0:4 0:4 0:5 -", "0:4"),
        ("identical_spans", "0:4 - - -", "0:4"),
        ("identical_spans", "0:4 2:6", "0:6"),
        ("identical_spans", "0:4:a+0:4:b 5:6 7:8", "-"),
        ("identical_spans", "0:4 5:6 30:40", "-"),
        ("identical_spans", "15:20 15:99 1:2", "15:20"),
        ("identical_spans", "0:2:a+2:4:b", "0:2:a+2:4:b"),
        ("identical_spans", "- -", "-"),
        ("majority", "0:4 2:6 3:9", "2:6"),
        ("majority", "0:4+1:3 - -", "-"),
        ("character_share", "0:4 2:6 - -", "2:4"),
        (rule("character_share", share=0.25), "0:4 - - -", "0:4"),
        ("union", "0:4:a 4:5:b 9:10:b", "0:5:a+9:10:b"),
        ("union", "0:4:a 0:4:b", "0:4"),
        ("intersection", "0:4 2:6 3:9", "3:4"),
        ("intersection", "0:4 -", "-"),
        ("unanimous", "0:4 0:4", "0:4"),
        ("unanimous", "0:4 -", "unresolved"),
        (BOSS, "0:4 0:4 1:2:a", "1:2:a"),
    ],
)
def test_spans(name, said, expected):
    task = {"kind": "span", "labels": ABC, "rules": [name]}
    assert outcome(ballot(said), {"t": task}) == expected


RATING = {"labels": list("12345"), "rules": ["mean"]}
SENTIMENT = {
    "derived_from": "t",
    "labels": ["low", "mid", "high"],
    "spellings": {"1": "low", "2": "low", "3": "mid", "4": "high", "5": "high"},
    "rules": [rule("mean", at_most={"low": 2.4}, at_least={"high": 3.6}, label="mid")],
}


@pytest.mark.parametrize(
    ("said", "rating", "sentiment"),
    [
        ("1 2 3 3 3", "2", "low"),
        ("2 3", "unresolved", "mid"),
        ("1 5 ?", "3", "mid"),
        ("3 3 3 4 5", "4", "high"),
    ],
)
def test_mean_of_ratings(said, rating, sentiment):
    tasks = {"t": RATING, "s": SENTIMENT}
    assert [outcome(ballot(said), tasks, task) for task in tasks] == [rating, sentiment]


OLID = {
    "c": {"labels": ["ind", "grp"], "when": {"b": ["tin"]}},
    "b": {"labels": ["tin", "unt"], "when": {"a": ["off"]}},
    "a": {"labels": ["not", "off"]},
}


@pytest.mark.parametrize(
    ("a", "b", "c", "expected"),
    [
        ("off off not", "tin tin", "ind ind", ["off", "tin", "ind"]),
        ("off not not", "tin", "ind", ["not", "not_applicable", "not_applicable"]),
        ("off not", "tin", "ind", ["unresolved"] * 3),
        ("off", "unt", "", ["off", "unt", "not_applicable"]),
        ("off", "?", "", ["off", "skipped", "absent"]),
        ("off off not", "tin tin tin", "ind . grp", ["off", "tin", "ind"]),
    ],
)
def test_a_child_follows_its_parents(a, b, c, expected):
    answers = ballot(a, "a") + ballot(b, "b") + ballot(c, "c")
    assert [outcome(answers, OLID, task) for task in "abc"] == expected


def test_a_derived_task_maps_each_vote_and_not_the_result():
    derived = {"derived_from": "t", "labels": ["no", "yes"]}
    derived["spellings"] = {"a": "yes", "b": "yes", "c": "no"}
    tasks = {"t": {"kind": "multi", "labels": ABC, "none": "c"}, "d": derived}
    assert decisions(ballot("a+b b c"), tasks)["d"].table["votes"].to_pylist() == [[1, 2]]
    assert outcome(ballot("a b c"), tasks, "d") == "yes"
    rulings = [answer("1", "t", ADJUDICATOR, "a"), answer("1", "d", ADJUDICATOR, "no")]
    assert outcome(ballot("a b") + rulings, tasks, "d") == "no"


def test_each_label_is_accounted_for():
    said = ["a a", "a a b", "a c", "b b b"]
    answers = [vote for item, votes in enumerate(said) for vote in ballot(votes, item=str(item))]
    answers += [answer("3", "t", ADJUDICATOR, "c")]
    answers += [answer("0", "t", "gpt", "c")._replace(origin="model")]
    task = {"labels": ABC, "rules": ["unanimous", rule("fixed", label="c")]}
    decided = decisions(answers, {"t": task})["t"]
    steps = [(name, items) for name, _, items in decided.steps]
    assert steps == [("adjudicator", 1), ("unanimous", 1), ("fixed", 2)]
    assert decided.differs_from_majority == 3
    table = decided.table.to_pydict()
    assert table["decided_by"] == ["unanimous", "fixed", "fixed", "adjudicator"]
    assert table["votes"] == [[2, 0, 0], [2, 1, 0], [1, 0, 1], [0, 3, 0]]
    assert table["annotators"] == [2, 3, 2, 3]
    assert table["soft"][2] == [0.5, 0, 0.5]
    with_model = decisions(answers, {"t": task | {"origins": ["human", "model"]}})["t"]
    assert with_model.table["votes"][0].as_py() == [2, 0, 1]


def test_a_misspelt_main_annotator_is_an_error_that_does_not_name_them():
    with pytest.raises(IcefireError, match="gave no answer") as raised:
        outcome(ballot(". a b"), {"t": {"labels": ABC, "rules": [MAIN]}})
    assert "ann " not in str(raised.value) + Rule(**MAIN).describe("single")


EXAMPLES = {
    "threshold": {"share": 0.6},
    "any": {"label": "2"},
    "fixed": {"label": "1"},
    "priority": {"order": ["3", "2"]},
    "tie_break": {"order": ["3", "2"]},
    "main": {"annotator": "ann"},
    "adjudicator": {"annotator": "ann"},
}
SAYINGS = {
    "single": ["1", "2", "3", "1+2", "?"],
    "multi": ["1", "2", "3", "2+3", "-", "?"],
    "span": ["0:4:1", "0:4:2", "2:9:1+8:12", "4:6", "-", "?"],
}


@pytest.mark.parametrize("kind", SAYINGS)
@settings(max_examples=12)
@given(data=st.data(), seed=st.integers(0, 99))
def test_no_rule_depends_on_row_order_or_on_names(kind, data, seed):
    vote = st.tuples(*map(st.sampled_from, ("1234", ANNOTATORS[:4], SAYINGS[kind])))
    votes = [("1", "ann", SAYINGS[kind][0]), *data.draw(st.lists(vote, min_size=8, max_size=20))]
    task = {"kind": kind, "labels": ["1", "2", "3"], "none": "1" if kind == "multi" else None}
    tasks = {
        name: task | {"rules": [rule(name, **EXAMPLES.get(name, {}))]}
        for name, definition in RULES.items()
        if getattr(definition, kind)
    }
    answers = [answer(item, name, who, said) for name in tasks for item, who, said in votes]
    names = {"ann": "ann", "bob": "zed", "cy": "al", "di": "bob"}  # rules name only the first
    changed = [vote._replace(annotator=names[vote.annotator]) for vote in answers]
    random.Random(seed).shuffle(changed)
    assert decisions(changed, tasks) == decisions(answers, tasks)


@given(st.lists(st.lists(st.tuples(st.integers(0, 19), st.integers(1, 6))), min_size=1, max_size=5))
@settings(max_examples=30)
def test_merged_spans_equal_a_count_of_characters(marked):
    said = ["+".join(f"{start}:{start + n}" for start, n in spans) or "-" for spans in marked]
    sets = [{i for start, n in spans for i in range(start, start + n)} for spans in marked]
    expected = {i for i in range(20) if 2 * sum(i in chosen for chosen in sets) > len(sets)}
    table = decisions(ballot(" ".join(said)), {"t": {"kind": "span"}})["t"].table
    spans = table["spans"][0].as_py()
    assert [i for span in spans for i in range(span["start"], span["end"])] == sorted(expected)


@pytest.mark.parametrize(
    ("tasks", "fault"),
    [
        ({"text": {}}, "tasks.text: a released column"),
        ({"a/b": {}}, "a task's name is letters"),
        ({"t": {"labels": []}}, "labels: there are none"),
        ({"t": {"labels": ["a", "A"]}}, "repeated apart from case"),
        ({"t": {"spellings": {"x": "aa"}}}, 'spellings: "aa" is not a label'),
        ({"t": {"spellings": {"A": "b"}}}, '"a" has two meanings'),
        ({"t": {"none": "a"}}, "none: it is for multi-choice"),
        ({"t": {"scale": "interval"}}, "needs labels that are numbers"),
        ({"t": {"called": ["U"]}, "u": {}}, 'also names task "t"'),
        ({"t": {"when": {"u": ["a"]}}}, '"u" is not a task'),
        ({"t": {"when": {"u": ["z"]}}, "u": {}}, 'when.u: "z" is not a label'),
        ({"t": {"when": {"u": ["a"]}}, "u": {"derived_from": "t"}}, "depend on each other"),
        ({"t": {"labels": ["a", "b"], "derived_from": "u"}, "u": {}}, '"c" of task "u"'),
        ({"t": {"rules": ["any"]}}, "needs the `label`"),
        ({"t": {"rules": ["mean"]}}, "needs labels that are numbers"),
        ({"t": {"rules": ["union"]}}, "is not for single tasks"),
        ({"t": {"rules": ["drop", "majority"]}}, 'rules[1]: "drop" leaves nothing'),
        ({"t": {"rules": [rule("fixed", label="z")]}}, 'rules[1]: "z" is not a label'),
    ],
)
def test_faults_between_settings(tasks, fault):
    tasks = {name: Task(**{"labels": ABC} | task) for name, task in tasks.items()}
    assert fault in "\n".join(task_faults(tasks))


@pytest.mark.parametrize(
    ("written", "fault"),
    [
        ("majorty", 'Did you mean "majority"'),
        ("fixed", "needs `label`"),
        ("threshold", "needs `share` or `votes`"),
        (rule("majority", share=0.6), "has no use for `share`"),
        (rule("mean", at_most={"a": 3}, at_least={"b": 2}), "to be below"),
    ],
)
def test_faults_of_one_rule(written, fault):
    with pytest.raises(ValidationError, match=fault):
        Rule.model_validate(written)


def test_the_help_gives_each_rule_in_its_own_words(icefire):
    listed = icefire("reconcile", "--list-rules").out
    for definition in RULES.values():
        for _, words in definition.in_general():
            assert words in listed
