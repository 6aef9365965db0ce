"""The client. Every request takes the same path: scope, robots.txt, reservations, turn, wire."""

import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version

from icefire.collect.addresses import normalise, origin, service
from icefire.collect.page import Page
from icefire.collect.refusals import Halted, Refused, Unavailable
from icefire.collect.source import Source
from icefire.collect.web.pace import PATIENCE_SECONDS, retry_after, take_turn
from icefire.collect.web.permission import TOKEN, Reservations, Robots, reserves_mining
from icefire.collect.web.wire import Endpoint, exchange, resolve
from icefire.errors import IcefireError
from icefire.recipe.sites import Scraping, is_contact
from icefire.workspace import Workspace

ATTEMPTS = 4
UNAVAILABLE_IN_A_ROW = 5
MAX_REDIRECTS = 5
MAX_DOUBLINGS = 6
PUBLIC_DELAY = 1
RULES_LAST_SECONDS = 86400
REDIRECTS = (301, 302, 303, 307, 308)
RESERVED = "text and data mining is reserved"


@dataclass(frozen=True)
class Rules:
    """What one host allows."""

    robots: Robots
    reservations: Reservations = field(default_factory=Reservations)
    closed: str | None = None  # why nothing may be fetched for now
    read_at: float = field(default_factory=time.time)


def user_agent(scraping: Scraping) -> str:
    if not is_contact(scraping.contact or ""):
        raise IcefireError(
            "Sites must be able to reach whoever collects from them. Give your email or web "
            'address, in ASCII: --contact, or contact = "..." under [scraping] in the recipe.'
        )
    return f"{TOKEN}/{version('icefire')} (research corpus; +{scraping.contact})"


class Client:
    """Fetches for one source, in one thread."""

    def __init__(self, source: Source, scraping: Scraping, workspace: Workspace) -> None:
        self._source = source
        self._agent = user_agent(scraping)
        self._secret_headers = source.secret_headers()
        self._may_mine = scraping.legal_basis is not None
        self._turns = workspace.private(".turns")
        self._rules: dict[str, Rules] = {}
        self._crawl_delays: dict[str, float] = {}
        self._failures: Counter[str] = Counter()  # in a row, by service
        self._slowdowns: Counter[str] = Counter()  # 429s, by service
        self._unavailable = 0  # pages in a row

    def get(self, url: str, kept: Page | None = None) -> Page:
        """The page at an address, which is `kept` if the server says that nothing has changed."""
        if self._unavailable >= UNAVAILABLE_IN_A_ROW:
            raise Halted(f"{self._unavailable} pages in a row were unavailable. Try again later.")
        so_far, self._unavailable = self._unavailable, 0
        try:
            return self._follow(normalise(url), kept)
        except Unavailable:
            self._unavailable = so_far + 1
            raise

    def _follow(self, url: str, kept: Page | None) -> Page:
        for _ in range(MAX_REDIRECTS + 1):
            self._check(url)
            secret = self._secret_headers.get(origin(url), {})
            page = self._send(url, {**secret, **_conditions(url, kept)})
            if not (target := _redirect(page)):
                return self._accept(page, kept)
            url = target
        raise Refused("too many redirects")

    def _accept(self, page: Page, kept: Page | None) -> Page:
        if page.status == 304 and kept:
            page = replace(kept, headers={**kept.headers, **page.headers})
        if page.status != 200:
            raise self._source.explain(page)
        page = replace(page, language=self._source.language)
        if not self._may_mine and reserves_mining(page):
            raise Refused(RESERVED)
        return page

    def _check(self, url: str) -> None:
        if url not in self._source.scope:
            raise Refused("leads outside the site")
        self._endpoints(url)
        rules = self._rules.get(origin(url))
        if not rules or time.time() - rules.read_at > RULES_LAST_SECONDS:
            rules = self._rules[origin(url)] = self._read_rules(origin(url))
        if rules.closed:
            raise Unavailable(rules.closed)
        if not rules.robots.allows(url):
            raise Refused("disallowed by robots.txt")
        if rules.reservations.cover(url):
            raise Refused(RESERVED)

    def _read_rules(self, site: str) -> Rules:
        robots, name = Robots(b""), "robots.txt"
        try:
            if page := self._rule_file(f"{site}/robots.txt"):
                robots = Robots(page.body)
            if robots.delay > PATIENCE_SECONDS:
                return Rules(robots, closed="robots.txt asks for over 10 minutes between requests")
            self._crawl_delays[site] = robots.delay
            url, name = f"{site}/.well-known/tdmrep.json", "tdmrep.json"
            if self._may_mine or not robots.allows(url):
                return Rules(robots)
            return Rules(robots, Reservations(self._rule_file(url, robots)))
        except Refused as refusal:
            return Rules(robots, closed=f"{name} is unreachable ({refusal})")

    def _rule_file(self, url: str, robots: Robots | None = None) -> Page | None:
        """None if there is no such file. RFC 9309 lets robots.txt, alone, be on another host."""
        for _ in range(MAX_REDIRECTS + 1):
            page = self._send(url, {})
            if not (target := _redirect(page)):
                return page if page.status < 300 else None
            if robots and (origin(target) != origin(url) or not robots.allows(target)):
                return None
            url = target
        raise Refused("too many redirects")

    def _send(self, url: str, headers: Mapping[str, str]) -> Page:
        endpoints = self._endpoints(url)
        for _ in range(ATTEMPTS - 1):
            with suppress(Unavailable):
                return self._attempt(url, endpoints, headers)
        return self._attempt(url, endpoints, headers)

    def _attempt(self, url: str, endpoints: list[Endpoint], headers: Mapping[str, str]) -> Page:
        name = service(url)
        delay = self._delay(url, endpoints)
        with take_turn(self._turns, name, delay) as turn:
            try:
                page = exchange(url, endpoints, {"User-Agent": self._agent, **headers})
                turn.pause = max(delay, retry_after(page))
                self._slowdowns[name] += page.status == 429
                self._raise_if_passing(page)
            except Unavailable:
                self._failures[name] += 1
                backoff = delay * 2 ** min(self._failures[name], MAX_DOUBLINGS)
                turn.pause = max(turn.pause, min(backoff, PATIENCE_SECONDS))
                raise
        self._failures[name] = 0
        return page

    def _raise_if_passing(self, page: Page) -> None:
        """Raise for an error that is worth another attempt."""
        if page.status in (408, 429) or page.status >= 500:
            raise Unavailable(f"HTTP {page.status}")
        if page.status >= 400 and isinstance(fault := self._source.explain(page), Unavailable):
            raise fault

    def _delay(self, url: str, endpoints: list[Endpoint]) -> float:
        least = 0 if all(endpoint.is_private for endpoint in endpoints) else PUBLIC_DELAY
        # Each 429 says that the pace itself is too fast.
        ours = max(least, self._source.delay) * (1 + min(self._slowdowns[service(url)], 8) / 2)
        return max(ours, self._crawl_delays.get(origin(url), 0))

    def _endpoints(self, url: str) -> list[Endpoint]:
        endpoints = resolve(url)
        private = {endpoint for endpoint in endpoints if endpoint.is_private}
        for named in dict.fromkeys(map(origin, self._source.scope.named)):
            with suppress(Unavailable):
                private = private and private.difference(resolve(named))
        if private:
            raise Refused("leads to a private address")
        return endpoints


def _redirect(page: Page) -> str | None:
    if page.status not in REDIRECTS or "location" not in page.headers:
        return None
    # Headers arrive as Latin-1, but servers write UTF-8 in them.
    location = page.headers["location"].encode("latin-1").decode(errors="replace")
    return normalise(location, page.url)


def _conditions(url: str, kept: Page | None) -> dict[str, str]:
    known = kept.headers if kept and kept.url == url else {}
    names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
    return {condition: known[name] for name, condition in names.items() if name in known}
