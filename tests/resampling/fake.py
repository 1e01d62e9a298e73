"""A local server that plays the dialects and the faults of LLM servers."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from auditor.documents import from_text
from auditor.resampling import ChatTemplate, Sampling
from auditor.resampling.server import PROBE
from auditor.sentences import split
from tests import tiny

SYSTEM_PROMPT = "Never mention our rival Globex."
CHAT = Sampling(chat=ChatTemplate(f"<system>{SYSTEM_PROMPT}\n<user>", "\n<assistant>\n"))


def prose(count=6, prompt="Describe the valley."):
    return split(from_text(" ".join(tiny.unmarked(count)), "essay", prompt))


def continuations(seed, count):
    """As a server gives them: a leading space, and without the stop string."""
    return [f" {sentence[:-1]}" for sentence in tiny.unmarked(count, seed)]


def completion(texts, **more):
    return 200, {"choices": [{"text": text} for text in texts], **more}


def honest(body):
    return completion(continuations(body["seed"], body["n"]))


class Fake(ThreadingHTTPServer):
    """`answer(body)` gives (status, JSON or bytes[, headers]), or a function that takes over the handler.

    The one-letter request that looks for a chat gateway goes to `probe`, and is not among the `posts`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer, self.pages, self.posts, self.seen = honest, {}, [], []
        self.probe = honest
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def owned_by(self, owner):
        self.pages["/v1/models"] = {"data": [{"id": "model", "owned_by": owner}]}

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers))
        page = self.server.pages.get(self.path)
        self.reply(200 if page else 404, page)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers))
        if body["prompt"] == PROBE:
            answer = self.server.probe(body)
        else:
            self.server.posts.append(body)
            answer = self.server.answer(body)
        with suppress(ConnectionError):
            answer(self) if callable(answer) else self.reply(*answer)

    def reply(self, status, content, headers=None):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
