"""A web page that was saved from a browser."""

import re

from icefire.collect.addresses import thread_key
from icefire.collect.page import Page
from icefire.collect.sources.website import found_comments, read_post
from icefire.importers.comments.export import Export, Found
from icefire.importers.comments.unpack import open_unpacked
from icefire.records import content_id

NAME = "web"
MAX_PAGE_BYTES = 2**25  # enough to be refused as too large, and not cut short
SAVED_FROM = re.compile(r"<!--[^>]*?\burl(?:=\(\d+\)|: )(https?://\S+)")
OWN_ADDRESS = "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content"


def recognise(export: Export) -> bool:
    return export.is_html


def read(export: Export) -> Found:
    with open_unpacked(export.path) as file:
        page = Page("", file.read(MAX_PAGE_BYTES), language=export.language)
    saved = SAVED_FROM.search(export.head)
    url = next(
        page.resolve([*(saved.groups() if saved else ()), *page.html.xpath(OWN_ADDRESS)]), ""
    )
    title = page.html.xpath("concat(//title, //h1)")
    yield from on_page(page, url, thread_key(url) if url else f"page:{content_id(title)}")


def on_page(page: Page, url: str, thread: str) -> Found:
    if comments := found_comments(page, thread):
        yield read_post(page)._replace(id=thread, url=url or None)
        for comment in comments:
            yield comment._replace(url=comment.url or url or None)
