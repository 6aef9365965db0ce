"""The output of youtube-comment-downloader: one video's comments, without the video's id."""

from icefire.importers.comments.export import Export, Found
from icefire.importers.comments.yt_dlp import estimated_date
from icefire.records import Comment

NAME = "youtube"


def recognise(export: Export) -> bool:
    listed = export.first.get("comments")  # with --pretty
    first = listed[0] if listed and isinstance(listed, list) else export.first
    return isinstance(first, dict) and first.keys() >= {"cid", "text", "time"}


def read(export: Export) -> Found:
    thread = None
    for record in export.records():
        for comment in record.get("comments", [record]):
            parent, is_reply, _ = comment["cid"].partition(".")
            thread = thread or f"youtube:video of {parent}"
            yield Comment(
                id=comment["cid"],
                text=comment["text"],
                thread=thread,
                parent=parent if is_reply else None,
                author=comment.get("author"),
                created=estimated_date(comment.get("time_parsed"), comment["time"]),
            )
