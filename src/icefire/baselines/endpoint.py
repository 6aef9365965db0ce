"""A chat model behind an OpenAI-compatible address."""

import os
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from icefire.errors import IcefireError

KEY_VARIABLE = "ICEFIRE_API_KEY"  # not OpenAI's, which would go to whichever server is named
LOOPBACK = ("localhost", "127.0.0.1", "::1")
REFUSALS = (400, 413, 422)  # of one text: too long, or against a content policy
TIMEOUT = (10, 600)  # seconds to connect, and to be answered by a model on a CPU
RETRY = Retry(
    4,
    connect=1,
    read=1,
    backoff_factor=1,
    status_forcelist=(429, 500, 502, 503, 504),
    allowed_methods=["POST"],
    raise_on_status=False,
)


class Endpoint:
    def __init__(self, address: str, model: str, max_tokens: int) -> None:
        self._url = address.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._settings = {"model": model, "temperature": 0, "max_tokens": max_tokens}
        self._session = requests.Session()
        self._host = _host(address)
        is_local = self._host in LOOPBACK
        self._session.trust_env = not is_local  # a proxy has no business with a local model
        self._session.mount(self._url, HTTPAdapter(max_retries=RETRY))
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            if not (is_local or address.startswith("https://")):
                raise IcefireError(f"--endpoint: {KEY_VARIABLE} would go unencrypted. Use https.")
            self._session.headers["Authorization"] = f"Bearer {key}"

    def __call__(self, prompt: str) -> str | None:
        """None if the server refuses this text. Its messages may quote it, so none is shown."""
        body = self._settings | {"messages": [{"role": "user", "content": prompt}]}
        try:
            response = self._session.post(
                self._url, json=body, timeout=TIMEOUT, allow_redirects=False
            )
        except (requests.RequestException, UnicodeError) as error:
            raise self._fault(f"did not answer ({type(error).__name__})") from None
        if response.status_code in REFUSALS:
            return None
        if response.status_code != 200:
            raise self._fault(f"answered with status {response.status_code}")
        try:
            choice = response.json()["choices"][0]
            is_cut_off = choice.get("finish_reason") == "length"  # more labels may have followed
            return "" if is_cut_off else str(choice["message"].get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._fault("sent something other than a chat completion") from None

    def _fault(self, what: str) -> IcefireError:
        return IcefireError(
            f"{self._host} {what}. Check --endpoint (it often ends in /v1), --model and "
            f"{KEY_VARIABLE}, and run the command again; the answers so far are kept."
        )


def _host(address: str) -> str:
    try:
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname:
            return parts.hostname
    except ValueError:
        pass
    raise IcefireError("--endpoint is no web address. Give one like http://localhost:8080/v1.")
