"""The routes for reviewers: files in, evidence out, by the same reader and report as the command's."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from fastapi import HTTPException, Request, Response

from auditor.audit import Auditor
from auditor.audit.batcher import Result, characters
from auditor.documents import Ignored, InputFile, Item, read_uploads
from auditor.evidence import DECOYS, Report
from auditor.service.answers import Answer, Page, Pages, Settings
from auditor.service.choices import Choices, Chosen
from auditor.service.events import Emit, Events, Progress, reporting
from auditor.service.folders import EvidenceFolder
from auditor.service.forms import Files, read_form
from auditor.service.service import Credentials, Service

UPLOADS = 8  # at once


@dataclass(frozen=True)
class _Order:
    files: Files
    auditor: Auditor
    case: str | None = None
    analyst: str | None = None


class Uploads:
    def __init__(self, service: Service) -> None:
        self._service, capacity = service, service.capacity
        self._one_file = service.gate(capacity.requests, capacity.body_bytes)
        self._forms = service.gate(UPLOADS, capacity.upload_bytes)
        self._parser = ThreadPoolExecutor(1)
        self._unpacked = asyncio.Semaphore(UPLOADS)  # these two bound the memory that uploads take

    async def settings(self, credentials: Credentials) -> Settings:
        """How this server reads an upload, and how large one may be. Reviewers only."""
        self._service.require_reviewer(credentials)
        reading, most = self._service.auditor.reading, self._service.capacity.upload_bytes
        return Settings(reading.text_field, reading.group_by, reading.keep_fields, most)

    async def report(
        self, request: Request, credentials: Credentials, choices: Chosen, name: str = "upload"
    ) -> Response:
        """Test a file in any format that can be scanned, and get each document's page. Reviewers only."""
        self._service.require_reviewer(credentials)
        async with self._one_file.admitted(request) as admitted:
            files = [(name, await admitted.body())]
            folder = await self._folder(_Order(files, self._auditor(choices)), Progress())
            pages = [
                Page(
                    row.id,
                    row.verdict,
                    row.standing == "within_chance",
                    row.submitter or None,
                    folder.page(row),
                )
                for row in folder.rows
            ]
            return Answer(Pages(pages))

    async def evidence(self, request: Request, credentials: Credentials, choices: Chosen) -> Response:
        """Test files, and get the folder that `auditor scan --report` writes, as a ZIP. Reviewers only.

        Files whose names begin with the same folder, as in `essays/a.docx`, are read as that folder.
        """
        self._service.require_reviewer(credentials)
        if Events.media_type in request.headers.get("accept", ""):
            return Events(partial(self._for_the_page, request, choices))
        async with self._forms.admitted(request) as admitted:
            folder = await self._folder(await self._order(admitted, choices), Progress())
            return Response(await asyncio.to_thread(folder.zipped), media_type="application/zip")

    async def _for_the_page(self, request: Request, choices: Choices, emit: Emit) -> None:
        async with self._forms.admitted(request) as admitted:
            order = await self._order(admitted, choices)
            async with reporting(emit) as progress:
                events = (await self._folder(order, progress)).events()
            while event := await asyncio.to_thread(next, events, None):
                await emit(event)

    async def _order(self, request: Request, choices: Choices) -> _Order:
        form = await read_form(request)
        if not form.files["files"]:
            raise HTTPException(400, "Send one or more files in the field `files` of a multipart form.")
        wording = "\n\n".join(filter(None, (self._service.auditor.ignore_text, form.texts["ignore_text"])))
        auditor = await asyncio.to_thread(self._auditor, choices, decoys=DECOYS, ignore_text=wording)
        return _Order(form.files["files"], auditor, form.texts["case"] or None, form.texts["analyst"] or None)

    def _auditor(self, choices: Choices, **changes: object) -> Auditor:
        auditor = self._service.auditor
        return auditor.replace(reading=choices.over(auditor.reading), **changes)

    async def _folder(self, order: _Order, progress: Progress) -> EvidenceFolder:
        inputs: list[InputFile] = []
        async with self._unpacked:
            items = await self._read(
                read_uploads(order.files, order.auditor.reading, inputs.append), progress
            )
            progress.begin("testing", progress.done)
            results = await self._service.examine(order.auditor, items, progress.advance)
            progress.begin("writing")
            return await asyncio.to_thread(self._written, order, inputs, results)

    async def _read(self, source: Iterator[Item], progress: Progress) -> list[Item]:
        """An item at a time, so that uploads take turns, and an abandoned one stops."""
        capacity, length = self._service.capacity, 0
        items: list[Item] = []
        while item := await asyncio.wrap_future(self._parser.submit(next, source, None)):
            items.append(item)
            if not isinstance(item, Ignored):
                progress.advance()
            capacity.check_documents(progress.done)
            if (length := length + len(item.id) + characters(item)) > capacity.body_bytes:
                raise HTTPException(
                    413, "This unpacks to more text than one request may hold. Send it in parts."
                )
        return items

    def _written(self, order: _Order, inputs: list[InputFile], results: list[Result]) -> EvidenceFolder:
        signer = self._service.signer
        with Report(
            order.auditor, signer=signer, case=order.case, analyst=order.analyst, in_memory=True
        ) as report:
            for file in inputs:
                report.add_input(file)
            for result in results:
                report.add(result)
            return EvidenceFolder(dict(report.files()), report.rows, order.case)
