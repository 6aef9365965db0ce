import re
from pathlib import Path

import pytest
import requests
from pages import running

from icefire.records import Span
from icefire.web.highlight import LONGEST_TEXT
from icefire.web.text import whole_words

TEXT = "🔥 <b>Leyndó</b>: ekki tala við ASNANA,\r\nþeir hasna."


def test_words_are_highlighted_and_no_text_is_kept(icefire):
    word_list()
    with running("highlight", "words", "--port", 0, "--feedback", "ord@example.org") as server:
        page = requests.post(server.address, {"text": TEXT}, timeout=30).text
        too_long = {"text": "Leyndó " * (LONGEST_TEXT // 5)}
        assert requests.post(server.address, too_long, timeout=30).status_code == 413
        foreign = {"Host": "elsewhere.example"}
        assert requests.get(server.address, headers=foreign, timeout=30).status_code == 403
        server.kill()
        assert "Leyndó" not in "".join(server.communicate())
    assert re.findall(r'title="(\w+)">(\w+)<small>', page) == [("Insult", "ASNANA")]
    assert "<b>" not in page
    assert 'href="mailto:ord@example.org"' in page
    assert not Path("private").exists()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["ice_and_fire"], "no lexicon"),
        ([], "--sample"),
        (["words", "--feedback", "javascript:alert(1)"], "--feedback"),
    ],
)
def test_what_is_missing_is_named(icefire, arguments, advice):
    word_list()
    assert advice in icefire("highlight", *arguments, "--port", 0, fails=True).err


def test_a_taggers_part_of_a_word_is_widened():
    assert whole_words("já, skúringakerling!", [Span(8, 12, "x"), Span(0, 2)]) == [
        Span(4, 19, "x"),
        Span(0, 2),
    ]


def word_list():
    for folder in ("builders", "data/words"):
        Path(folder).mkdir(parents=True)
    Path("data/words/insult.txt").write_text("asni\n")
    Path("builders/words.toml").write_text(
        'title = "Words"\nlanguage = "is"\nlexicon.task = "words"\n'
        'files = [{ name = "insult.txt", lexicon = {} }]\n'
        'tasks.words = { kind = "span", labels = ["insult"], origins = ["lexicon"] }\n'
    )
