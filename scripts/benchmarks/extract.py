"""Compare comment extraction with trafilatura's, in recall and in pages a second.

DIR/sources/pages holds saved pages with `gold.json`, from trafilatura's evaluation set, and
DIR/sources/forum-gold holds forum threads with their posts, from the Harvest project.
"""

import argparse
import json
import re
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

from icefire.collect.extract import extract_comments

ROUNDS = 7
SAME_POST = 0.6  # the Jaccard index of two sets of words

Extractor = Callable[[bytes, str], str]


def with_icefire(html: bytes, url: str) -> str:
    return " ".join(comment.text for comment in extract_comments(html, url))


def with_trafilatura(html: bytes, url: str, fast: bool = False) -> str:
    found = import_module("trafilatura").bare_extraction(html, url=url, fast=fast)
    return (found.comments or "") if found else ""


def snippets_found(extract: Extractor, pages: list[dict[str, Any]]) -> Iterator[bool]:
    for page in pages:
        text = " ".join(extract(page["html"], page["url"]).split())
        pairs = zip(page["comment_snippets"], page["snippets_present_in_html"], strict=True)
        yield from (" ".join(snippet.split()) in text for snippet, present in pairs if present)


def seconds(extract: Extractor, pages: list[dict[str, Any]]) -> float:
    start = time.process_time()
    for page in pages:
        extract(page["html"], page["url"])
    return time.process_time() - start


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()) or text.split())


def posts_found(folder: Path) -> Iterator[bool]:
    """Whether each gold post has a comment of its own, with an author."""
    for path in sorted(folder.glob("*.json")):
        thread = json.loads(path.read_bytes())
        comments = extract_comments(thread["html"], thread["url"])
        unused = [words(comment.text) for comment in comments if comment.author]
        for post in thread["gold_standard_annotation"]:
            gold = words(post["post_text"]["surface_form"])
            same = [found for found in unused if len(found & gold) >= SAME_POST * len(found | gold)]
            if same:
                unused.remove(same[0])
            yield bool(same)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    sources = parser.parse_args().data / "sources"
    pages = json.loads((sources / "pages/gold.json").read_bytes())
    for page in pages:
        page["html"] = (sources / "pages" / page["file"]).read_bytes()
    extractors: dict[str, Extractor] = {
        "icefire": with_icefire,
        "trafilatura": with_trafilatura,
        "trafilatura, fast": lambda html, url: with_trafilatura(html, url, fast=True),
    }
    found = {name: list(snippets_found(extract, pages)) for name, extract in extractors.items()}
    rounds = [[seconds(extract, pages) for extract in extractors.values()] for _ in range(ROUNDS)]
    for (name, hits), times in zip(found.items(), zip(*rounds, strict=True), strict=True):
        speed = len(pages) / median(times)
        print(f"{name}: {sum(hits)} of {len(hits)} snippets, {speed:.0f} pages a second")
    posts = list(posts_found(sources / "forum-gold"))
    print(f"icefire: {sum(posts)} of {len(posts)} forum posts, each apart and with an author")


if __name__ == "__main__":
    main()
