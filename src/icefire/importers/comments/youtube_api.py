"""Saved answers of the YouTube Data API: comment threads, or the replies in one."""

from typing import Any

from icefire.collect.sources.youtube import read_comment
from icefire.errors import IcefireError
from icefire.importers.comments.export import Export, Found

NAME = "youtube"


def recognise(export: Export) -> bool:
    return str(export.first.get("kind")).startswith("youtube#")


def read(export: Export) -> Found:
    for answer in export.records():
        if not answer["kind"].startswith("youtube#comment"):
            raise IcefireError(
                f"{export.place}: this answer from YouTube is about a channel, a playlist or a "
                "video, and holds no comments. Import the answers of commentThreads or comments."
            )
        for item in answer.get("items", []) if answer["kind"].endswith("Response") else [answer]:
            yield from _thread(item)


def _thread(item: dict[str, Any]) -> Found:
    about = item["snippet"]
    top = about.get("topLevelComment", item)
    video = about.get("videoId") or top["snippet"].get("videoId")
    for comment in (top, *item.get("replies", {}).get("comments", [])):
        # A list of replies does not name its video; they at least belong with one another.
        found = read_comment(comment, video or about.get("parentId") or top["id"])
        yield found if video else found._replace(url=None)
