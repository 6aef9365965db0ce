"""The usual headers of each part of a comment, in English, in exports and in our languages."""

from icefire.errors import IcefireError
from icefire.recipe.columns import CommentColumns
from icefire.tables import Sheet

_HEADERS = {
    "text": "comment text, comment body, text, comment, message, body, content, tweet, sentence, "
    "comments, athugasemd, ummæli, texti, komentar, tekst, koment, komenti, teksti, kommentar, "
    "snippet.topLevelComment.snippet.textOriginal, snippet.textOriginal, textOriginal",
    "id": "comment id, commentId, cid, item, item id, text id, tweet id, id",
    "thread": "thread, thread id, link id, post id, article id, video id, post url, post link, "
    "article url, post, article, færsla, frétt, objava, članak, postimi, opslag",
    "parent": "parent, parent id, reply to, in reply to",
    "author": "author name, author, commenter, name (click to view profile), from.name, username, "
    "user name, profile name, name, user, höfundur, nafn, autor, ime, korisnik, autori, emri, "
    "forfatter, navn, snippet.topLevelComment.snippet.authorDisplayName, snippet.authorDisplayName",
    "created": "created, created at, created utc, created time, comment date, published, "
    "published at, date, datetime, timestamp, dagsetning, dags, datum, data, dato, time, "
    "tími, vrijeme, snippet.topLevelComment.snippet.publishedAt, snippet.publishedAt",
    "url": "comment url, permalink, permalink url, url, link, slóð, poveznica, linku",
    "source": "source, site, platform, miðill, izvor, burimi, kilde",
    "split": "",
    "post_title": "post title, article title, video title",
    "post_text": "post text, article text",
}
HEADERS = {part: names.split(", ") if names else [] for part, names in _HEADERS.items()}


def expected_headers(columns: CommentColumns) -> list[str]:
    """The names by which to know the header row under a title."""
    return [name for part, usual in HEADERS.items() for name in _named(columns, part) or usual]


def find_columns(sheet: Sheet, columns: CommentColumns) -> dict[str, str]:
    """The column that holds each part that the sheet has."""
    named = {part: name for part in HEADERS for name in _named(columns, part)}
    found = dict(zip(named, sheet.require(named.values()), strict=True))
    for part, usual in HEADERS.items():
        if getattr(columns, part) is None:
            present = filter(None, map(sheet.find, usual))
            if column := next((name for name in present if name not in found.values()), None):
                found[part] = column
    if "text" not in found:
        raise IcefireError(
            f'{sheet.name}: no column has a usual name for comments, such as "text" or "comment". '
            'Name it with --column text=HEADER, or with comments = { text = "HEADER" } in a recipe.'
        )
    return found


def _named(columns: CommentColumns, part: str) -> list[str]:
    name = getattr(columns, part)
    return [name] if name else []
