"""A page that shows an erased person or comment is read, but never kept."""

import html
import json
import re
import zlib
from collections.abc import Iterable

from icefire.collect.page import Page
from icefire.collect.source import Finding
from icefire.erasures import Erasures
from icefire.records import Comment, Post
from icefire.store import Store

JSON_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\[nrt\"/])+")


def shows_erased(page: Page, findings: Iterable[Finding], erasures: Erasures) -> bool:
    """Names also stand outside the comments, as in a list of recent commenters."""
    records = (found for found in findings if isinstance(found, Comment | Post))
    text = html.unescape(JSON_ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), page.text))
    text = text.encode(errors="replace").decode()
    return any(erasures.admit(found) != found for found in records) or erasures.scrub(text) != text


def pages_with_erased(store: Store, erasures: Erasures, language: str) -> list[int]:
    contents = store.db.execute("SELECT page, id FROM page_contents")
    holding = {page for page, comment in contents if erasures.covers(comment, None)}
    kept = store.db.execute("SELECT id, final_url, body, headers FROM pages WHERE body NOTNULL")
    return [
        number
        for number, url, body, headers in kept
        if number in holding
        or shows_erased(
            Page(url, zlib.decompress(body), json.loads(headers), language=language), (), erasures
        )
    ]


def drop_pages(store: Store, pages: list[int]) -> None:
    store.db.executemany("UPDATE pages SET body = NULL WHERE id = ?", zip(pages))
