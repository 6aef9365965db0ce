from dataclasses import replace

import pytest
from ballots import answer, ballot, corpus_of, recipe_of

from icefire import IcefireError
from icefire.labels import tidy

TASKS = {
    "toxic": {
        "labels": ["not_toxic", "toxic"],
        "called": ["Særandi eða ekki"],
        "spellings": {"Særandi": "toxic"},
        "ignore": ["TTH"],
    },
    "target": {"kind": "multi", "labels": ["one", "group"], "when": {"toxic": ["toxic"]}},
    "words": {"kind": "span", "labels": ["insult"], "ignore": ["Ins"]},
}
RECIPE = recipe_of(TASKS, retired_tasks=["Old task"])


def tidied(*answers, corpus=None):
    corpus = corpus or corpus_of(answers)
    result = tidy(corpus, RECIPE)
    assert len(result.answers) + result.dropped_answers.total() == len(corpus.answers)
    return result


def counted(counts, words):
    return sum(count for reason, count in counts.items() if words in reason)


def test_spellings_are_matched_whatever_their_case_and_spacing():
    result = tidied(
        answer("1", " særandi  EÐA ekki", "ann", "SÆRANDI"),
        answer("1", "toxic", "bob", "Not toxic"),
    )
    assert result.answers["task"].to_pylist() == ["toxic", "toxic"]
    assert result.answers["labels"].to_pylist() == [["toxic"], ["not_toxic"]]
    assert not result.notes


def test_all_unknown_names_are_reported_with_their_places():
    comment = "This comment slipped into the column of labels by mistake"
    said = [("toxic", "toxik"), ("toxic", "toxik"), ("targt", "one"), ("words", "1:2:insul")]
    answers = [
        answer("1", task, "ann", label)._replace(place=f"votes.csv, row {row}")
        for row, (task, label) in enumerate([*said, ("toxic", comment)], 2)
    ]
    with pytest.raises(IcefireError) as raised:
        tidied(*answers)
    message = str(raised.value)
    assert (
        'row 2 and 1 more: "toxik" is not a label of task "toxic". Did you mean "toxic"' in message
    )
    assert 'row 4: "targt" is not a task. Did you mean "target"?' in message
    assert 'row 5: "insul" is not a label' in message
    assert "row 6: a text of 57 characters" in message
    assert "slipped" not in message


@pytest.mark.parametrize(
    ("odd", "reason"),
    [
        (answer("1", "old task", "bob", "free text"), "task that is left out"),
        (answer("1", "toxic", "bob", "tth"), "recipe ignores"),
        (answer("1", "toxic", "bob", "-"), "without a label"),
        (answer("1", "toxic", "ann", "not_toxic"), "repeated"),
        (answer("1", "target", "ann", "one"), "rules out"),
        (answer("2", "toxic", "bob", "toxic"), "not among the comments"),
    ],
)
def test_what_is_dropped_is_counted(odd, reason):
    usual = ballot("not_toxic", "toxic")
    corpus = replace(corpus_of([*usual, odd]), comments=corpus_of(usual).comments)
    result = tidied(corpus=corpus)
    assert counted(result.dropped_answers, reason) == 1
    assert result.answers["labels"].to_pylist() == [["not_toxic"]]


def test_votes_that_match_no_comment_are_an_error():
    comments = corpus_of(ballot("toxic", item="other")).comments
    with pytest.raises(IcefireError, match="has the id of a comment"):
        tidied(corpus=replace(corpus_of(ballot("toxic", "toxic")), comments=comments))


def test_repeats_are_united_in_either_order():
    answers = [answer("1", "toxic", "ann", said) for said in ("toxic", "?", "not_toxic")]
    answers[1] = answers[1]._replace(flagged=True, context=("post",))
    result = tidied(*answers)
    assert result == tidied(*reversed(answers))
    (row,) = result.answers.to_pylist()
    assert (row["labels"], row["context"]) == (["not_toxic", "toxic"], ["post"])
    assert (row["skipped"], row["flagged"]) == (False, True)
    assert counted(result.notes, "several labels") == 1


def test_dirty_spans_stay():
    result = tidied(answer("1", "words", "ann", "15:25:Insult+2:4:Ins+30:35"))
    spans = [tuple(span.values()) for span in result.answers["spans"][0].as_py()]
    assert spans == [(2, 4, None), (15, 20, "insult"), (20, 20, None)]
    assert [counted(result.notes, w) for w in ("clipped", "ignored type", "outside")] == [1, 1, 1]


def test_a_misspelt_member_of_a_group_is_counted():
    recipe = recipe_of(TASKS, annotator_groups={"first": ["ann", "bbo"]})
    result = tidy(corpus_of(ballot("toxic toxic", "toxic")), recipe)
    assert counted(result.notes, "gave no answer") == 1
