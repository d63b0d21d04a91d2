"""Requests to the service: when one is tried again, and what an answer becomes."""

import re
import ssl
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from http import HTTPStatus
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from knuckleid import errors
from knuckleid.errors import KnuckleidError
from knuckleid.schemas import Page, Problem

Result = TypeVar("Result", bound=BaseModel)

_FIRST_PAUSE = 0.1  # seconds; it doubles with each retry
_LONGEST_PAUSE = 5  # a service that asks for more is reported, not waited for
_CONNECT_SECONDS = 5
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_PASSING = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)
# Else HTTP_PROXY would send the key and the images off a machine that they need never leave.
_UNPROXIED = ("localhost", "127.0.0.1", "[::1]")


class Requester:
    """Sends a key's requests to one service, and turns refusals into errors."""

    def __init__(
        self, url: str, api_key: str, timeout: float, retries: int, **httpx_options: Any
    ) -> None:
        address = _address(url)
        self.origin = f"{address.scheme}://{address.netloc.decode()}"
        self.key, self.timeout = _checked_key(api_key), timeout
        self._retries, self._options = retries, httpx_options
        self._http = httpx.Client(
            base_url=address,
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            **{"mounts": {f"all://{host}": None for host in _UNPROXIED}, **httpx_options},
        )
        self._http.headers["Authorization"] = f"Bearer {self.key}"

    def close(self) -> None:
        self._http.close()

    def send(
        self, method: str, path: str, *, repeatable: bool = False, **content: Any
    ) -> httpx.Response:
        """Send a request. One that may have arrived is retried only if a GET or `repeatable`."""
        request = self._http.build_request(method, path, **content)
        repeatable = repeatable or method == "GET"
        deadline = time.monotonic() + self.timeout
        retries = 0
        while True:
            try:
                response = self._http.send(request)
                if response.is_success:
                    return response
                error = self._refusal(response)
                may_retry = repeatable and response.status_code in _PASSING
            except httpx.RequestError as cause:
                error = errors.UnreachableError(f"No answer from {self.origin}: {cause}")
                may_retry = repeatable or isinstance(cause, _NEVER_SENT)
            pause = error.retry_after or min(_FIRST_PAUSE * 2**retries, _LONGEST_PAUSE)
            is_in_time = pause <= min(_LONGEST_PAUSE, deadline - time.monotonic())
            if not (may_retry and is_in_time and retries < self._retries):
                raise error
            time.sleep(pause)
            retries += 1

    def fetch(self, kind: type[Result], method: str, path: str, **options: Any) -> Result:
        response = self.send(method, path, **options)
        try:
            return kind.model_validate_json(response.content)
        except ValidationError as error:
            raise self._unexpected(response) from error

    def chunks(self, method: str, path: str, **content: Any) -> Iterator[bytes]:
        """An answer's body, as it arrives. It is not tried again."""
        with self._streaming(method, path, **content) as response:
            yield from response.iter_bytes()

    def lines(self, kind: type[Result], method: str, path: str, **content: Any) -> Iterator[Result]:
        """Each line of an answer in JSON Lines, as it arrives. It is not tried again."""
        with self._streaming(method, path, **content) as response:
            # Not httpx's iter_lines, which also splits at characters that JSON may hold.
            rest = bytearray()
            for chunk in response.iter_bytes():
                rest += chunk
                if b"\n" in chunk:
                    *whole, rest = rest.split(b"\n")
                    yield from map(kind.model_validate_json, whole)

    def pages(self, kind: type[Page[Result]], path: str, **filters: object) -> Iterator[Result]:
        """A list's items. Each page is fetched when the one before is used up."""
        params = {name: value for name, value in filters.items() if value is not None}
        while True:
            page = self.fetch(kind, "GET", path, params=params)
            yield from page.items
            if page.next_cursor is None:
                return
            params["cursor"] = page.next_cursor

    def socket_options(self, path: str) -> dict[str, Any]:
        """What a WebSocket needs in order to go the way of the requests, and trust as they do."""
        url = self._http.build_request("GET", path).url
        return {
            "uri": str(url.copy_with(scheme=url.scheme.replace("http", "ws"))),
            "ssl": self._tls if url.scheme == "https" else None,
            "proxy": self._proxy(url),
            "additional_headers": self._options.get("headers"),
            "open_timeout": self._http.timeout.connect,
        }

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        names = self._options.keys() & {"verify", "cert", "trust_env"}
        return httpx.create_ssl_context(**{name: self._options[name] for name in names})

    def _proxy(self, url: httpx.URL) -> str | None:
        """Left to itself, the WebSocket library would use HTTPS_PROXY for plain HTTP too."""
        if url.host in _UNPROXIED or f"[{url.host}]" in _UNPROXIED:
            return None
        if proxy := self._options.get("proxy"):
            return str(getattr(proxy, "url", proxy))
        if not self._http.trust_env or urllib.request.proxy_bypass(url.netloc.decode()):
            return None
        proxies = urllib.request.getproxies()
        return proxies.get(url.scheme) or proxies.get("all")

    @contextmanager
    def _streaming(self, method: str, path: str, **content: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **content) as response:
                if not response.is_success:
                    response.read()
                    raise self._refusal(response)
                yield response
        except httpx.RequestError as cause:
            raise errors.UnreachableError(f"No answer from {self.origin}: {cause}") from cause
        except ValidationError as error:
            raise self._unexpected(response) from error

    def _refusal(self, response: httpx.Response) -> KnuckleidError:
        try:
            problem = Problem.model_validate_json(response.content)
        except ValidationError:
            error = self._unexpected(response)
        else:
            error = error_of(problem)
        with suppress(KeyError, ValueError):
            error.retry_after = max(0, int(response.headers["Retry-After"]))
        return error

    def _unexpected(self, response: httpx.Response) -> KnuckleidError:
        status = f"{response.status_code} {response.reason_phrase}"
        if response.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return errors.RequestTooLargeError(f"A proxy at {self.origin} answered {status}.")
        return errors.UnexpectedAnswerError(
            f"The answer from {self.origin} ({status}) is not one of knuckleid's."
        )


def error_of(problem: Problem) -> KnuckleidError:
    kinds = {kind.code: kind for kind in KnuckleidError.__subclasses__()}
    facts = problem.model_dump(include={"code", "image", "reason", "subject_id", "retry_after"})
    return kinds.get(problem.code, KnuckleidError)(problem.detail, **facts)


def _address(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        address = httpx.URL(url)
        is_plain = not (address.userinfo or address.query)
        if address.scheme in ("http", "https") and address.host and is_plain:
            return address
    raise errors.SetupError("The service's URL must be like http://127.0.0.1:8000.")


def _checked_key(api_key: str) -> str:
    """The key is checked here, since httpx's own error would quote it."""
    if not re.fullmatch(r"[!-~]+", key := api_key.strip()):
        raise errors.UnauthenticatedError("The API key is empty, or holds what no key does.")
    return key
