import json
import re
from pathlib import Path

import pytest
from builds import manifest, released
from pages import annotating, field, forum, reviewing, stored
from statsmodels.stats.proportion import proportion_confint

from icefire.build.audits import wilson_interval

pytestmark = pytest.mark.usefixtures("icefire")
PLAIN = 'privacy = { model = "none", always = ["pottur"] }'


def masks(text, *words):
    return json.dumps(
        [[text.index(word), text.index(word) + len(word), "person"] for word in words]
    )


def test_flags_come_first_and_a_ruling_can_be_taken_back(icefire):
    forum(3, "annotation.overlap = 1")
    with annotating() as visit, reviewing() as open_page:
        order = visit("a1", "sentiment").finish(answer__sentiment="positive")
        second = visit("a2", "sentiment")
        second.send(answer__sentiment="positive")
        second.send(answer__sentiment="negative")
        second.send(skip=1, flag=1, note="Spam?", milliseconds=2500)
        assert "Spam?" in open_page("").page
        assert "Cohen" in open_page("tasks/sentiment").page
        curator = open_page("adjudicate/sentiment")
        assert curator.finish(answer__sentiment="negative") == [order[2], order[1]]
        open_page(f"adjudicate/sentiment?item={order[2]}").send(skip=1)
        assert open_page("adjudicate/sentiment").item is None
    assert [answer.item for answer in stored(annotator="adjudicator")] == [order[1]]
    icefire("build", "forum")
    steps = {row["id"]: row["decided_by"] for row in released("forum", "sentiment")}
    assert [steps[item] for item in order] == ["unanimous", "adjudicator", "unanimous"]


def test_a_flag_counts_once_however_many_questions_it_has():
    forum(3)
    with annotating() as visit, reviewing() as open_page:
        answers = {"answer__toxicity": "toxic", "answer__insult_type": "untargeted"}
        visit("a1", "toxicity").send(flag=1, milliseconds=2500, **answers)
        cells = re.findall("<td>([^<]*)</td>", open_page("").page)
    assert cells[-5:] == ["a1", "2", "0", "1", "2.5 s"]


def test_only_the_curators_link_opens_the_review():
    forum()
    with annotating() as visit, reviewing() as open_page:
        annotator, curator = visit("a1", ""), open_page("")
        for path in ("/", annotator.path, f"{annotator.path}audit/random", "/þ/"):
            assert curator.client.get(path).status_code == 403
        assert annotator.client.get(f"{annotator.path}audit/random").status_code == 404


def test_corrections_hold_in_context_and_can_be_revised(icefire):
    text = "Heitur pottur segir zorblax"
    forum([f"\u200b{text}", "Alveg sammála"], f'{PLAIN}\nrelease.columns = ["preceding"]')
    with reviewing() as open_page:
        open_page("audit/doubtful?item=c0").send(spans__masks=masks(text, "Heitur", "zorblax"))
    with reviewing() as open_page:
        curator = open_page("audit/doubtful?item=c0")
        assert field(curator.page, "spans.masks") == masks(text, "Heitur", "zorblax")
        curator.send(spans__masks=masks(text, "zorblax"))
    icefire("build", "forum")
    rows = {row["id"]: row for row in released("forum")}
    assert [rows["c0"]["text"]] == rows["c1"]["preceding"] == ["Heitur pottur segir [PERSON_1]"]
    assert "Wilson" not in Path("forum/README.md").read_text()  # it was not drawn at random
    assert b"zorblax" not in b"".join(
        path.read_bytes() for path in Path("private").glob("*/store*")
    )


def test_an_audit_is_void_once_the_source_changes_its_text(icefire):
    forum(["Heitur pottur"], PLAIN)
    with reviewing() as open_page:
        assert open_page("audit/random").finish(spans__masks="[]") == ["c0"]
    forum(["Kaldur pottur"], PLAIN)
    icefire("build", "forum")
    assert released("forum")[0]["text"] == "Kaldur [REDACTED_1]"
    assert not any("audit" in sentence for sentence in manifest("forum")["privacy"])


def test_the_least_certain_finds_come_first():
    forum(["Takk, Sigurður Jónsson.", "Hvað segir Björk?", "Þetta er flott.", "Ég sá Orra í gær."])
    with reviewing() as open_page:
        curator, certainties = open_page("audit/doubtful"), []
        while curator.item:
            certainties.append(int(re.search(r"(\d+)% sure", curator.page)[1]))
            curator.send(spans__masks=field(curator.page, "spans.masks"))
    assert certainties
    assert certainties == sorted(certainties)
    assert "corrected" not in curator.page


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (0, 200), (3, 100), (7, 7)])
def test_the_interval_is_wilsons(hits, trials):
    expected = proportion_confint(hits, trials, method="wilson")
    assert wilson_interval(hits, trials) == pytest.approx(expected, abs=1e-6)
