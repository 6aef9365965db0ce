import json
import re
import tomllib
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from icefire import IcefireError, extract_comments

ENGINES = tomllib.loads(Path(__file__).with_name("engines.toml").read_text(encoding="utf-8"))
URL = "https://blog.example/bridge/"
# A name, the paragraphs of a made-up comment, and the comment that it answers.
THREAD = [
    ("Þóra Ása", ["The bridge was promised years ago.", "Nobody believes in it any more."], None),
    ("ivan_82", ["Agreed!"], 0),
    ("Arta von Berg", ["The meeting is on 3.4.2021 at 18:00", "Bring your neighbours."], 1),
    ("Mads K.", ["It costs too much, and the ferry does the job well enough for all of us."], 0),
    ("Lára", ["Thanks for writing this."], None),
    ("Edon", ["@Lára yes, and the drawings are at the town hall for anyone to see."], None),
]
TEASER = """<article class="post teaser-{0}" id="post-{0}"><h3><a href="/story-{0}/">Another
story with the number {0}</a></h3><div class="meta">Written for this newspaper by
<a class="author" href="/author/ed/">The Editor</a> <time>1{0} January 2020</time>
<a href="/story-{0}/#comments">2 comments</a></div>
<div class="entry-content"><p>The opening words of story {0}, which go on for a good while
before they trail off and leave the reader wanting more ...</p></div></article>"""
RECENT = """<li class="recentcomments"><span class="comment-author-link">Reader {0}</span> on
<a href="/story-{0}/#comment-7{0}">Another story with the number {0}</a>: in passing {0}</li>"""
FRAME = f"""<html lang="en"><head><title>The bridge</title></head><body class="single comments-open"
><nav><a href="/login">Log in</a></nav><div id="page">
<article class="post has-comments" id="post-1"><h1>The bridge</h1>
<p class="byline">By <a class="author" href="/author/ed/">The Editor</a>
<time datetime="2020-03-01">1 March 2020</time></p><div class="entry-content">
{"<p>The council met to talk about the bridge, and talked until late.</p>" * 9}</div></article>
COMMENTS<div id="respond" class="comment-respond"><h3>Leave a reply</h3><form><p
class="comment-form-author"><label>Name</label><input></p><textarea></textarea></form></div></div>
<div class="more">{"".join(map(TEASER.format, range(2, 10)))}</div>
<aside><ul>{"".join(map(RECENT.format, range(2, 10)))}</ul></aside></body></html>"""


def moment(number):
    return datetime(2020, 3, 14, 9, 5) + timedelta(hours=5 * number)


def render(engine, thread, parent=None, depth=0):
    parts = []
    for number, (name, paragraphs, answers) in enumerate(thread):
        if (answers if "nest" in engine else None) != parent:
            continue
        replies = render(engine, thread, number, depth + 1) if "nest" in engine else ""
        values = {
            "id": 101 + number,
            "digit": number + 1,
            "name": name,
            "iso": moment(number).isoformat(),
            "date": moment(number).strftime(engine.get("date", "%B %d, %Y at %I:%M %p")),
            "day": moment(number).strftime("%m-%d-%Y"),
            "clock": moment(number).strftime("%I:%M %p"),
            "paragraphs": "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs),
            "lines": "<br>".join(paragraphs),
            "replies": replies and engine["nest"].format(replies),
            "opening": paragraphs[0][:20],
            "stripe": "odd" if number % 2 else "even",
            "kind": "odgovor" if depth else "objava",
        }
        parts.append(engine["each"].format(**values, depth=depth, indent=20 * depth))
    return "".join(parts)


def page(name, thread=THREAD):
    engine = ENGINES[name]
    return FRAME.replace("COMMENTS", engine["all"].format(render(engine, thread)))


@pytest.mark.parametrize(
    ("engine", "count"),
    [
        (name, count)
        for name, engine in ENGINES.items()
        for count in (1, 2, 6)
        if count > 1 or engine.get("alone", True)
    ],
)
def test_each_comment_comes_apart_with_its_author_and_time(engine, count):
    comments = extract_comments(page(engine, THREAD[:count]), URL)
    assert [
        (comment.author, re.split("\n+", comment.text), comment.created[:16])
        for comment in comments
    ] == [
        (name, paragraphs, moment(number).isoformat()[:16])
        for number, (name, paragraphs, _) in enumerate(THREAD[:count])
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_replies_name_their_parents(engine):
    comments = extract_comments(page(engine), URL)
    names = {comment.id: comment.author for comment in comments}
    expected = [None] * 6
    if "nest" in ENGINES[engine]:
        has_depth = "{kind}" not in ENGINES[engine]["each"]
        expected[1:4] = "Þóra Ása", "ivan_82" if has_depth else "Þóra Ása", "Þóra Ása"
    assert [names.get(comment.parent) for comment in comments] == expected


@pytest.mark.parametrize("engine", ENGINES)
def test_a_page_without_comments_gives_none(engine):
    assert extract_comments(page(engine, []), URL) == []


def test_ids_stay_when_comments_are_added():
    for engine in ("wordpress", "no_classes"):
        before, after = (extract_comments(page(engine, THREAD[:count]), URL) for count in (3, 6))
        assert after[:3] == before


@pytest.mark.parametrize("count", [1, 2, 3])
def test_teasers_and_their_bylines_are_not_comments(count):
    assert extract_comments("".join(map(TEASER.format, range(count))), URL) == []


@pytest.mark.parametrize(
    "entry",
    [
        '<h2><a href="/{0}/">{0}</a></h2><div class="column"><div class="column">{1}</div></div>',
        '<h3 class="post-title"><a href="/{0}/">{0}</a></h3>{1}',
        '{1}<a href="/{0}/" rel="bookmark">{0}</a>',
    ],
)
def test_an_archive_with_short_headlines_has_no_comments(entry):
    excerpt = """<div class="post-excerpt"><p>The opening words about {}, and some more.</p></div>
    <div class="post-date"><time>14 January 2020</time></div><span class="author">Ed</span>"""
    entries = (entry.format(title, excerpt.format(title)) for title in ("Rain", "Snow", "Sun"))
    assert extract_comments("".join(f'<li class="post">{one}</li>' for one in entries), URL) == []


@pytest.mark.parametrize(("kind", "expected"), [("comment", ["Yes."]), ("pingback", [])])
def test_a_lone_short_block_is_not_mistaken_for_its_section(kind, expected):
    block = render(ENGINES["wordpress"], [("Ivo", ["Yes."], None)])
    block = block.replace('class="comment ', f'class="{kind} ')
    section = f'<div class="post-comments"><h3>One response</h3><ol>{block}</ol></div>'
    found = extract_comments(FRAME.replace("COMMENTS", section), URL)
    assert [comment.text for comment in found] == expected


def test_a_subject_line_of_its_own_is_part_of_a_comment():
    html = page("drupal").replace("Agreed!…", "Well said")
    assert extract_comments(html, URL)[1].text == "Well said\n\nAgreed!"


def test_comments_without_names_or_dates():
    texts = ["The first of two remarks, unsigned.", "The second remark, just as unsigned."]
    html = FRAME.replace(
        "COMMENTS", "".join(f'<div class="comment">{text}</div>' for text in texts)
    )
    assert [(found.text, found.author) for found in extract_comments(html, URL)] == [
        (text, None) for text in texts
    ]


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("", "utf-8"), ("", "utf-16"), ("", "cp1252"), ("iso-8859-1", "cp1252"), ("latin2", "utf-8")],
)
def test_bytes_are_read_as_a_browser_reads_them(declared, encoding):
    html = page("wordpress").replace("Agreed!", "„Sammála“")
    html = html.replace("<head>", f'<head><meta charset="{declared}">' if declared else "<head>")
    assert extract_comments(html.encode(encoding), URL) == extract_comments(html, URL)


def test_comments_after_a_stray_end_tag_are_found():
    html = page("wordpress").replace("</article>", "</article></body></html>", 1)
    assert len(extract_comments(html, URL)) == 6


def test_absurd_nesting_is_refused():
    with pytest.raises(IcefireError, match="nests"):
        extract_comments("<div>" * 5000, URL)


@given(st.sampled_from(sorted(ENGINES)), st.data())
def test_a_damaged_page_never_crashes(engine, data):
    html = page(engine)
    start, end = sorted(data.draw(st.integers(0, len(html))) for _ in range(2))
    for comment in extract_comments(html[:start] + data.draw(st.text()) + html[end:], URL):
        assert comment.text.strip()


def test_real_pages(shared):
    found = 0
    for gold in json.loads((shared / "sources/pages/gold.json").read_bytes()):
        html = (shared / "sources/pages" / gold["file"]).read_bytes()
        comments = extract_comments(html, gold["url"])
        text = " ".join(word for comment in comments for word in comment.text.split())
        found += sum(" ".join(snippet.split()) in text for snippet in gold["comment_snippets"])
        if gold["group"] == "comments-not-in-html":
            assert comments == []
        elif gold.get("comment_anchor_count"):
            assert len(comments) == gold["comment_anchor_count"] - gold["of_which_marked_pingback"]
    assert found >= 64
