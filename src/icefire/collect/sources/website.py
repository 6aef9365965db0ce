"""A site without a profile: through its API if its software is known, or else page by page."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from urllib.parse import urlsplit

from icefire.collect.addresses import (
    PAGING,
    Scope,
    host,
    normalise,
    origin,
    query,
    thread_key,
    without_clutter,
)
from icefire.collect.extract import comments_in
from icefire.collect.page import Page
from icefire.collect.refusals import Refused
from icefire.collect.source import Finding, Request, Source
from icefire.collect.sources import blogger, discourse, wordpress
from icefire.markup import element_text
from icefire.recipe.sites import Site
from icefire.records import Comment, Post, content_id

PLATFORMS = (wordpress, blogger, discourse)
# Files, actions, and pages that list the same threads over again.
NOT_WORTH_A_REQUEST = re.compile(
    r"\.(?!(html?|php|aspx?|jsp|cgi|shtml)$)[a-z][a-z0-9]{1,3}$"
    r"|/(wp-[a-z]+|feeds?|rss|tags?|labels?|authors?|users?|members?(list)?|profiles?|search|calendar"
    r"|log-?(in|out)|sign-?(in|up|out)|register|reply|posting|ucp|print|share|cart|trackback|embed"
    r"|cdn-cgi)(\.php|/|$)",
    re.IGNORECASE,
)
# Any other parameter is more likely to sort, filter or act than to name a page.
NAMES_A_PAGE = re.compile(rf"{PAGING}|[ptf]|(\w*_|[tf])?id|topic|thread|board|article|story")


def source(site: Site, language: str) -> Source:
    starts = tuple(map(normalise, site.start))
    reader = Reader(site.api)
    return Source(
        name=site.source or host(starts[0]),
        kind="website",
        language=language,
        delay=site.delay,
        scope=Scope(starts),
        starts=starts,
        enter=lambda url: Request("start", normalise(url)),
        steps={
            "start": reader.start,
            "page": reader.page,
            "sitemap": _sitemap,
            "wordpress.comments": wordpress.comments,
            "wordpress.posts": wordpress.posts,
            "blogger.comments": blogger.comments,
            "blogger.post": blogger.post,
            "discourse.topics": discourse.topics,
            "discourse.posts": discourse.posts,
        },
    )


@dataclass(frozen=True)
class Reader:
    """A request's context is the start address that it is under, if it is under one."""

    use_api: bool

    def start(self, request: Request, page: Page) -> Iterator[Finding]:
        as_pages = Request("page", f"{page.url}#pages", context=page.url)
        for platform in PLATFORMS if self.use_api else ():
            if through_api := platform.recognise(page):
                yield through_api._replace(fallback=as_pages._replace(thread=through_api.thread))
                return
        yield from self.page(as_pages, page)

    def page(self, request: Request, page: Page) -> Iterator[Finding]:
        if not page.is_html:
            raise Refused("not a web page")
        comments = found_comments(page, page.thread)
        if wordpress.is_wordpress(page):
            comments, missed = wordpress.checked(page, comments)
            yield from missed
        if comments:
            yield read_post(page)
            yield from comments
        yield from _onward(request, page, bool(comments))


def _onward(request: Request, page: Page, has_comments: bool) -> Iterator[Request]:
    start, own = request.context, {page.thread, thread_key(page.url)}
    if page.url == start == f"{origin(start)}/":
        yield Request("sitemap", f"{start}sitemap.xml", context=start)
    for url in dict.fromkeys(map(without_clutter, page.resolve(page.html.xpath("//a/@href")))):
        if url == page.url or host(url) != host(page.url) or not _is_worth_it(url, start):
            continue
        under = start if start and _is_under(url, start) else ""
        if thread_key(url) in own:
            yield Request("page", url, page.thread if has_comments else None, context=under)
        elif under or (start and not has_comments):  # A section's threads may lie outside it.
            yield Request("page", url, context=under)


def found_comments(page: Page, thread: str) -> list[Comment]:
    comments = comments_in(deepcopy(page.html), page.url, page.language)
    is_wordpress = wordpress.is_wordpress(page)
    ids: dict[str | None, str] = {}
    for comment in comments:
        anchor = comment.id.rpartition("#")[2]
        # A small number may be a place on the page, which another comment takes tomorrow.
        if not is_wordpress and not re.search(r"\d{4}", anchor):
            anchor = content_id(comment.author, comment.created, comment.text)
        ids[comment.id] = f"{thread}#{anchor}"
    return [c._replace(id=ids[c.id], thread=thread, parent=ids.get(c.parent)) for c in comments]


def _sitemap(request: Request, page: Page) -> Iterator[Finding]:
    """It has the threads that no link leads to, as behind a button that loads more."""
    for step, entry in (("sitemap", "sitemap"), ("page", "url")):
        for url in page.resolve(page.html.xpath(f"//{entry}/loc/text()")):
            if host(url) == host(page.url) and (step == "sitemap" or _is_worth_it(url, "")):
                yield Request(step, url, context=request.context)


def read_post(page: Page) -> Post:
    title = page.html.xpath("//meta[@property='og:title']/@content | //title/text()")
    body = "//*[@itemprop='articleBody' or contains(concat(' ', @class, ' '), ' entry-content ')]"
    text = next(map(element_text, page.html.xpath(body)), None)
    return Post(page.thread, title[-1].strip() if title else None, text, url=page.url)


def _is_under(url: str, start: str) -> bool:
    section = re.sub(r"/index\.\w+$", "", thread_key(start))
    return bool(re.match(rf"{re.escape(section)}($|[/?&])", thread_key(url)))


def _is_worth_it(url: str, start: str) -> bool:
    """What the start address itself has, be it a tag or a parameter, is wanted."""
    path = urlsplit(url).path.removeprefix(urlsplit(start).path.rstrip("/"))
    added = query(url).keys() - query(start).keys()
    return not NOT_WORTH_A_REQUEST.search(path) and all(map(NAMES_A_PAGE.fullmatch, added))
