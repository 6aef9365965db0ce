import pytest
from hypothesis import given
from hypothesis import strategies as st

from icefire.corpus import Corpus
from icefire.edits import apply, read_rounds, to_edited, to_raw
from icefire.prepare.clean import clean, find_emoji
from icefire.privacy import find_links
from icefire.records import Comment, Edit, Span

pieces = st.lists(
    st.tuples(st.text("aþ😀\u0301 ", min_size=1, max_size=4), st.sampled_from([None, "", "[X_1]"])),
    min_size=1,
)


@given(pieces, st.data())
def test_a_span_covers_the_same_words_or_their_whole_replacements(pieces, data):
    text, edits, bounds = "", [], [0]
    for piece, replacement in pieces:
        if replacement is not None:
            edits.append(Edit(len(text), len(text) + len(piece), replacement))
        text += piece
        bounds.append(len(text))
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    expected = "".join(
        text[max(start, left) : min(end, right)] if replacement is None else replacement
        for (_, replacement), left, right in zip(pieces, bounds, bounds[1:], strict=False)
        if left < end and start < right
    )
    edited, moved = apply(text, edits), to_edited([Span(start, end)], [edits])
    assert "".join(edited[span.start : span.end] for span in moved) == expected
    assert to_edited(to_raw(moved, [edits]), [edits]) == moved


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("Jo\u0301n\u200b sag\xadði\r\nþetta", "Jón sagði\nþetta"),
        ("see https://example.org/a now", "see now"),
        ("good👍🏽day 👨\u200d👩\u200d👧 ❤\ufe0f", "good day"),
        ("😀 two  spaces stay", "two  spaces stay"),
    ],
)
def test_cleaning_records_its_edits(raw, cleaned):
    (row,) = clean(Corpus.of([Comment("1", raw)]), [find_links, find_emoji]).comments.to_pylist()
    assert row["text"] == cleaned == apply(raw, *read_rounds(row["edits"]))
