"""The web pages in a WARC archive."""

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from icefire.collect.page import Page
from icefire.collect.refusals import Refused
from icefire.errors import IcefireError
from icefire.importers.comments.export import Export, Found
from icefire.importers.comments.saved_page import MAX_PAGE_BYTES, on_page
from icefire.importers.comments.unpack import open_unpacked

NAME = "web"


def recognise(export: Export) -> bool:
    with open_unpacked(export.path) as file:
        return file.read(5) == b"WARC/"


def read(export: Export) -> Found:
    with open_unpacked(export.path) as file:
        try:
            for number, record in enumerate(ArchiveIterator(file), 1):
                export.number = number
                yield from _record(export, record)
                while record.raw_stream.read(2**20):
                    pass
                if record.raw_stream.limit:
                    raise ArchiveLoadFailed("the record is shorter than it says")
        except ArchiveLoadFailed:
            raise IcefireError(
                f"{export.place}: the archive is broken or cut short here. Get it again."
            ) from None


def _record(export: Export, record: ArcWarcRecord) -> Found:
    answer = record.http_headers
    if record.rec_type != "response" or not answer or answer.get_statuscode() != "200":
        return
    headers = {"content-type": answer.get_header("Content-Type", "html")}
    if "html" in headers["content-type"].lower():
        url = record.rec_headers.get_header("WARC-Target-URI")
        body = record.content_stream().read(MAX_PAGE_BYTES)
        page = Page(url, body, headers, language=export.language)
        try:
            yield from on_page(page, url, page.thread)
        except Refused:  # One such page is no reason to refuse a whole crawl.
            export.notes["pages that are too large or too deeply nested, left out"] += 1
