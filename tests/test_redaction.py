"""The anonymising stage of a build, and the key."""

import hashlib
import pickle
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from icefire import IcefireError, edits
from icefire.corpus import Corpus
from icefire.key import Key
from icefire.privacy import Correction, least_certain, redact
from icefire.recipe.privacy import Privacy
from icefire.records import Comment, Edit, Post, Span

FIRST = "Sammála Önnu, síminn er 555 1234"
RECORDS = [
    Post("p", "Anna skrifar", "Sendið póst á anna@example.is", author="Anna Jónsdóttir"),
    Comment("1", FIRST, "p", author="Egill Pálsson", edits=((Edit(0, 3, ""),),)),
    Comment("2", "Þetta er rangt hjá Agli", "p", author="Zorblax Quux", preceding=(FIRST,)),
    Comment("3", "Egill Pálsson veit þetta"),
    Comment("4", "Ekkert að frétta", "p"),
    Post("empty"),
]


def by_id(table):
    return {row["id"]: row for row in table.to_pylist()}


def redacted(records, **options):
    return redact(Corpus.of(records), "is", Privacy(), **options)


def test_a_thread_shares_its_numbers_with_its_context_and_with_nothing_else():
    corpus = redacted(RECORDS)
    comments, post = by_id(corpus.comments), by_id(corpus.posts)["p"]
    assert (post["title"], post["text"]) == ("[PERSON_1] skrifar", "Sendið póst á [EMAIL_1]")
    assert comments["1"]["text"] == "Sammála [PERSON_1], síminn er [PHONE_1]"
    assert comments["2"]["preceding"] == [comments["1"]["text"]]
    assert comments["2"]["text"] == "Þetta er rangt hjá [PERSON_2]"
    assert comments["3"]["text"] == "[PERSON_1] veit þetta"
    assert corpus.masked == {"person": 3, "phone": 1}
    assert comments["1"]["author"] == "Egill Pálsson"


def test_each_comment_gains_one_round_of_edits_that_moves_its_spans():
    comments = by_id(redacted(RECORDS).comments)
    assert [len(row["edits"]) for row in comments.values()] == [2, 1, 1, 1]
    [(start, end, _)] = edits.to_edited([Span(9, 21)], edits.read_rounds(comments["2"]["edits"]))
    assert comments["2"]["text"][start:end] == "rangt hjá [PERSON_2]"


@settings(max_examples=15)
@given(st.permutations(RECORDS), st.booleans())
def test_neither_row_order_nor_other_threads_change_a_thread(records, alone):
    shard = [record for record in records if not (alone and record.id == "3")]
    assert by_id(redacted(shard).comments)["2"] == by_id(redacted(RECORDS).comments)["2"]


def test_the_stage_can_be_sent_to_a_worker_and_takes_an_empty_shard():
    stage = pickle.loads(pickle.dumps(redact))
    assert len(stage(Corpus(), "is", Privacy()).comments) == 0


def test_corrections_win_and_reach_the_copies_in_context():
    correction = Correction(mask=[Span(14, 20, "redacted")], spare=[Span(24, 32)])
    comments = by_id(redacted(RECORDS, corrections={"1": correction}).comments)
    assert comments["1"]["text"] == "Sammála [PERSON_1], [REDACTED_1] er 555 1234"
    assert comments["2"]["preceding"] == [comments["1"]["text"]]
    with pytest.raises(IcefireError, match="does not fit"):
        redacted(RECORDS, corrections={"1": Correction(mask=[Span(30, 99)])})


def test_the_least_certain_finds_come_first():
    doubts = least_certain(Corpus.of(RECORDS), "is", Privacy(), 9)
    certainties = [find.certainty for _, find in doubts]
    assert len(doubts) == 4
    assert certainties == sorted(certainties)
    assert least_certain(Corpus.of(RECORDS), "is", Privacy(), 1) == doubts[:1]


def test_the_key_is_made_once_for_its_owner_and_never_shown(tmp_path):
    key = Key.load(tmp_path)
    assert Key.load(tmp_path) == key
    assert stat.S_IMODE((tmp_path / "key").stat().st_mode) == 0o600
    assert repr(key) == "Key()"


def test_a_pseudonym_cannot_be_found_by_hashing_guesses(tmp_path):
    ours, theirs = Key.load(tmp_path / "ours"), Key.load(tmp_path / "theirs")
    guesses = {hashlib.new(name, b"Anna").hexdigest()[:16] for name in ("md5", "sha256", "blake2b")}
    guesses |= {theirs.digest("author", "Anna"), ours.digest("annotator", "Anna")}
    assert ours.digest("author", "Anna") not in guesses


def test_a_lost_or_damaged_key_is_not_replaced(tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "store.sqlite").touch()
    with pytest.raises(IcefireError, match="Restore the key"):
        Key.load(tmp_path)
    assert not (tmp_path / "key").exists()
    (tmp_path / "key").write_text("icefire-key-1:abc")
    with pytest.raises(IcefireError, match="damaged"):
        Key.load(tmp_path)


def test_a_handle_of_ordinary_words_is_masked_in_any_thread():
    corpus = Corpus.of([Comment("1", "as green_tree_31 said, a green tree 31 feet high")])
    masked = redact(corpus, "en", Privacy(model="none"), names=["green_tree_31"]).comments["text"]
    assert masked[0].as_py() == "as [PERSON_1] said, a green tree 31 feet high"
