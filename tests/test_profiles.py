"""Profiles. The blog.is and 24sata pages here are made up from what others report about them."""

from pathlib import Path

import pytest
from loopback import PROFILE, plain_site, redirect, stored, summary, write_profile, write_recipe

from icefire.records import Post

SIGNATURES = {
    '<a href="/x">Jón Prófsson</a>,\n  21.2.2007 kl. 05:08': "Jón Prófsson",
    "Þóra Æsa (IP-tala skráð) 21.2.2007 kl. 05:08": "Þóra Æsa",
    "gestur 2 (192.0.2.7) 21.2.2007 kl. 05:08": "gestur 2",
    "Ási 2001:db8::1, 21.2.2007 kl. 05:08": "Ási",
}


def entry(signatures, inside=False):
    parts = '<div class="comment-body">Það er {n}. {0}</div>{1}'
    comments = (
        '<div class="comment odd registered"><img alt="Smámynd: Jón">'
        + parts.format(*([signed, ""] if inside else ["", signed]), n=n)
        + "</div>"
        for n, signed in enumerate(f'<p class="comment-signature">{s}</p>' for s in signatures)
    )
    return f"<title>Færsla</title><h3>Athugasemdir</h3>{''.join(comments)}".encode("cp1252")


def test_blog_is(icefire, serve):
    server = serve({})

    def blog(name):
        return f"http://{name}.blog.is:{server.server_port}"

    rows = (f'<tr><td>1<td><a href="{blog(name)}/">{name}</a>' for name in ("-gone", "a"))
    server.routes |= {
        "/forsida/top.html": f"<table>{''.join(rows)}</table>",
        "/": lambda hit: redirect("/blog/a/" if hit.headers["Host"][0] == "a" else "/closed"),
        "/blog/a/": '<a href="entry/1/">Ein</a><a href="entry/1/#comments">Athugasemdir (4)</a>'
        '<a href="entry/2/#comments">Athugasemdir (0)</a><a href="?offset=10">Næsta síða</a>'
        f'<a href="month/2010/4/?offset=20">4</a><a href="{blog("b")}/blog/b/entry/9/">Vinur</a>',
        "/blog/a/?offset=10": '<a href="entry/3">Gömul</a><a href="?offset=20">Næsta síða</a>',
        "/blog/a/?offset=20": '<a href="entry/3">Gömul</a><a href="?offset=30">Næsta síða</a>',
        "/blog/a/entry/1/": entry(SIGNATURES),
        "/blog/a/entry/3": entry(list(SIGNATURES)[:1], inside=True),
    }
    write_recipe({"profile": "blog.is", "start": f"{blog('www')}/forsida/top.html?num=400"})
    outcome = icefire("scrape", "c")

    assert [(c.author, c.text) for c in stored()] == [
        *((name, f"Það er {n}.") for n, name in enumerate(SIGNATURES.values())),
        ("Jón Prófsson", "Það er 0."),
    ]
    assert {(c.created, c.source) for c in stored()} == {("2007-02-21T05:08", "blog.is")}
    assert [post.title for post in stored(Post)] == ["Færsla", "Færsla"]
    assert summary(outcome)["expected"] == "5"
    assert "1 refused: HTTP 404" in outcome.out
    assert set(server.asked) == {"/closed", "/forsida/top.html?num=400", *list(server.routes)[1:]}
    assert [hit.path for hit in server.log].count("/robots.txt") == 3


@pytest.mark.parametrize(
    ("path", "page", "message"),
    [
        ("/forsida/top.html", "<ol><li><a href='/'>a</a></ol>", "lists[1].links matches nothing"),
        ("/blog/a/entry/1/", "<div class='athugasemd'>x</div>", "no comments were collected"),
        ("/blog/a/entry/1/", "<div class='comment'><div class='comment-body'>x", "comments.author"),
    ],
)
def test_a_changed_site_fails_loudly(icefire, serve, path, page, message):
    write_recipe({"profile": "blog.is", "start": serve({path: page}).url + path})
    assert message in icefire("scrape", "c", fails=True).err
    assert stored() == []


def test_24sata(icefire, serve):
    def comment(number, replies=""):
        return (
            f'<div class="thread_comment" id="comment-{number}" '
            'data-created-date="2024-05-06T07:08">'
            f'<div class="thread_comment__content">Čudo {number}</div>{replies}</div>'
        )

    server = serve(
        {
            "/": '<div class="card" data-article-link="/news/naslov-2024-godine-123456"></div>',
            "/news/naslov-2024-godine-123456": '<h1 class="article__title">Naslov</h1>'
            '<div class="article__content"><p>Prvi.</p><p>Drugi.</p></div>',
            "/news/naslov-2024-godine-123456/komentari": comment(1, comment(2)) + comment(3),
        }
    )
    write_recipe({"profile": "24sata", "start": server.url}, language="hr")
    icefire("scrape", "c")
    first, reply, third = stored()
    assert [c.text for c in stored()] == ["Čudo 1", "Čudo 2", "Čudo 3"]
    assert (reply.parent, third.parent, reply.created) == (first.id, None, "2024-05-06T07:08")
    assert stored(Post)[0][:3] == (first.thread, "Naslov", "Prvi.\n\nDrugi.")


def test_paged_threads_and_parents_by_id(icefire, serve):
    first = '<h2>2 svör</h2><li id="7"><p>a</p></li><a class="more" href="?page=2">2</a>'
    plain_site(serve, {"/t/1": first, "/t/1?page=2": '<li id="8"><a href="#7"></a><p>b</p></li>'})
    profile = PROFILE.replace('title = "h1"', 'count = "h2"\nnext = "a.more"')
    write_profile(profile + 'parent = { select = "a@href", match = "#(.+)" }')
    assert summary(icefire("scrape", "c"))["expected"] == "3"
    parents = {comment.text: (comment.id, comment.parent) for comment in stored()}
    assert parents["b"][1] == parents["a"][0]


def test_an_id_that_comments_share_is_a_fault_and_not_a_silent_loss(icefire, serve):
    plain_site(serve, {"/t/1": '<li id="x"><p>a</p></li><li id="x"><p>b</p></li>'})
    assert "different comments the same id" in icefire("scrape", "c", fails=True).err


def test_all_faults_of_a_profile_come_together(icefire, serve):
    server = plain_site(serve, {})
    write_profile(PROFILE.replace("a.thread", "a[").replace("/t/", "(").replace("each", "eech"))
    error = icefire("scrape", "c", fails=True).err
    for fault in ("lists[1].links: this is not a CSS", "thread.address", 'Did you mean "each"?'):
        assert fault in error
    assert server.log == []


def test_inspect_shows_one_page_and_stores_nothing(icefire, serve, monkeypatch):
    monkeypatch.setattr("icefire.collect.web.pace.time.sleep", lambda seconds: None)
    server = serve({"/blog/a/entry/1/": entry(SIGNATURES)})
    Path("saved.html").write_bytes(entry(SIGNATURES))
    command = ("inspect", f"{server.url}/blog/a/entry/1/", "--profile", "blog.is")
    saved = icefire(*command, "--saved", "saved.html").out
    assert server.log == []
    assert icefire(*command, "--contact", "me@example.org").out == saved
    assert "author='Þóra Æsa'" in saved
    assert saved.endswith("4 comments\n")
    assert not list(Path().rglob("*.sqlite"))
