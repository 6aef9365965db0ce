"""The `info.json` that `yt-dlp --write-comments` writes, for YouTube or any other site."""

import re
from typing import Any

from icefire.dates import read_date
from icefire.errors import IcefireError
from icefire.importers.comments.export import Export, Found
from icefire.markup import html_to_text
from icefire.records import Comment, Post

NAME = "yt-dlp"


def recognise(export: Export) -> bool:
    return export.first.keys() >= {"id", "extractor"}


def read(export: Export) -> Found:
    for info in export.records():
        for video in info.get("entries") or [info]:
            if video.get("comments") is None:
                raise IcefireError(
                    f"{export.place}: yt-dlp saved no comments. Run it with --write-comments."
                )
            yield from _video(video)


def estimated_date(timestamp: float | None, phrase: str | None) -> str | None:
    """A time that a tool worked out from a phrase such as "3 months ago", cut to fit the phrase."""
    date = read_date(str(timestamp))
    if re.search("second|minute|hour|day", phrase or ""):
        return date and date[: len("2020-03-04")]
    return date and date[: len("2020-03" if re.search("week|month", phrase or "") else "2020")]


def _video(video: dict[str, Any]) -> Found:
    site = video["extractor"].partition(":")[0].lower()
    prefix = "" if site == "youtube" else f"{site}:"  # YouTube's ids are the scraper's
    thread = f"{prefix}{video['id']}"
    yield Post(thread, *map(video.get, ("title", "description", "uploader", "webpage_url")))
    for comment in video["comments"]:
        parent, timestamp = comment.get("parent"), comment.get("timestamp")
        yield Comment(
            id=f"{prefix}{comment['id']}",
            text=comment.get("text") or html_to_text(comment.get("html") or ""),
            thread=thread,
            parent=None if parent in (None, "root") else f"{prefix}{parent}",
            author=comment.get("author"),
            created=read_date(str(timestamp))
            if prefix
            else estimated_date(timestamp, comment.get("_time_text")),
            source=site,
        )
