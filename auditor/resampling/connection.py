"""JSON over HTTP to the one host that the user named: no proxy, no redirect, bounded time, size and count."""

import json
import os
import re
import threading
import time
from collections import Counter
from itertools import pairwise
from typing import Any

import tenacity
import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader, LocationParseError, NewConnectionError, SSLError
from urllib3.exceptions import TimeoutError as Late

from auditor.errors import AuditorError, UsageError

API_KEY_VARIABLE = "AUDITOR_API_KEY"
ATTEMPTS = 6
SILENT_ATTEMPTS = 2  # for a server that does not answer at all
BACKOFF = tenacity.wait_exponential(0.5)  # unless the server's Retry-After asks for more
LONGEST_WAIT = 120.0
LARGEST_REPLY = 16 << 20


class EndpointError(AuditorError):
    """The endpoint cannot be used, so the run ends."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Candidates received so far are cached, so a new run resumes from here.")


class _Transient(EndpointError):
    """A fault that may pass. The run ends when its kind has come `attempts` times in one request."""

    def __init__(self, cause: str, attempts: int, wait: float = 0) -> None:
        super().__init__(cause)
        self.attempts, self.wait = attempts, wait


class Refusal(Exception):
    """An HTTP error. Servers echo requests, so a message that repeats words of `secret` is not quoted."""

    def __init__(self, status: int, message: str, secret: str = "") -> None:
        quoted = message[:300]
        super().__init__(f"HTTP {status}" if _pairs(quoted) & _pairs(secret) else f"HTTP {status} {quoted!r}")
        self.status, self.message = status, message


class Connection:
    def __init__(self, url: str, *, concurrency: int, timeout: float, max_requests: int) -> None:
        # The URL is never quoted until it is known to hold no secret.
        try:
            parts = urllib3.util.parse_url(url.strip())
        except LocationParseError:
            parts = urllib3.util.Url()
        if parts.scheme not in ("http", "https") or not parts.host:
            raise UsageError("--endpoint must be an http or https URL, such as http://127.0.0.1:8080/v1.")
        if parts.auth or parts.query or parts.fragment:
            raise UsageError(f"--endpoint takes no password or query. Put an API key in {API_KEY_VARIABLE}.")
        self._secret = os.environ.get(API_KEY_VARIABLE, "").strip()
        if not (self._secret.isascii() and self._secret.isprintable()):
            raise UsageError(f"{API_KEY_VARIABLE} must be one line of ASCII characters.")

        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.path = (parts.path or "").rstrip("/")
        self.requests, self.max_requests = 0, max_requests
        self._timeout, self._lock = timeout, threading.Lock()
        self._headers = {"Content-Type": "application/json"}
        if self._secret:
            self._headers["Authorization"] = f"Bearer {self._secret}"
        # Tied to this one host, and blind to the proxy variables. `block` is the limit on concurrency.
        self._pool = urllib3.connection_from_url(self.origin, maxsize=concurrency, block=True, retries=False)

    def get(self, path: str) -> Any:
        """The JSON at `path`, or None where the server has no such page."""
        try:
            return _parsed(_retrying()(self._attempt, path, None, ""))
        except Refusal:
            return None

    def post(self, path: str, body: dict[str, Any], secret: str = "") -> Any:
        """The reply, or None if it is not JSON. No error quotes `secret`, which is a part of `body`."""
        return _parsed(_retrying()(self._attempt, path, json.dumps(body).encode(), secret))

    def _attempt(self, path: str, body: bytes | None, secret: str) -> str:
        if body is not None:
            self._count()
        try:
            response, text = self._exchange(path, body)
        except (HTTPError, OSError) as error:
            raise _Transient(f"{self.origin} {self._silence(error)}.", SILENT_ATTEMPTS) from None
        status = response.status
        if status < 300:
            # A short key is a placeholder such as EMPTY, and may be an honest word of a candidate.
            return self._redacted(text) if len(self._secret) >= 12 else text
        refusal = Refusal(status, " ".join(self._redacted(text).split()), secret)
        # The pages that `get` reads are optional, so only a busy server is worth asking for them again.
        transient = status in (429, 503) if body is None else status in (408, 429) or status >= 500
        if not transient or is_overflow(refusal):
            raise refusal
        asked = _retry_after(response)
        cause = "limits the rate of requests" if status == 429 else "keeps failing"
        advice = f" It asks for a wait of {asked:.0f} s." if asked else ""
        attempts = ATTEMPTS if asked <= LONGEST_WAIT else 1
        raise _Transient(f"{self.origin} {cause}: {refusal}.{advice}", attempts, asked)

    def _count(self) -> None:
        with self._lock:
            if self.requests >= self.max_requests:
                raise EndpointError(
                    f"Stopped at the limit of {self.max_requests:,} requests (--max-requests)."
                )
            self.requests += 1

    def _exchange(self, path: str, body: bytes | None) -> tuple[urllib3.BaseHTTPResponse, str]:
        response = self._pool.urlopen(
            "GET" if body is None else "POST",
            path,
            body=body,
            headers=self._headers,
            redirect=False,
            timeout=urllib3.Timeout(connect=min(10.0, self._timeout), read=self._timeout),
            preload_content=False,
        )
        # A socket's timeout starts again with every byte, so a dripping reply needs a deadline of its own.
        deadline, content = time.monotonic() + self._timeout, bytearray()
        try:
            while chunk := response.read1(1 << 16):
                content += chunk
                if time.monotonic() > deadline:
                    raise Late
                if len(content) > LARGEST_REPLY:
                    raise EndpointError(f"{self.origin} sent a reply of over {LARGEST_REPLY >> 20} MB.")
        except BaseException:
            response.close()
            raise
        finally:
            response.release_conn()
        return response, content.decode(errors="replace")

    def _silence(self, error: Exception) -> str:
        if isinstance(error, NewConnectionError):
            return "cannot be reached: check the address, and that the server is running"
        if isinstance(error, SSLError):
            return f"failed the TLS handshake ({error}); SSL_CERT_FILE names a private authority"
        if isinstance(error, Late):
            return (
                f"did not answer within {self._timeout:g} s: raise --endpoint-timeout or lower --concurrency"
            )
        return "broke off the connection"

    def _redacted(self, text: str) -> str:
        return text.replace(self._secret, "[API key]") if self._secret else text


def _retrying() -> tenacity.Retrying:
    """For one request. urllib3's own Retry cannot look at a reply's text, nor repeat one that breaks off."""
    seen: Counter[int] = Counter()

    def stop(state: Any) -> bool:
        attempts: int = state.outcome.exception().attempts
        seen[attempts] += 1
        return seen[attempts] >= attempts

    def wait(state: Any) -> float:
        return float(max(BACKOFF(state), state.outcome.exception().wait))

    retry = tenacity.retry_if_exception_type(_Transient)
    return tenacity.Retrying(retry=retry, stop=stop, wait=wait, sleep=time.sleep, reraise=True)


def is_overflow(refusal: Refusal) -> bool:
    """Whether the context was too long, in any server's wording (the last two are SGLang's and TGI's)."""
    wording = "context[ _](length|size|window)|maximum model length|maximum allowed length|`inputs`"
    return refusal.status == 413 or bool(re.search(wording, refusal.message.lower()))


def _pairs(text: str) -> set[tuple[str, str]]:
    """Neighbouring words, whether or not the line breaks between them are escaped."""
    return set(pairwise(re.findall(r"\w+", re.sub(r"\\+[nrt]", " ", text))))


def _retry_after(response: urllib3.BaseHTTPResponse) -> float:
    try:
        return urllib3.Retry().get_retry_after(response) or 0.0
    except InvalidHeader:
        return 0.0


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
