"""Sites without a profile: WordPress, Blogger and Discourse by their APIs, and any other."""

import json

import pytest
from loopback import Reply, fetch_again, stored, summary, write_recipe

from icefire.records import Post

TEXTS = [
    "Þetta er fyrsta athugasemdin hér.",
    "Ég er alls ekki sammála þér.",
    "Takk fyrir pistilinn.",
]


def comment_list(anchor="comment-"):
    items = (
        f'<li class="comment" id="{anchor}{n}"><cite class="author">Gestur {"ABC"[n % 3]}</cite>'
        f'<time datetime="2020-01-0{n}">{n}.1.2020</time><p class="comment-content">{text}</p></li>'
        for n, text in enumerate(TEXTS, 1)
    )
    return f'<ol class="comments">{"".join(items)}</ol>'


def tree():
    """Each comment's anchor, and its parent's."""
    return {c.id.split("#")[1]: c.parent and c.parent.split("#")[1] for c in stored()}


@pytest.fixture
def wordpress(icefire, serve):
    def item(number):
        return {
            "id": number, "post": 5, "parent": number - 1, "author_name": "A &amp; B",
            "date_gmt": "2020-01-01T10:00:00", "content": {"rendered": "<p>Hæ \ud83d</p>"},
            "link": f"{server.url}/post/comment-page-{number}/#comment-{number}",
        }  # fmt: skip

    def comments(hit):
        pages = {"1": [item(3)], "2": [], "3": [item(2), item(1)]}
        return Reply(
            pages[hit.query.get("page", "1")], 200, {"X-WP-Total": "3", "X-WP-TotalPages": "3"}
        )

    def posts(hit):
        return [
            {"link": f"{server.url}/post/", "title": {"rendered": "T"}, "content": {"rendered": ""}}
        ]

    head = '<link rel="https://api.w.org/" href="/wp-json/"><link href="/wp-content/style.css">'
    server = serve(
        {
            "/": f'{head}<body class="blog"><a href="/post/">Post</a>',
            "/post/": f'{head}<body class="postid-5">{comment_list()}',
            "/wp-json/wp/v2/comments": comments,
            "/wp-json/wp/v2/posts": posts,
        }
    )
    write_recipe({"start": server.url})
    return server


def test_wordpress_goes_on_past_an_empty_page(icefire, wordpress):
    assert summary(icefire("scrape", "c"))["expected"] == "3"
    assert tree() == {"comment-1": None, "comment-2": "comment-1", "comment-3": "comment-2"}
    assert {(c.thread, c.author) for c in stored()} == {(stored(Post)[0].id, "A & B")}
    wordpress.log.clear()
    icefire("scrape", "c")
    assert len(wordpress.asked) == 2


def test_wordpress_without_pretty_addresses(icefire, wordpress):
    front = wordpress.routes["/"].replace("/wp-json/", "/index.php?rest_route=/")
    wordpress.routes["/"] = front
    wordpress.routes["/index.php"] = lambda hit: wordpress.routes[
        "/wp-json" + hit.query["rest_route"]
    ](hit)
    icefire("scrape", "c")
    assert len(stored()) == 3
    assert "/post/" not in wordpress.asked


@pytest.mark.parametrize(
    "closed",
    [
        {"/wp-json/wp/v2/comments": Reply({"code": "rest_disabled"}, 401)},
        {"/wp-json/wp/v2/comments": "<html>Please log in"},
        {"/robots.txt": "User-agent: *\nDisallow: /wp-json/"},
    ],
)
def test_wordpress_falls_back_on_its_pages(icefire, wordpress, closed):
    wordpress.routes |= closed
    icefire("scrape", "c")
    assert [comment.text for comment in stored()] == TEXTS
    assert list(tree()) == ["comment-1", "comment-2", "comment-3"]
    assert fetch_again(stored()[0].url) == stored()


def test_a_recorded_wordpress_answer(icefire, wordpress, shared):
    body = (shared / "sources/wordpress/comments-v2-view-context-success.json").read_bytes()
    headers = {"X-WP-Total": "2", "X-WP-TotalPages": "1"}
    wordpress.routes["/wp-json/wp/v2/comments"] = Reply(body, 200, headers)
    icefire("scrape", "c")
    assert tree() == {"comment-2": "comment-1", "comment-3": "comment-1"}


def test_blogger(icefire, serve):
    def entry(number, **others):
        return {
            "id": {"$t": f"tag:blogger.com,1999:blog-7.post-{number}"},
            "published": {"$t": "2020-01-01T10:00:00.001+01:00"},
            "content": {"$t": "Ein<br />tvær"},
            "author": [{"name": {"$t": "Gestur"}}],
            "thr$in-reply-to": {"ref": "tag:blogger.com,1999:blog-7.post-9", "href": address},
            "link": [],
        } | others

    def feed(hit):
        start = int(hit.query.get("start-index", 1)) - 1
        return {
            "feed": {"openSearch$totalResults": {"$t": "3"}, "entry": entries[start : start + 2]}
        }

    server = serve({"/feeds/comments/default": feed, "/feeds/9/comments/default": feed})
    address = f"{server.url}/2020/01/post.html"
    entries = [
        entry(3, link=[{"rel": "related", "href": "https://b.test/feeds/7/9/comments/default/1"}]),
        entry(2, **{"gd$extendedProperty": [{"name": "blogger.contentRemoved", "value": "true"}]}),
        entry(1),
    ]
    post = entry(9, title={"$t": "Titill"}, link=[{"rel": "alternate", "href": address}])
    server.routes |= {
        "/": '<link type="application/atom+xml" href="/feeds/posts/default">',
        "/2020/01/post.html": '<link type="application/atom+xml" href="/feeds/9/comments/default">',
        "/feeds/posts/default/9": {"entry": post},
    }
    write_recipe({"start": server.url})
    outcome = icefire("scrape", "c")
    assert tree() == {"c3": "c1", "c1": None}
    assert [summary(outcome)[name] for name in ("collected", "dropped", "expected")] == list("213")
    assert stored(Post)[0][:2] == (stored()[0].thread, "Titill")
    assert fetch_again(stored()[0].url) == stored()


DISCOURSE = '<meta name="generator" content="Discourse 3.2">'


def test_discourse(icefire, serve):
    quote = '<aside class="quote" data-username="someone"><blockquote>Theirs</blockquote></aside>'
    posts = {
        100 + n: {
            "id": 100 + n, "post_number": n, "reply_to_post_number": n - 1 or None, "name": "",
            "username": "gestur", "created_at": "2020-01-01T10:00:00.000Z", "hidden": n == 5,
            "post_type": 3 if n == 6 else 1,
            "cooked": f'{quote}<p>Mine <img class="emoji" alt=":smile:"></p>',
        }
        for n in range(1, 46)
    }  # fmt: skip

    def chunk(hit):
        ids = [int(pair.split("=")[1]) for pair in hit.target.split("&")]
        return {"post_stream": {"posts": [posts[number] for number in ids[:20]]}}

    def latest(number, count, **more):
        topics = [{"id": number, "posts_count": count, "last_posted_at": "2020"}]
        return {"topic_list": {"topics": topics, **more}}

    stream = {"stream": list(posts), "posts": list(posts.values())[:20]}
    server = serve(
        {
            "/forum/": DISCOURSE,
            "/forum/t/7/2": DISCOURSE,
            "/forum/latest.json": latest(6, 1, more_topics_url="/latest?page=1"),
            "/forum/latest.json?page=1": latest(7, 45),
            "/forum/t/7.json": {"title": "Titill", "post_stream": stream},
            "/forum/t/7/posts.json": chunk,
        }
    )
    write_recipe({"start": f"{server.url}/forum/"})
    counts = summary(icefire("scrape", "c"))
    assert [counts[name] for name in ("pages", "collected", "dropped", "expected")] == [
        "6",
        "42",
        "2",
        "44",
    ]
    assert (tree()["post_2"], tree()["post_45"]) == (None, "post_44")
    assert {(c.text, c.author) for c in stored()} == {("Mine :smile:", "gestur")}
    assert fetch_again(stored()[0].url) == stored()
    assert summary(icefire("scrape", "c"))["pages"] == "3"


def test_a_recorded_discourse_topic(icefire, serve, shared):
    topic = json.loads((shared / "sources/discourse/topic.json").read_bytes())
    server = serve({"/t/slug/57": DISCOURSE, "/t/57.json": topic})
    write_recipe({"start": f"{server.url}/t/slug/57"})
    assert summary(icefire("scrape", "c"))["dropped"] == "2"  # a moderator's, and a picture
    assert tree() == {"post_14": None}
    assert stored(Post)[0].title == topic["title"]


def anchors(*links):
    return "".join(f'<a href="{link}">link</a>' for link in links)


def test_any_other_site_is_read_from_a_section_outwards(icefire, serve):
    noise = anchors("/login", "/a.pdf", "?sort=new", "/tag/x/", "mailto:a@b.test", "http://b.test/")
    server = serve(
        {
            "/news/": noise + anchors("/2020/one/", "/about/", "/news/page/2/"),
            "/news/page/2/": anchors("/2020/two/?sid=1&utm_source=x", "/news/"),
            "/about/": anchors("/jobs/"),
            "/2020/one/": comment_list("c") + anchors("?page=2", "?replytocom=1", "/sport/three/"),
            "/2020/one/?page=2": comment_list("c").replace("2020", "2021"),
            "/2020/two/": comment_list("c"),
        }
    )
    write_recipe({"start": f"{server.url}/news/"})
    icefire("scrape", "c")
    assert sorted(server.asked) == sorted(server.routes)
    assert len(stored()) == 9
    assert len({comment.thread for comment in stored()}) == len(stored(Post)) == 2


def test_a_sitemap_leads_to_threads_that_no_link_does(icefire, serve):
    server = serve({"/": "", "/lone/": comment_list()})
    head = '<?xml version="1.0" encoding="UTF-8"?>'
    server.routes |= {
        "/sitemap.xml": f"{head}<sitemapindex><sitemap><loc>{server.url}/1.xml</loc></sitemap>",
        "/1.xml": f"{head}<urlset><url><loc>{server.url}/lone/</loc></url></urlset>",
    }
    write_recipe({"start": server.url})
    icefire("scrape", "c")
    assert len(stored()) == 3
