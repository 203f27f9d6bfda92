"""A client for Pony Mail Foal, the server behind lists.apache.org.

The server answers 200 whatever goes wrong: a misspelt list is an empty one, and mail can drop
out of a stream. So each month is checked against the count that `stats.lua` gives.
"""

import difflib
import io
import json
import time
from collections.abc import Callable
from datetime import UTC, datetime
from types import TracebackType
from typing import IO, Any

import httpx

from commitlens import __version__
from commitlens.errors import FetchError, InputError
from commitlens.mail.message import parse_date
from commitlens.urls import public_url

ATTEMPTS = 5
LONGEST_WAIT = 300
_MAX_JSON = 64 << 20
_RESUMES = "run it again later; it resumes where it stopped"
_BUSY = (408, 429, 500, 502, 503, 504)
_MAX_HITS = 5001  # where the server, as it is shipped, stops counting


class NoAnswer(FetchError):
    """Every try of one request failed; another request may still work."""


class PonyMail:
    def __init__(
        self,
        server: str,
        address: str,
        *,
        timeout: float,
        pause: float,
        warn: Callable[[str], None],
    ) -> None:
        """Prepare to ask `server` for a list.

        `pause` is the first wait after a failure; it doubles each time.
        """
        name, at, domain = address.strip().lower().partition("@")
        if not (name and at and "." in domain) or "@" in domain or "*" in address:
            raise InputError(
                f"'{address}' is not a list's address", "write commits@mxnet.apache.org"
            )
        self.address = f"{name}@{domain}"
        self._url = (server if "://" in server else f"https://{server}").rstrip("/")
        #: Without any password, since it goes into messages and into the index.
        self.server = public_url(self._url)
        self._list = {"list": name, "domain": domain}
        self._pause, self._warn = pause, warn
        agent = {"User-Agent": f"commitlens/{__version__}"}
        try:
            self._client = httpx.Client(timeout=timeout, follow_redirects=True, headers=agent)
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            hint = "check HTTPS_PROXY and ALL_PROXY"
            raise FetchError(f"cannot use the proxy: {error}", hint) from error

    def __enter__(self) -> "PonyMail":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._client.close()

    def months(self) -> dict[str, int]:
        """Return the number of messages in each YYYY-MM. Raises if the list has none at all."""
        # `active_months` ignores the dates; a short span only keeps the rest of the answer small.
        stats = self._json("stats.lua", {**self._list, "d": "lte=1d", "quick": ""})
        try:
            active = {
                datetime.strptime(month, "%Y-%m").strftime("%Y-%m"): int(count)
                for month, count in stats["active_months"].items()
            }
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
            raise self._not_pony_mail() from error
        if months := {month: count for month, count in sorted(active.items()) if count}:
            return months
        raise FetchError(f"{self.server} has no mail for {self.address}", self._spelling_hint())

    def visible(self, month: str) -> int | None:
        """Return a month's count without hidden mail, which `download` omits too."""
        hits = self._json("stats.lua", {**self._list, "d": month, "quick": ""}).get("hits")
        return hits if isinstance(hits, int) and hits != _MAX_HITS else None

    def download(self, month: str, into: IO[bytes], on_break: Callable[[], object]) -> None:
        """Write a month's mbox to `into`.

        `on_break` is called after each try that stops midway, while `into` holds what came.
        """
        self._get("mbox.lua", {**self._list, "d": month}, into, on_break=on_break)

    def is_up(self) -> bool:
        try:
            self.months()
        except FetchError:
            return False
        return True

    def _spelling_hint(self) -> str:
        try:
            lists = self._json("preferences.lua", {}).get("lists") or {}
            known = [f"{name}@{domain}" for domain, names in lists.items() for name in names]
        except (FetchError, AttributeError, TypeError):
            known = []
        close = difflib.get_close_matches(self.address, known, n=1, cutoff=0.8)
        return (
            f"did you mean {close[0]}?" if close else "check the spelling; private lists are hidden"
        )

    def _not_pony_mail(self) -> FetchError:
        return FetchError(f"{self.server} does not answer as Pony Mail Foal does", "check --server")

    def _json(self, endpoint: str, query: dict[str, str]) -> dict[str, Any]:
        answer = io.BytesIO()
        self._get(endpoint, query, answer, limit=_MAX_JSON)
        try:
            data = json.loads(answer.getvalue())
        except (ValueError, RecursionError) as error:
            raise self._not_pony_mail() from error
        if not isinstance(data, dict):
            raise self._not_pony_mail()
        return data

    def _get(
        self,
        endpoint: str,
        query: dict[str, str],
        into: IO[bytes],
        limit: int = 0,
        on_break: Callable[[], object] | None = None,
    ) -> None:
        for attempt in range(1, ATTEMPTS + 1):
            into.seek(0)
            into.truncate()
            wait = min(self._pause * 2 ** (attempt - 1), LONGEST_WAIT)
            try:
                with self._client.stream(
                    "GET", f"{self._url}/api/{endpoint}", params=query
                ) as reply:
                    if reply.status_code == httpx.codes.OK:
                        for chunk in reply.iter_bytes():
                            into.write(chunk)
                            if limit and into.tell() > limit:
                                raise self._not_pony_mail()
                        return
                    problem = f"{self.server} answered {reply.status_code} for {endpoint}"
                    if reply.status_code not in _BUSY:
                        raise FetchError(problem, "check --server")
                    wait = max(wait, _retry_after(reply.headers.get("Retry-After", "")))
            except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
                raise FetchError(f"cannot use {self.server}: {error}", "check --server") from error
            except httpx.RequestError as error:
                problem = f"{self.server}: {str(error) or type(error).__name__}"
                if on_break and into.tell():
                    on_break()
            if wait > LONGEST_WAIT:
                raise FetchError(f"{problem}, and asks us to wait {wait:.0f} seconds", _RESUMES)
            if attempt < ATTEMPTS:
                self._warn(f"{problem}; trying again in {wait:.3g} s")
                time.sleep(wait)
        raise NoAnswer(problem, _RESUMES)


def _retry_after(value: str) -> float:
    """Return the seconds that a Retry-After header asks for, as a number or a date."""
    if value.strip().isdecimal():
        return float(value)
    date = parse_date(value)
    return (date - datetime.now(UTC)).total_seconds() if date else 0
