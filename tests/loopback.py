"""A web server on loopback that keeps its own log, and recipes that point at it."""

import json
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import pytest

from icefire.records import Comment, Post
from icefire.store import open_store
from icefire.workspace import Workspace

RULE_FILES = ("/robots.txt", "/.well-known/tdmrep.json")


@dataclass
class Reply:
    body: object = ""  # text, bytes, JSON, or an iterator over chunks
    status: int | None = 200  # With None, the chunks are the whole answer, headers and all.
    headers: dict = field(default_factory=dict)


@dataclass
class Hit:
    target: str
    headers: object
    at: float

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hit = Hit(self.path, self.headers, time.time())
        self.server.log.append(hit)
        reply = self.server.answer(hit)
        body, kind = reply.body, "text/html"
        if isinstance(body, dict | list):
            body, kind = json.dumps(body), "application/json"
        body = body.encode() if isinstance(body, str) else body
        with suppress(ConnectionError):
            if reply.status:
                self.send_response_only(reply.status)
                for name, value in ({"Content-Type": kind} | reply.headers).items():
                    self.send_header(name, value)
                self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)


class Server(ThreadingHTTPServer):
    """`routes` maps a path, with or without a query, to a body, a Reply or a function of a Hit."""

    def __init__(self, routes):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes = routes
        self.log = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def answer(self, hit):
        route = self.routes.get(hit.target, self.routes.get(hit.path, Reply(status=404)))
        reply = route(hit) if callable(route) else route
        return reply if isinstance(reply, Reply) else Reply(reply)

    @property
    def asked(self):
        return [hit.target for hit in self.log if hit.path not in RULE_FILES]

    def gaps(self, path=None):
        hits = [hit for hit in self.log if path in (None, hit.path)]
        return [later.at - earlier.at for earlier, later in pairwise(hits)]


@pytest.fixture
def serve(monkeypatch):
    """Start servers. Every host name leads to loopback, so no test can reach anything else."""
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: look_up("127.0.0.1", *a, **k))
    servers = []

    def start(routes):
        servers.append(Server(routes))
        Thread(target=servers[-1].serve_forever, args=(0.005,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def in_turn(*replies):
    """Answer with each reply once, and with the last one from then on."""
    left = list(replies)
    return lambda hit: left.pop(0) if len(left) > 1 else left[0]


def redirect(to):
    return Reply(status=302, headers={"Location": to})


def write_recipe(*sites, language="is", name="c", **scraping):
    def settings(values):
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())

    text = settings({"title": "Comments", "language": language})
    text += "[scraping]\n" + settings({"contact": "me@example.org"} | scraping)
    text += "".join("[[sites]]\n" + settings({"delay": 0.001} | site) for site in sites)
    Path("builders").mkdir(exist_ok=True)
    Path(f"builders/{name}.toml").write_text(text, encoding="utf-8")


def write_profile(text, name="p"):
    Path("scrapers").mkdir(exist_ok=True)
    Path(f"scrapers/{name}.toml").write_text(text, encoding="utf-8")


def stored(kind=Comment, name="c"):
    table = {Comment: "comments", Post: "posts"}[kind]
    with open_store(Workspace(), name) as store:
        return [kind(*row) for row in store.db.execute(f"SELECT * FROM {table} ORDER BY rowid")]


def summary(outcome):
    """The first site's row of the table that ends a scrape."""
    row = next(line for line in outcome.out.split("─\n")[-1].split("─ \n")[-1].splitlines())
    names = ("pages", "new", "collected", "dropped", "expected", "waiting")
    return dict(zip(names, row.replace("not stated", "-").split()[1:], strict=True))


def fetch_again(url, name="c"):
    from icefire.collect.crawl import comments_at
    from icefire.collect.sources import sources_of
    from icefire.collect.web.client import Client

    workspace = Workspace()
    recipe = workspace.recipe(name)
    (source,) = sources_of(recipe, workspace)
    return comments_at(url, source, Client(source, recipe.scraping, workspace))


# A plain site and its profile, for tests that are about something other than parsing.
PROFILE = """
[[lists]]
links = "a.thread"
count = '\\d+'
next = "a.next"

[thread]
address = '/t/\\w+'
title = "h1"

[comments]
each = "li"
id = "@id"
text = "p"
"""


def listing(*paths, counts=None):
    counts = counts or {}
    return "".join(f'<a class="thread" href="{p}">{counts.get(p, "")}</a>' for p in paths)


def thread(*texts):
    comments = "".join(f'<li id="c{n}"><p>{text}</p></li>' for n, text in enumerate(texts, 1))
    return f"<h1>Title</h1><ul>{comments}</ul>"


def plain_site(serve, routes, settings=None, **scraping):
    """Serve a list of all the `/t/` routes, and a thread at /t/ok."""
    routes = routes | {"/t/ok": thread("ok")}
    server = serve({"/": listing(*(path for path in routes if path.startswith("/t/")))} | routes)
    write_profile(PROFILE)
    write_recipe({"start": server.url, "profile": "p"} | (settings or {}), **scraping)
    return server
