"""HTML as the text that a reader sees."""

import re

from lxml import etree

UNSEEN = {"script", "style", "template", "noscript", "head", "iframe", "svg"}
PARAGRAPHS = {
    *("p", "blockquote", "pre", "ul", "ol", "dl", "table", "hr", "section", "article", "figure"),
    *("h1", "h2", "h3", "h4", "h5", "h6"),
}
LINES = {"div", "li", "tr", "dt", "dd", "header", "footer", "figcaption", "address", "aside"}
# Stand-ins for breaks while white space is collapsed; HTML text cannot hold them.
BREAK, LINE, PARAGRAPH = "\n", "\x01", "\x02"
SPACES = re.compile(r"[ \t\r\n\f\xa0\x01\x02]+")
GAP = re.compile(r" *[\n\x01\x02][ \n\x01\x02]*")


def html_to_text(html: str) -> str:
    """Paragraphs are parted by an empty line. Text without tags keeps its own line breaks."""
    has_tags = re.search(r"<[a-zA-Z/!]", html)
    wrapped = f"<div>{html}" if has_tags else f"<pre>{html}"
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    return element_text(etree.fromstring(wrapped.encode(errors="replace"), parser))


def element_text(root: etree._Element) -> str:
    pieces = []
    preformatted = 0

    def add(text: str | None) -> None:
        if text:
            lines = text.splitlines() if preformatted else [text]
            pieces.append(BREAK.join(SPACES.sub(" ", line) for line in lines))

    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        tag = element.tag
        pieces.append(PARAGRAPH if tag in PARAGRAPHS else LINE if tag in LINES else "")
        if tag == "pre":
            preformatted += 1 if event == "start" else -1
        if event != "start":
            add(None if element is root else element.tail)
        elif tag in UNSEEN:
            walk.skip_subtree()
        else:
            pieces.append(BREAK if tag == "br" else " " if tag in ("td", "th") else "")
            add(element.text)
    return GAP.sub(_line_breaks, re.sub(" {2,}", " ", "".join(pieces))).strip()


def _line_breaks(gap: re.Match[str]) -> str:
    return "\n\n" if PARAGRAPH in gap[0] or gap[0].count(BREAK) > 1 else "\n"
