"""The routes for programs: records in, findings out."""

import asyncio
import json
from dataclasses import replace
from typing import Any

from fastapi import HTTPException, Request, Response

from auditor.audit import Examination
from auditor.documents import Item, ReadOptions, Unreadable, from_record, grouped
from auditor.evidence import receipt
from auditor.service.access import Caller
from auditor.service.answers import Answer, VerdictOnly
from auditor.service.choices import Chosen
from auditor.service.service import Credentials, Service


class Scans:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._gate = service.gate(service.capacity.requests, service.capacity.body_bytes)

    async def scan(self, request: Request, credentials: Credentials, choices: Chosen) -> Response:
        """Test one text. It is tested alone, whatever `group_by` says."""
        caller = self._service.caller(credentials)
        reading = replace(choices.over(self._service.auditor.reading), group_by=None)
        async with self._gate.admitted(request) as admitted:
            record = _json_object(await admitted.body())
            item = await asyncio.to_thread(from_record, record, "text", reading)
            (finding,) = await self._findings(caller, [item], 1)
            return Answer(finding)

    async def scan_batch(self, request: Request, credentials: Credentials, choices: Chosen) -> Response:
        """Test several texts. Findings come in the same order, and a bad record gets the verdict `error`.

        With `group_by` there is one finding for each group, after those of the bad records.
        """
        caller = self._service.caller(credentials)
        async with self._gate.admitted(request) as admitted:
            body = _json_object(await admitted.body())
            if not isinstance(records := body.get("documents"), list):
                raise HTTPException(400, "The body needs a list named `documents`.")
            reading = choices.with_body(body).over(self._service.auditor.reading)
            self._service.capacity.check_documents(len(records))
            items = await asyncio.to_thread(_items, records, reading)
            return Answer({"findings": await self._findings(caller, items, len(records))})

    async def _findings(self, caller: Caller, items: list[Item], records: int) -> list[dict[str, Any]]:
        self._service.check_backlog(items)
        caller.spend(records)
        results = await self._service.examine(self._service.auditor, items)
        return [self._told(caller, each) for each in results if isinstance(each, Examination)]

    def _told(self, caller: Caller, examination: Examination) -> dict[str, Any]:
        auditor, signer, finding = self._service.auditor, self._service.signer, examination.finding
        told = vars(finding) if caller.reviewer else VerdictOnly.of(finding, len(auditor.keys)).to_dict()
        return told | {"receipt": receipt(examination, auditor, signer)} if signer else told


def _items(records: list[object], reading: ReadOptions) -> list[Item]:
    items = (
        from_record(record, str(number), reading)
        if isinstance(record, dict)
        else Unreadable(str(number), "The record is not a JSON object.")
        for number, record in enumerate(records, 1)
    )
    return list(grouped(items, reading))


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise HTTPException(400, "The body must be a JSON object, in UTF-8.")
    if "alpha" in value:
        raise HTTPException(400, "Alpha is the server's, and a request cannot set it.")
    return value
