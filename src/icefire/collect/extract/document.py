"""A page's bytes as a tree, and what the page says about itself."""

import re
from urllib.parse import urlsplit

from bs4.dammit import EncodingDetector, UnicodeDammit
from lxml import etree

from icefire.collect.extract.roles import Element
from icefire.errors import IcefireError

MAX_PAGE_BYTES = 30_000_000
NEVER_PROSE = ("script", "style", "template", "svg", "nav", "select", "textarea", "label", "button")


def parse(html: bytes | str) -> Element:
    if len(html) > MAX_PAGE_BYTES:
        raise IcefireError("The page is larger than 30 MB. Save it in several parts.")
    text = html if isinstance(html, str) else _decode(html)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    # Browsers go on reading after these end tags, and the parser does not.
    data = re.sub(rb"</(?:html|body|HTML|BODY)>", b"", text.encode(errors="replace"))
    root = etree.fromstring(data, parser)
    if any("Excessive depth" in error.message for error in parser.error_log):
        raise IcefireError("The page nests elements over 2,000 deep. Save it from a browser.")
    return etree.Element("html") if root is None else root


def _decode(html: bytes) -> str:
    """As a browser does, except that valid UTF-8 is taken for UTF-8 whatever the page declares."""
    declared = EncodingDetector.find_declared_encoding(html, is_html=True) or ""
    if declared == "utf-8":
        return html.decode("utf-8-sig", errors="replace")
    encodings = ["utf-8", "cp1252" if declared in ("iso-8859-1", "latin1") else declared]
    return UnicodeDammit(html, user_encodings=list(filter(None, encodings))).unicode_markup or ""


def languages(root: Element, url: str, given: str | None) -> list[str]:
    """The languages that the page's dates may be in, the likeliest first."""
    declared = (root.get("lang") or root.get("xml:lang") or "").lower()
    country = urlsplit(url).netloc.rpartition(".")[2]
    codes = [given, re.split("[-_]", declared)[0], country if len(country) == 2 else "", "en"]
    return list(dict.fromkeys(code for code in codes if code and code.isalpha()))
