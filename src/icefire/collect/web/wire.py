"""One request and its answer, within limits of time and size.

It goes straight to an address that was checked beforehand. A `requests` session would look the
name up again, read a redirect's body without limit, and wait for ever on a server that drips.
"""

import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from http.client import HTTPException
from ipaddress import ip_address
from threading import Event, Timer
from typing import NamedTuple
from urllib.parse import urlsplit

import certifi
from urllib3 import HTTPResponse
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ReadTimeoutError

from icefire.collect.addresses import PORTS, origin
from icefire.collect.page import Page
from icefire.collect.refusals import Refused, Unavailable

CONNECT_SECONDS = 15
ANSWER_SECONDS = 60
MAX_BYTES = 20 * 2**20


class Endpoint(NamedTuple):
    address: str
    port: int

    @property
    def is_private(self) -> bool:
        address = ip_address(self.address)
        address = getattr(address, "ipv4_mapped", None) or address
        return not address.is_global or address.is_multicast


def resolve(url: str) -> list[Endpoint]:
    parts = urlsplit(url)
    port = parts.port or PORTS[parts.scheme]
    try:
        found = socket.getaddrinfo(parts.hostname, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Unavailable("host not found") from None
    return [Endpoint(str(address[0]), port) for *_, address in found]


def exchange(url: str, endpoints: list[Endpoint], headers: Mapping[str, str]) -> Page:
    sent = {"Host": urlsplit(url).netloc, "Accept-Encoding": "gzip", "Connection": "close"}
    target = url.removeprefix(origin(url))
    try:
        with closing(_connect(url, endpoints)) as connection, _deadline(connection.sock):
            connection.timeout = ANSWER_SECONDS
            connection.request("GET", target, headers={**sent, **headers}, preload_content=False)
            with connection.getresponse() as response:
                body = _body(response)
    except (TimeoutError, ReadTimeoutError):
        raise Unavailable("timed out") from None
    except ssl.SSLCertVerificationError:
        raise Refused("certificate not valid") from None
    except (OSError, HTTPError, HTTPException):
        raise Unavailable("connection failed") from None
    received = {name.lower(): value for name, value in response.headers.itermerged()}
    return Page(url, body, received, response.status)


def _body(response: HTTPResponse) -> bytes:
    # A body that fails to arrive must not hide a Location or a Retry-After.
    if response.status == 429 or response.status // 100 in (3, 5):
        return b""
    body = response.read(MAX_BYTES + 1)
    if len(body) > MAX_BYTES:
        raise Refused(f"larger than {MAX_BYTES >> 20} MB")
    return body + response.read(1)  # Only a read at the end notices that a body was cut short.


def _connect(url: str, endpoints: list[Endpoint]) -> HTTPConnection:
    for endpoint in endpoints:
        connection = HTTPConnection(*endpoint, timeout=CONNECT_SECONDS)
        if url.startswith("https:"):
            name = urlsplit(url).hostname
            connection = HTTPSConnection(
                *endpoint, timeout=CONNECT_SECONDS, server_hostname=name, ssl_context=_trust()
            )
        with suppress(ConnectTimeoutError):  # also raised when the connection is refused
            connection.connect()
            return connection
    raise ConnectionError


@cache
def _trust() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


@contextmanager
def _deadline(line: socket.socket) -> Iterator[None]:
    """Hang up when the whole answer is overdue, however steadily its bytes trickle in."""
    overdue = Event()

    def hang_up() -> None:
        overdue.set()
        with suppress(OSError):
            socket.socket.shutdown(line, socket.SHUT_RDWR)

    timer = Timer(ANSWER_SECONDS, hang_up)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if overdue.is_set():
            raise TimeoutError
