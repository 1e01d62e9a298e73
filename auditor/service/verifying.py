"""The route that verifies an evidence folder or a receipt. It uses no secret, so anyone may call it."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from posixpath import basename
from unicodedata import normalize

from fastapi import HTTPException, Request, Response

from auditor.documents import InputFile, Item, Limits, ReadOptions, Source, Unreadable, read_uploads, unzipped
from auditor.errors import AuditorError
from auditor.evidence import Verification, load_public_key, verify, verify_receipt
from auditor.evidence.inputs import Inputs
from auditor.evidence.manifest import MANIFEST
from auditor.outputs import terminal_text
from auditor.service.answers import Answer, Verified
from auditor.service.forms import Files, Form, read_form
from auditor.service.service import Credentials, Service

CHECKS = 8  # at once with a token, and as many without
_UNOPENED = (
    "Without a token, originals are compared as whole files and are not opened. Work that lies inside a ZIP"
    " or a table, or was tested in a group, needs a token."
)


class Verifying:
    def __init__(self, service: Service) -> None:
        self._service, capacity = service, service.capacity
        self._with_token = service.gate(CHECKS, capacity.upload_bytes)
        self._without = service.gate(CHECKS, capacity.body_bytes)
        self._thread = ThreadPoolExecutor(1)

    async def verify(self, request: Request, credentials: Credentials) -> Response:
        """Check an evidence folder (its files, or a ZIP of it) or a receipt, as `auditor verify` does.

        It needs no token. With one it takes larger folders, and also finds originals inside archives.
        """
        if credentials:
            self._service.caller(credentials)
        gate = self._with_token if credentials else self._without
        async with gate.admitted(request) as admitted:
            form = await read_form(admitted)
            try:
                checking = self._thread.submit(self._verified, form, bool(credentials), gate.largest)
                return Answer(await asyncio.wrap_future(checking))
            except AuditorError as error:
                raise HTTPException(400, terminal_text(str(error))) from None

    def _verified(self, form: Form, known: bool, largest: int) -> Verified:
        check, originals = _checker(form.files["evidence"], largest), form.files["originals"]
        own = self._service.signer and self._service.signer.public_key
        key = next((load_public_key(content, name) for name, content in form.files["public_key"]), None)
        outcome = check(public_key=key)
        if intact := outcome.ok:
            inputs = (self._reader if known else _hasher)(originals) if originals else None
            outcome = check(public_key=key or (own if outcome.signer == own else None), inputs=inputs)
        if not outcome.ok:
            lines = [*outcome.problems, *([_UNOPENED] if intact and not known else [])]
        else:
            whose = (
                "The public key is this server's own." if outcome.trusted else "This server did not sign it."
            )
            lines = [*outcome.passed, *([whose] if own and not key else [])]
            lines += (f"Warning: {line}" for line in outcome.warnings)
        return Verified(outcome.ok, intact, outcome.authenticated, list(map(terminal_text, lines)))

    def _reader(self, originals: Files) -> Inputs:
        def read(options: ReadOptions, *, on_file: Callable[[InputFile], None]) -> Iterator[Item]:
            # The options come from the manifest, whose author does not get to set this server's limits.
            return read_uploads(
                originals, replace(options, limits=self._service.auditor.reading.limits), on_file
            )

        return read


def _hasher(originals: Files) -> Inputs:
    """No parser ever sees a file that came without a token."""

    def read(options: ReadOptions, *, on_file: Callable[[InputFile], None]) -> Iterator[Item]:
        for name, content in originals:
            digest = hashlib.sha256(content).hexdigest()
            yield Unreadable(name, _UNOPENED, Source(digest, "", file=name))
            on_file(InputFile(name, name, digest))

    return read


def _checker(sent: Files, largest: int) -> Callable[..., Verification]:
    if not sent:
        raise AuditorError("There is nothing to check. Send the evidence folder, its ZIP, or a receipt.")
    files = dict(sent)
    if len(sent) == 1 and basename(sent[0][0]) != MANIFEST:
        content = sent[0][1]
        if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            return partial(verify_receipt, content)
        if not content.startswith(b"PK"):
            raise AuditorError("One file of the evidence is not enough. Send the whole folder, or its ZIP.")
        files = unzipped(content, Limits(archive_mb=2 * largest // 10**6))
    return partial(verify, _from_root(files))


def _from_root(sent: dict[str, bytes]) -> dict[str, bytes]:
    """By their paths from the outermost manifest's folder."""
    # macOS decomposes names, and adds a folder of its own to a ZIP.
    files = {normalize("NFC", path): each for path, each in sent.items() if "__MACOSX/" not in path}
    manifests = (path for path in files if basename(path) == MANIFEST)
    root = min(manifests, key=len, default="").removesuffix(MANIFEST)
    return {path[len(root) :] if path.startswith(root) else f"../{path}": files[path] for path in files}
