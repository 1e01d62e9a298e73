"""Raw continuations from an LLM server, whichever dialect it speaks. docs/online.md lists the differences."""

import re
import secrets
import threading
from dataclasses import dataclass
from typing import Any

from auditor.errors import DocumentError, UsageError
from auditor.resampling.connection import API_KEY_VARIABLE, Connection, EndpointError, Refusal, is_overflow
from auditor.resampling.pools import ChatTemplate, Sampling

# What switches off each server's own truncation and penalties, by the `owned_by` of its /v1/models.
_STANDARD = {"presence_penalty": 0, "frequency_penalty": 0}
_SGLANG = _STANDARD | {"top_k": -1, "min_p": 0, "repetition_penalty": 1}
_VLLM = _SGLANG | {"watermarking": False}  # every release takes a top-k of -1, and only later ones 0
_OLLAMA = _STANDARD | {"top_k": 0, "min_p": 0, "repeat_penalty": 1}
_LLAMA = _OLLAMA | {"samplers": ["temperature", "top_p"]}
NEUTRAL: dict[str, dict[str, Any]] = {
    "vllm": _VLLM,
    "llamacpp": _LLAMA,
    "sglang": _SGLANG,
    "ollama": _OLLAMA,
    "unknown": _VLLM | _LLAMA,
    "unknown, top-k -1": _LLAMA | _VLLM,
    "standard": _STANDARD,
}
# What to try when a server that was not recognised rejects the fields. A gateway may hide any of the others.
FALLBACKS = {"unknown": "unknown, top-k -1", "unknown, top-k -1": "standard"}
# One letter is one token, after at most two that mark the start. A chat template adds three or more.
PROBE, MOST_PROBE_TOKENS = "A", 3


class Overflow(Exception):
    """The context does not fit the model's window."""


@dataclass(frozen=True)
class Reply:
    texts: list[str]
    context_tokens: int  # as the server counted them; 0 if it did not say
    neutral: bool  # the server accepted the fields that switch off its own sampling defaults
    chat_id: bool = False  # its id is that of a chat completion


class Server:
    MOST = 128  # OpenAI's limit on `n`

    def __init__(self, connection: Connection, model: str) -> None:
        self._connection, self._model = connection, model
        self._root = re.sub(r"(/v1(/completions|/chat/completions)?|/api(/generate)?)$", "", connection.path)
        self.url = connection.origin + self._root
        self._dialect, self._probed, self._lock = "", False, threading.Lock()
        self._most = self.MOST  # lowered whenever the server refuses an `n`

    def continuations(self, context: str, count: int, sampling: Sampling, stops: tuple[str, ...]) -> Reply:
        """At least one continuation, and at most `count`."""
        with self._lock:
            self._dialect = self._dialect or self._recognise()
            if not self._probed and self._dialect != "ollama":
                self._require_raw_text()
        return self._negotiate(context, count, sampling, stops)

    def _require_raw_text(self) -> None:
        """A gateway may pass a completion on as a chat message, and dress the answer as a completion."""
        reply = self._negotiate(PROBE, 1, Sampling(max_tokens=1), (".",))
        # The id alone does not tell where tokens are counted: llama-server gives raw text such ids too.
        if reply.context_tokens > MOST_PROBE_TOKENS or (reply.chat_id and not reply.context_tokens):
            raise UsageError(
                f"{self.url} turns completions into chat messages, so it cannot continue raw text. "
                "Name the server behind this gateway, or have it pass completions on unchanged."
            )
        self._probed = True

    def _negotiate(self, context: str, count: int, sampling: Sampling, stops: tuple[str, ...]) -> Reply:
        first = dialect = self._dialect
        wanted = n = min(count, self._most)
        secret = sampling.chat.before + sampling.chat.after if isinstance(sampling.chat, ChatTemplate) else ""
        request = {"model": self._model, "prompt": context}
        while True:
            settings = {"temperature": sampling.temperature, "top_p": sampling.top_p, "stop": list(stops)}
            # Servers use seed, seed + 1, ... within a request, and some read it as a signed 32-bit number.
            settings |= {"seed": 1 + secrets.randbelow(2**31 - 1024)} | NEUTRAL[dialect]
            try:
                if dialect == "ollama":
                    return self._generate(request, settings | {"num_predict": sampling.max_tokens}, secret)
                settings |= {"n": n, "max_tokens": sampling.max_tokens}
                reply = self._complete(request | settings, dialect, secret)
            except Refusal as refusal:
                dialect, n = self._concession(refusal, dialect, n, wanted)
                continue
            # Only what has helped is remembered, so that one refused text does not slow the others.
            if n < wanted:
                self._most = n
            if dialect != first:
                self._dialect = dialect
            return reply

    def _recognise(self) -> str:
        if re.search(r"/api(/generate)?$", self._connection.path):
            return "ollama"
        match self._connection.get(f"{self._root}/v1/models"):
            case {"data": [{"owned_by": "vllm" | "llamacpp" | "sglang" as owner}, *_]}:
                return str(owner)
        match self._connection.get(f"{self._root}/api/version"):
            case {"version": str()}:
                return "ollama"
        return "unknown"

    def _complete(self, body: dict[str, Any], dialect: str, secret: str) -> Reply:
        if body["top_p"] == 1 and dialect in (*FALLBACKS, "standard"):
            body["top_p"] = 0.999999  # TGI rejects 1, and leaving it out would invite another's default
        match self._connection.post(f"{self._root}/v1/completions", body, secret):
            case {"system_fingerprint": "fp_ollama"}:
                raise UsageError(f"Ollama's /v1 applies a chat template. Use --endpoint {self.url}/api.")
            case {"choices": [{"message": dict()}, *_]}:
                raise UsageError(f"{self.url} answers as a chat service, which cannot continue raw text.")
            case {"choices": [_, *_] as choices} as reply if all(map(_has_text, choices)):
                usage = reply.get("usage")
                tokens = usage.get("prompt_tokens") if isinstance(usage, dict) else 0
                return Reply(
                    [choice["text"] for choice in choices[: body["n"]]],
                    tokens if isinstance(tokens, int) else 0,
                    neutral=dialect != "standard",
                    chat_id=str(reply.get("id")).startswith("chatcmpl"),
                )
        raise self._rubbish()

    def _generate(self, request: dict[str, str], options: dict[str, Any], secret: str) -> Reply:
        fields = {"raw": True, "stream": False, "truncate": False, "shift": False, "options": options}
        match self._connection.post(f"{self._root}/api/generate", request | fields, secret):
            case {"response": str(text)}:
                return Reply([text], 0, neutral=True)
        raise self._rubbish()

    def _concession(self, refusal: Refusal, dialect: str, n: int, wanted: int) -> tuple[str, int]:
        """The dialect and the `n` to try next. Raises if nothing would help."""
        if refusal.status in (401, 403):
            raise UsageError(f"{self.url} denies access (HTTP {refusal.status}). Check {API_KEY_VARIABLE}.")
        if refusal.status < 400:
            raise UsageError(
                f"{self.url} redirects, and text is sent to no other address. Name the final one."
            )
        if refusal.status in (404, 405) or "chat model" in refusal.message:
            raise UsageError(
                f"{self.url} offers no raw completions by the model {self._model!r} ({refusal}). Check "
                "--endpoint and --endpoint-model. A chat-only service cannot continue raw text."
            )
        divisible = n > 1 and dialect != "ollama"
        # llama-server's 500 means that the continuations outgrew their shared cache. Fewer at once may fit,
        # but past a point a shorter context is the cheaper cure.
        if is_overflow(refusal) and not (refusal.status == 500 and divisible and n > 4):
            raise Overflow
        if refusal.status in (400, 422, 500):
            blames_a_field = any(field in refusal.message for field in NEUTRAL["unknown"])
            if dialect in FALLBACKS and (blames_a_field or not divisible):
                return FALLBACKS[dialect], wanted
            if divisible:
                return dialect, n // 2
        raise DocumentError(f"The endpoint refused to continue this text: {refusal}.")

    def _rubbish(self) -> EndpointError:
        return EndpointError(f"{self.url} answered with something other than completions.")


def _has_text(choice: object) -> bool:
    return isinstance(choice, dict) and isinstance(choice.get("text"), str)
