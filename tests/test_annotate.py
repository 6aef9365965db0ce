import json
import re
import socket
import sqlite3
import time
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from builds import read_csv, released, write_csv
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st
from pages import annotating, field, forum, stored

from icefire import web
from icefire.recipe.tasks import Task
from icefire.store import Store, open_store
from icefire.web.forms import forms_of
from icefire.web.queue import HOLD_SECONDS
from icefire.web.text import pieces
from icefire.workspace import Workspace

pytestmark = pytest.mark.usefixtures("icefire")
POSITIVE = {"answer__sentiment": "positive"}


def in_turns(visitors):
    """Everyone has an item open at once, as in a real team."""
    while busy := [visitor for visitor in visitors if visitor.item]:
        for visitor in busy:
            visitor.send(**POSITIVE)


@pytest.mark.parametrize(
    ("settings", "votes"),
    [
        ("", {1: 40, 2: 10}),
        ("annotation.overlap = 0", {1: 50}),
        ("annotation = { overlap = 0.1, annotators = 3 }", {1: 45, 3: 5}),
    ],
)
def test_the_set_share_overlaps(settings, votes):
    forum(50, settings)
    with annotating() as visit:
        in_turns([visit(name, "sentiment") for name in ("a1", "a2", "a3")])
    assert Counter(Counter(answer.item for answer in stored()).values()) == votes


def test_nobody_gets_an_item_twice_even_after_a_restart():
    forum(12, "annotation.overlap = 1")
    with annotating() as visit:
        first, met = visit("a1", "sentiment"), []
        for fields in (POSITIVE, {"skip": 1}, POSITIVE):
            met.append(first.item)
            first.send(**fields)
    with annotating() as visit:
        met += visit("a1", "sentiment").finish(**POSITIVE)
        assert "checked" not in visit("a2", "sentiment").page
    assert sorted(met) == sorted(f"c{number}" for number in range(12))


def test_a_skipped_or_abandoned_item_goes_to_someone_else(monkeypatch):
    forum(2, "annotation.overlap = 0")
    with annotating() as visit:
        first = visit("a1", "sentiment")
        skipped = first.item
        first.send(skip=1)
        assert visit("a1", "sentiment").item == first.item
        assert visit("a2", "sentiment").finish(**POSITIVE) == [skipped]
        later = time.monotonic() + HOLD_SECONDS + 1
        monkeypatch.setattr(time, "monotonic", lambda: later)
        assert visit("a2", "sentiment").item == first.item


def test_threads_go_whole_to_groups():
    groups = 'annotator_groups = { x = ["a1", "a2"], y = ["a3"] }'
    forum(40, f"{groups}\nannotation = {{ by_group = true, overlap = 1 }}", threads=8)
    with annotating() as visit:
        in_turns([visit(name, "sentiment") for name in ("a1", "a2", "a3")])
    threads = {row["id"]: row["thread"] for row in read_csv("data/forum/comments.csv")}
    readers = defaultdict(set)
    for answer in stored():
        readers[threads[answer.item]].add(answer.annotator)
    assert set(map(frozenset, readers.values())) == {frozenset({"a1", "a2"}), frozenset({"a3"})}
    assert {answer.item for answer in stored()} == set(threads)


def test_a_double_submit_counts_once_and_so_does_a_double_undo():
    forum(5, "annotation.overlap = 0")
    with annotating() as visit:
        visitor = visit("a1", "toxicity")
        item = visitor.item
        for _ in range(2):
            visitor.send(item=item, answer__toxicity="toxic", answer__insult_type="untargeted")
            assert len(stored()) == 2
            assert "1 done, 4 left" in visitor.page
        visitor.send(undo=item)
        assert re.search(r'value="untargeted"[^>]* checked', visitor.page)
        visitor.send(undo=item)
        assert (visitor.item, stored()) == (item, [])
        assert "0 done, 5 left" in visitor.page


def test_only_the_questions_called_for_are_saved():
    forum()
    with annotating() as visit:
        visit("a1", "toxicity").send(answer__toxicity="not_toxic", answer__insult_type="targeted")
    assert [(answer.task, answer.labels) for answer in stored()] == [("toxicity", ("not_toxic",))]


@pytest.mark.parametrize(
    ("task", "fields", "status"),
    [
        ("sentiment", {}, 400),
        ("sentiment", {"answer__sentiment": "cheerful"}, 400),
        ("sentiment", {"answer__sentiment": ["positive", "negative"]}, 400),
        ("sentiment", {"item": "gone", **POSITIVE}, 404),
        ("toxicity", {"answer__toxicity": "toxic"}, 400),
        ("emotion", {}, 400),
        ("emotion", {"answer__emotion": ["neutral", "anger"]}, 400),
        ("emotion?one-at-a-time", {"answer__emotion__0": "anger"}, 400),
        ("rude", {"spans__rude": "[]"}, 400),
        ("rude", {"spans__rude": "[[0, 9999, null]]"}, 400),
        ("rude", {"spans__rude": '[[0, 3, "other"]]'}, 400),
        ("rude", {"spans__rude": "[" * 5000}, 400),
        ("rude", {"spans__rude": '[[0, 3, "insult"]]', "version": "of other masks"}, 409),
    ],
)
def test_an_unfit_answer_is_refused(task, fields, status):
    forum(1)
    with annotating() as visit:
        visit("a1", task).send(status, **fields)
    assert stored() == []


def test_no_to_every_label_is_the_none_label():
    forum(1)
    with annotating() as visit:
        visit("a1", "emotion?one-at-a-time").send(**{f"answer__emotion__{n}": "" for n in range(8)})
    assert [(a.labels, a.context) for a in stored()] == [(("neutral",), ("one_at_a_time",))]


def test_the_daily_limit_spans_all_tasks():
    forum(5, "annotation.daily_limit = 2")
    with annotating() as visit, open_store(Workspace(), "forum") as store:
        assert len(visit("a1", "sentiment").finish(**POSITIVE)) == 2
        assert "enough for today" in visit("a1", "troll").page
        assert visit("a2", "troll").item
        store.db.execute("UPDATE visits SET day = '2000-01-01'")
        assert visit("a1", "troll").item


def test_a_models_suggestion_and_order_are_recorded_and_are_no_vote(icefire):
    forum(6)
    vote = {"item": "c4", "annotator": "tagger", "task": "sentiment", "label": "negative"}
    write_csv("data/forum/model.csv", [vote])
    with open_store(Workspace(), "forum") as store:
        rows = [("c2", 0.5), ("c4", 0.9)]
        store.db.executemany("INSERT INTO priorities VALUES ('sentiment', ?, ?)", rows)
    with annotating() as visit:
        visitor = visit("a1", "sentiment")
        assert re.search(r'value="negative"[^>]* checked', visitor.page)
        assert visitor.finish(**POSITIVE)[:2] == ["c4", "c2"]
    icefire("build", "forum")
    answers = released("forum", "annotations")
    assert {row["id"]: row["context"] for row in answers if row["context"]} == {
        "c4": ["model_order", "suggestion"],
        "c2": ["model_order"],
    }
    assert {row["decided_by"] for row in released("forum", "sentiment")} == {"unanimous"}


def test_a_full_disk_acknowledges_nothing(monkeypatch):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    forum(2)
    with annotating() as visit:
        visitor = visit("a1", "sentiment")
        with monkeypatch.context() as patch:
            patch.setattr(Store, "add", fail)
            visitor.send(503, **POSITIVE)
        assert len(visitor.finish(**POSITIVE)) == len(stored()) == 2


def test_an_erasure_stops_the_pages_that_hold_the_old_text(icefire):
    forum(3)
    with annotating() as visit:
        visitor = visit("a1", "sentiment")
        erased = visitor.item
        visitor.send(flag=1, note="Names someone", **POSITIVE)
        icefire("erase", "forum", "--comment", erased, "--yes")
        visitor.send(503, **POSITIVE)
    with annotating() as visit:
        assert len(visit("a1", "sentiment").finish(**POSITIVE)) == len(stored()) == 2


def test_strangers_are_refused(icefire):
    forum()
    with annotating("https://annotate.example.org") as visit:
        visitor = visit("a1", "sentiment")
        answer = {"item": visitor.item, "answer.sentiment": "positive"}

        def status(path=visitor.path, **headers):
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            return visitor.client.post(path, data=answer, headers=headers).status_code

        assert status("/guessed/sentiment") == visitor.client.get("/").status_code == 403
        assert status(Host="elsewhere.example") == status(Host="localhost.example") == 403
        assert status(Origin="http://localhost:81") == status(Origin="null") == 403
        assert status(Sec_Fetch_Site="cross-site", Sec_Fetch_Mode="navigate") == 403
        assert stored() == []
        from_mail = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
        assert visitor.client.get(visitor.path, headers=from_mail).status_code == 200
        assert status(Host="annotate.example.org", Origin="https://annotate.example.org") == 200
        icefire("revoke", "forum", "a1")
        assert status() == 403
        assert visit("a1", "sentiment").path != visitor.path
    assert len(stored()) == 1


def test_invitations_keep_their_links(icefire):
    forum()
    first = icefire("invite", "forum", "a1", "a2", "--address", "https://Annotate.example.org/").out
    assert re.fullmatch(r"(https://annotate\.example\.org/\w{32}/  a\d\n){2}", first)
    assert re.findall(r"\w{32}", icefire("invite", "forum").out) == re.findall(r"\w{32}", first)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["invite", "forum"], "Name the annotators"),
        (["invite", "forum", "adjudicator"], "Choose another"),
        (["revoke", "forum", "nobody"], "lists them"),
        (["annotate", "forum", "--address", "http://example.org"], "HTTPS"),
        (["annotate", "forun"], 'Did you mean "forum"'),
    ],
)
def test_a_wrong_command_says_what_to_do(icefire, arguments, advice):
    forum()
    assert advice in icefire(*arguments, fails=True).err


def test_a_busy_port_and_a_second_server_are_refused(icefire):
    forum()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "--port" in icefire("annotate", "forum", "--port", port, fails=True).err
    with FileLock("private/forum/annotate.busy"):
        assert "already" in icefire("annotate", "forum", "--port", 0, fails=True).err


def test_the_page_speaks_the_readers_language():
    forum(1, 'annotation.translations.hr = { English = "Hrvatski", Skip = "Preskoči" }')
    with annotating() as visit:
        visitor = visit("a1", "toxicity")
        page = visitor.client.get(visitor.path, headers={"Accept-Language": "is-IS,en;q=0.5"}).text
        assert all(words in page for words in ("Sleppa", "Eru ummælin særandi?", "Ekki særandi"))
        assert "Hrvatski" in page
        visitor.client.get(f"{visitor.path}?language=hr")
        assert "Preskoči" in visitor.client.get(visitor.path).text


def test_icelandic_has_every_phrase():
    folder = Path(web.__file__).parent
    templates = "".join(path.read_text() for path in folder.glob("templates/*"))
    phrases = {phrase for _, phrase in re.findall(r"""\bt\((["'])(.+?)\1""", templates)}
    assert len(phrases) > 40
    assert phrases <= tomllib.loads((folder / "phrases/is.toml").read_text()).keys()
    recipe = Workspace().recipe("ice_and_fire")
    asked = [task for task in recipe.tasks.values() if not task.derived_from]
    said = {words for task in asked for words in (task.question, task.guidelines) if words}
    assert said == recipe.annotation.translations["is"].keys()


def test_tasks_that_share_a_child_are_asked_together():
    tasks = {
        "why": Task(labels=["a"], when={"topic": ["x"], "rough": ["yes"]}),
        "rating": Task(labels=["1", "2"]),
        "rough": Task(
            labels=["no", "yes"], derived_from="rating", spellings={"1": "no", "2": "yes"}
        ),
        "topic": Task(labels=["x", "y"]),
        "alone": Task(labels=["a"]),
    }
    joint, alone = forms_of(tasks).values()
    assert (sorted(joint.tasks[:2]), alone.tasks) == (["rating", "topic"], ["alone"])
    assert joint.questions[-1].when == [("topic", ["x"]), ("rating", ["2"])]


def test_a_span_on_masked_text_is_stored_in_the_raw_text():
    raw = "🔥 Skrifaðu á jon@example.org, asni"
    forum([raw])
    with annotating() as visit:
        visitor = visit("a1", "rude")
        assert "example.org" not in visitor.page
        start, end = re.search(r'data-start="(\d+)" data-end="(\d+)">asni', visitor.page).groups()
        visitor.send(spans__rude=json.dumps([[int(start), int(end), "insult"]]))
        [(start, end, _)] = stored()[0].spans
        assert raw[start:end] == "asni"
        visitor.send(undo="c0")
        assert json.loads(field(visitor.page, "spans.rude"))[0][2] == "insult"


@given(st.text())
def test_pieces_cover_any_text(text):
    assert "".join(text[piece.start : piece.end] for piece in pieces(text)) == text


def test_an_emoji_or_a_placeholder_is_one_piece():
    expected = ["👩‍👩‍👧", "🇮🇸", "á\u0308s", ".", "[PERSON_12]", " ", "1️⃣"]
    assert [piece.text for piece in pieces("".join(expected))] == expected
