"""Run a site's crawl. Each page is one transaction, so a kill loses only the request in flight."""

from collections.abc import Callable
from dataclasses import dataclass

from icefire.collect.frontier import Frontier
from icefire.collect.page import Page
from icefire.collect.refusals import Halted, Mismatch, Refused
from icefire.collect.source import Request, Source
from icefire.collect.web.client import Client
from icefire.records import Comment

FRUITLESS_PAGES = 1000


@dataclass
class Crawl:
    frontier: Frontier
    pages: int = 0
    new_comments: int = 0
    fruitless: int = 0  # new pages since the last comment
    halted: str | None = None
    mismatch: str | None = None  # the first one

    def fetch(self, client: Client, go_on: Callable[["Crawl"], bool]) -> None:
        try:
            while go_on(self) and (request := self.frontier.next()):
                self._visit(client, request)
        except Halted as halt:
            self.halted = str(halt)

    def reparse(self) -> None:
        for request, page in self.frontier.all_kept():
            with self.frontier.store.transaction():
                self._read(request, page, anew=True)
            self.pages += 1

    def _visit(self, client: Client, request: Request) -> None:
        if self.fruitless >= FRUITLESS_PAGES:
            raise Halted(
                f"{FRUITLESS_PAGES:,} pages in a row had no comments. Check one that has some "
                "with `icefire inspect`, or begin at a narrower address."
            )
        kept = self.frontier.kept(request)
        try:
            answer: Page | Refused = client.get(request.url, kept)
        except Refused as refusal:
            answer = refusal
        with self.frontier.store.transaction():
            self.frontier.done(request)
            if isinstance(answer, Refused):
                self._refuse(request, answer)
            else:
                self.fruitless += kept is None
                self.frontier.keep(request, answer)
                self._read(request, answer)
        self.pages += 1

    def _read(self, request: Request, page: Page, anew: bool = False) -> None:
        try:
            findings = self.frontier.source.read(request, page)
        except Refused as refusal:
            self._refuse(request, refusal)
            return
        if anew:
            self.new_comments -= self.frontier.forget(request)
        self.new_comments += self.frontier.record(request, findings)
        if any(isinstance(found, Comment) for found in findings):
            self.fruitless = 0

    def _refuse(self, request: Request, refusal: Refused) -> None:
        if isinstance(refusal, Mismatch):
            self.mismatch = self.mismatch or f"{request.url}: {refusal}"
        self.frontier.refuse(request, refusal)


def comments_at(url: str, source: Source, client: Client) -> list[Comment]:
    """The comments of the thread at an address, such as a `Comment.url`. Nothing is stored.

    Raises `Refused` if a page that the thread needs is refused, and `Halted` if the site must wait.
    """
    requests = [source.enter(url)]
    seen = {requests[0].url}
    comments = {}
    for request in requests:
        try:
            findings = source.read(request, client.get(request.url))
        except Refused as refusal:
            if not (instead := request.instead(refusal)):
                raise
            findings = [instead]
        for found in findings:
            if isinstance(found, Comment):
                comments[found.id] = found
            elif isinstance(found, Request) and found.thread and found.url not in seen:
                seen.add(found.url)
                requests.append(found)
    return list(comments.values())
