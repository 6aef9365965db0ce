"""A page's bytes as a tree."""

import re
from urllib.parse import urlsplit

from bs4.dammit import EncodingDetector, UnicodeDammit
from lxml import etree

from icefire.collect.extract.roles import Element
from icefire.errors import IcefireError
from icefire.languages import language

MAX_PAGE_CHARACTERS = 30_000_000
LAST_BYTES = 200  # too few to hold a comment
# For pages that do not say. None of these gives another's month name to a different month.
COMMON_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "da", "is", "sq", "ru")


def decode(html: bytes, language_code: str, charset: str | None = None) -> str:
    """As a browser does, except that valid UTF-8 is taken for UTF-8 whatever is declared."""
    in_page = EncodingDetector.find_declared_encoding(html, is_html=True)
    declared = charset or in_page or language(language_code).code_page or "cp1252"
    if declared == "utf-8":
        return html.decode("utf-8-sig", errors="replace")
    encodings = ["utf-8", "cp1252" if declared == "iso-8859-1" else declared]
    return UnicodeDammit(html, user_encodings=encodings).unicode_markup or ""


def parse(html: str) -> Element:
    if len(html) > MAX_PAGE_CHARACTERS:
        raise IcefireError("The page is larger than 30 MB. Save it in several parts.")
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False
    )
    data = html.encode(errors="replace")
    # Browsers go on reading after these end tags, and the parser does not.
    if data.find(b"</html>", 0, -LAST_BYTES) >= 0:
        data = data.replace(b"</html>", b"").replace(b"</body>", b"")
    root = etree.fromstring(data, parser)
    if any("Excessive depth" in error.message for error in parser.error_log):
        raise IcefireError("The page nests elements over 2,000 deep. Save it from a browser.")
    return etree.Element("html") if root is None else root


def languages(root: Element, url: str, given: str | None) -> list[str]:
    """The languages that the page's dates may be in, the likeliest first."""
    declared = (root.get("lang") or root.get("xml:lang") or "").lower()
    country = urlsplit(url).netloc.rpartition(".")[2]
    stated = [given, re.split("[-_]", declared)[0], country if len(country) == 2 else ""]
    return list(dict.fromkeys(filter(None, [*stated, *COMMON_LANGUAGES])))
