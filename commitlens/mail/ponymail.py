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
from commitlens.mail.dates import parse_date

DEFAULT_SERVER = "https://lists.apache.org"
ATTEMPTS = 5
LONGEST_WAIT = 300
_MAX_JSON = 64 << 20
_BUSY = (408, 429, 500, 502, 503, 504)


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
        """`pause` is the first wait after a failure; it doubles each time."""
        name, at, domain = address.strip().lower().partition("@")
        if not (name and at and "." in domain) or "@" in domain or "*" in address:
            raise InputError(
                f"'{address}' is not a list's address", "write commits@mxnet.apache.org"
            )
        self.address = f"{name}@{domain}"
        self.server = (server if "://" in server else f"https://{server}").rstrip("/")
        self._list = {"list": name, "domain": domain}
        self._pause, self._warn = pause, warn
        agent = {"User-Agent": f"commitlens/{__version__}"}
        self._client = httpx.Client(timeout=timeout, follow_redirects=True, headers=agent)

    def __enter__(self) -> "PonyMail":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._client.close()

    def months(self) -> dict[str, int]:
        """How many messages each month has, by YYYY-MM. Raises if the list has none at all."""
        stats = self._json("stats.lua", {**self._list, "d": "lte=1d", "quick": ""})
        try:
            active = {
                datetime.strptime(month, "%Y-%m").strftime("%Y-%m"): int(count)
                for month, count in (stats.get("active_months") or {}).items()
            }
        except (ValueError, TypeError, AttributeError) as error:
            raise self._not_pony_mail() from error
        if months := {month: count for month, count in sorted(active.items()) if count}:
            return months
        raise FetchError(f"{self.server} has no mail for {self.address}", self._spelling_hint())

    def download(self, month: str, into: IO[bytes]) -> None:
        self._get("mbox.lua", {**self._list, "d": month}, into)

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
        return FetchError(f"{self.server} does not answer as Pony Mail does", "check --server")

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

    def _get(self, endpoint: str, query: dict[str, str], into: IO[bytes], limit: int = 0) -> None:
        for attempt in range(1, ATTEMPTS + 1):
            into.seek(0)
            into.truncate()
            wait = self._pause * 2 ** (attempt - 1)
            try:
                with self._client.stream(
                    "GET", f"{self.server}/api/{endpoint}", params=query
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
                problem = f"{self.server}: {error or type(error).__name__}"
            if wait > LONGEST_WAIT:
                problem += f", and asks us to wait {wait:.0f} seconds"
                break
            if attempt < ATTEMPTS:
                self._warn(f"{problem}; trying again in {wait:.3g} s")
                time.sleep(wait)
        raise FetchError(problem, "run it again later; it resumes where it stopped")


def _retry_after(value: str) -> float:
    """Seconds, or a date."""
    if value.strip().isdecimal():
        return float(value)
    date = parse_date(value)
    return (date - datetime.now(UTC)).total_seconds() if date else 0
