"""YouTube, through its Data API v3: channel, uploads, videos, threads, replies."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from icefire.collect.addresses import Scope, normalise, origin, with_query
from icefire.collect.page import Page
from icefire.collect.refusals import Halted, Refused, Unavailable
from icefire.collect.source import Expected, Finding, Request, Source, by_status
from icefire.dates import read_date
from icefire.errors import IcefireError
from icefire.recipe.sites import Site
from icefire.records import Comment, Post

API = "https://youtube.googleapis.com/youtube/v3/"
WATCH = "https://www.youtube.com/watch?v="
NOTICE = (
    "YouTube's developer policies let you store its data for 30 days; then you must refresh or "
    "delete it. They also restrict republishing: consider `text = false` under [release]."
)
VIDEO = re.compile(r"(?:^|[?&]v=|youtu\.be/|/(?:shorts|live|embed)/)([\w-]{11})(?:$|[?&#/])")
PLAYLIST = re.compile(r"[?&]list=([\w-]+)")
CHANNELS = {
    "id": re.compile(r"(?:^|/channel/)(UC[\w-]{22})"),
    "forHandle": re.compile(r"(?:^|/)(@[^/?#]+)"),
    "forUsername": re.compile(r"/user/([^/?#]+)"),
}
BAD_KEY = "YouTube does not accept the key. Check YOUTUBE_API_KEY and the key's restrictions."
NO_QUOTA = "the key's quota is used up. It returns at midnight Pacific Time."
HALTS = {
    "quotaExceeded": NO_QUOTA,
    "dailyLimitExceeded": NO_QUOTA,
    "accessNotConfigured": "enable the YouTube Data API v3 in the key's Google Cloud project.",
    "keyInvalid": BAD_KEY,
    "keyExpired": BAD_KEY,
    "ipRefererBlocked": BAD_KEY,
}
PASSING = {"processingFailure", "rateLimitExceeded", "userRateLimitExceeded", "SERVICE_UNAVAILABLE"}
AGAIN = "#again"


def source(site: Site, language: str) -> Source:
    return Source(
        name=site.source or "youtube",
        kind="youtube",
        language=language,
        delay=site.delay,
        scope=Scope((_api(),)),
        starts=tuple(site.start),
        enter=_enter,
        steps={
            "channels": _channels,
            "playlistItems": _playlist,
            "videos": _videos,
            "commentThreads": _threads,
            "comments": _replies,
        },
        explain=_explain,
        secret_headers=_key_header,
        notice=NOTICE,
    )


def _api() -> str:
    """Not a setting of the recipe, or someone else's recipe could ask for your key."""
    return normalise(os.environ.get("YOUTUBE_API_URL", API).rstrip("/") + "/")


def _key_header() -> dict[str, dict[str, str]]:
    key = os.environ.get("YOUTUBE_API_KEY", "").strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise IcefireError("Set YOUTUBE_API_KEY to a key for the YouTube Data API v3.")
    return {origin(_api()): {"X-Goog-Api-Key": key}}


def _ask(resource: str, part: str, **parameters: object) -> Request:
    return Request(resource, with_query(_api() + resource, part=part, **parameters))


def _enter(address: str) -> Request:
    for parameter, pattern in CHANNELS.items():
        if channel := pattern.search(unquote(address)):
            return _ask("channels", "contentDetails", **{parameter: channel[1]})
    if video := VIDEO.search(address):
        return _ask_videos([video[1]])
    if playlist := PLAYLIST.search(address):
        return _ask_playlist(playlist[1])
    raise Refused("not the address or id of a video, a playlist, a channel or an @handle")


def _ask_playlist(playlist: str) -> Request:
    return _ask("playlistItems", "contentDetails", playlistId=playlist, maxResults=50)


def _ask_videos(videos: list[str]) -> Request:
    return _ask("videos", "snippet,statistics", id=",".join(videos))


def _ask_comments(resource: str, part: str, video: str, count: object, **which: str) -> Request:
    request = _ask(resource, part, maxResults=100, textFormat="plainText", **which)
    return request._replace(thread=video, stamp=None if count is None else str(count))


def _channels(request: Request, page: Page) -> Iterator[Finding]:
    if not page.json.get("items"):
        raise Refused("no such channel")
    yield _ask_playlist(page.json["items"][0]["contentDetails"]["relatedPlaylists"]["uploads"])


def _playlist(request: Request, page: Page) -> Iterator[Finding]:
    if items := page.json.get("items"):
        yield _ask_videos([item["contentDetails"]["videoId"] for item in items])
    yield from _next_page(request, page)


def _videos(request: Request, page: Page) -> Iterator[Finding]:
    if not page.json.get("items"):
        raise Refused("videoNotFound")
    for item in page.json["items"]:
        video, about = item["id"], item["snippet"]
        count = item.get("statistics", {}).get("commentCount")
        if count is not None:
            yield Expected(int(count), video)
        if count != "0":
            title, text, author = map(about.get, ("title", "description", "channelTitle"))
            yield Post(video, title, text, author, WATCH + video)
            yield _ask_comments("commentThreads", "snippet,replies", video, count, videoId=video)


def _threads(request: Request, page: Page) -> Iterator[Finding]:
    video = str(request.thread)
    for item in page.json.get("items", []):
        top, count = item["snippet"]["topLevelComment"], item["snippet"]["totalReplyCount"]
        replies = item.get("replies", {}).get("comments", [])
        yield from (read_comment(comment, video) for comment in (top, *replies))
        if count > len(replies):
            yield _ask_comments("comments", "snippet", video, count, parentId=top["id"])
    yield from _next_page(request, page)


def _replies(request: Request, page: Page) -> Iterator[Finding]:
    yield from (read_comment(item, str(request.thread)) for item in page.json.get("items", []))
    yield from _next_page(request, page)


def _next_page(request: Request, page: Page) -> Iterator[Request]:
    """A token may expire during a pause. Then the list is read from its beginning, once."""
    if token := page.json.get("nextPageToken"):
        first_page = request._replace(url=request.url + AGAIN)
        fallback = None if request.url.endswith(AGAIN) else request.fallback or first_page
        yield request._replace(url=with_query(request.url, pageToken=token), fallback=fallback)


def read_comment(item: dict[str, Any], video: str) -> Comment:
    about = item["snippet"]
    return Comment(
        id=item["id"],
        text=about.get("textOriginal") or about.get("textDisplay", ""),
        thread=video,
        parent=about.get("parentId"),
        author=about.get("authorDisplayName") or None,
        created=read_date(about.get("publishedAt", "")),
        url=f"{WATCH}{video}&lc={item['id']}",
    )


def _explain(page: Page) -> Refused | Halted:
    """Only the reason is passed on, since Google's messages may quote the key."""
    with suppress(Refused, LookupError, TypeError):
        error = page.json["error"]
        reason = error["errors"][0]["reason"]
        if reason in HALTS or "API key" in error["message"]:
            return Halted(HALTS.get(reason, BAD_KEY))
        if re.fullmatch(r"[A-Za-z_]+", reason):
            return Unavailable(reason) if reason in PASSING else Refused(reason)
    return by_status(page)
