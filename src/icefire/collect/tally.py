"""What a site's crawl has come to: collected against expected, and each loss by its reason."""

from collections import Counter
from dataclasses import dataclass

from icefire.collect.crawl import Crawl

CONTENTS = """
SELECT kind, thread, count(DISTINCT page_contents.id) FROM page_contents
JOIN pages ON pages.id = page WHERE site = ? AND kind != 'post' GROUP BY kind, thread
"""
REFUSALS = """
SELECT refusal, count(*), min(url) FROM pages
WHERE site = ? AND round = ? AND refusal IS NOT NULL AND turn IS NULL GROUP BY refusal
"""


@dataclass(frozen=True)
class Tally:
    source: str
    pages: int  # in this run
    new: int  # in this run
    collected: int
    expected: int | None  # None if the site states no numbers
    waiting: int
    dropped: Counter[str]
    refusals: list[tuple[str, int, str]]  # reason, pages, one of them
    short: list[tuple[str, int, int]]  # thread, found, stated; the largest gaps first
    problem: str | None


def tally(crawl: Crawl) -> Tally:
    frontier = crawl.frontier
    kinds: Counter[str] = Counter()
    threads: Counter[str] = Counter()
    for kind, thread, count in frontier.rows(CONTENTS):
        kinds[kind] += count
        threads[thread] += count
    stated = [
        (thread, _found_in(thread, threads), number)
        for thread, number in frontier.rows("SELECT thread, number FROM expected WHERE site = ?")
    ]
    short = [(thread, found, number) for thread, found, number in stated if found < number]
    expected = threads.total() + sum(number - found for _, found, number in stated)
    collected = kinds.pop("comment", 0)
    return Tally(
        source=frontier.source.name,
        pages=crawl.pages,
        new=crawl.new_comments,
        collected=collected,
        expected=expected if stated else None,
        waiting=frontier.waiting(),
        dropped=kinds,
        refusals=frontier.rows(REFUSALS, frontier.round),
        short=sorted(short, key=lambda row: (row[1] - row[2], row[0])),
        problem=_problem(crawl, collected),
    )


def _found_in(thread: str, threads: Counter[str]) -> int:
    if not thread.endswith("*"):
        return threads[thread]
    return sum(count for name, count in threads.items() if name.startswith(thread[:-1]))


def _problem(crawl: Crawl, collected: int) -> str | None:
    check = "Check a page with `icefire inspect`"
    if crawl.halted:
        return f"{crawl.halted} Nothing is lost: the next run begins where this one stopped."
    if crawl.mismatch:
        return f"{crawl.mismatch}. {check}, correct the profile, then scrape with --reparse."
    if not collected and not crawl.frontier.waiting():
        return f"no comments were collected. See the refusals above, if any. {check}."
    return None
