"""Joins the stages: documents -> sentences -> each key's test -> one finding."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from typing import Any

from auditor import encoder, schemes, stopping
from auditor.audit.examination import Examination
from auditor.audit.panel import Panel
from auditor.audit.pipeline import in_batches
from auditor.documents import Document, Ignored, Item, ReadOptions, Unreadable, from_text, group_of, read
from auditor.errors import AuditorError, DocumentError, UsageError, describe_unforeseen
from auditor.finding import Finding, Mode, Verdict
from auditor.keys import Key
from auditor.resampling import Sampler
from auditor.sentences import IgnoredText, Prose, split

DEFAULT_ALPHA = 1e-4
BATCH_CHARACTERS = 120_000

Paths = Iterable[str | os.PathLike[str]]
Encoders = Callable[[encoder.EncoderId], encoder.Encoder]


class Auditor:
    """Tests documents against keys. One instance may serve several threads.

    `exact` uses fp32 throughout, with no int8 screen. `ignore_text` is wording to leave out, such as the
    assignment's. A `sampler` turns on online detection. `decoys` random keys are tried beside the real
    ones, for reports. `encoders` replaces the loading of encoders.
    """

    def __init__(
        self,
        keys: Iterable[Key],
        *,
        alpha: float = DEFAULT_ALPHA,
        exact: bool = False,
        device: str = "cpu",
        workers: int | None = None,
        ignore_text: str = "",
        sampler: Sampler | None = None,
        reading: ReadOptions | None = None,
        decoys: int = 0,
        encoders: Encoders | None = None,
    ) -> None:
        self.keys = tuple({key.fingerprint: key for key in keys}.values())
        if not self.keys:
            raise UsageError("Give at least one key.")
        if not 0 < alpha < 1:
            raise UsageError("Alpha must lie between 0 and 1.")
        self.alpha, self.decoys, self.ignore_text, self.sampler = alpha, decoys, ignore_text, sampler
        self.exact = exact or sampler is not None  # beside an LLM's time, the screen would save nothing
        self.mode: Mode = "offline" if sampler is None else "online"
        self.reading, self.device = reading or ReadOptions(), device
        self._ignored = IgnoredText(ignore_text) if ignore_text else None
        self._panel = Panel(self.keys, alpha, decoys)
        self.key_notes = self._panel.notes  # what must be said of any of the keys, such as that it is public
        self._load = encoders or partial(encoder.load, device=device, workers=workers)
        self._encoders: dict[encoder.EncoderId, encoder.Encoder] = {}
        self._loading = threading.Lock()

    @property
    def settings(self) -> dict[str, Any]:
        """What a result depends on, besides the keys and the documents, as JSON values."""
        return {
            "alpha": self.alpha,
            "exact": self.exact,
            "mode": self.mode,
            "device": self.device,
            "decoys": self.decoys,
            "ignore_text": self.ignore_text,
            "reading": asdict(self.reading),
        }

    def replace(self, **changes: Any) -> "Auditor":
        """An auditor with some other settings, which shares this one's loaded encoders."""
        names = ("alpha", "exact", "device", "ignore_text", "sampler", "reading", "decoys")
        settings = {name: getattr(self, name) for name in names} | changes
        return Auditor(self.keys, encoders=self._encoder, **settings)

    def scan_text(self, text: str, *, id: str = "text", prompt: str | None = None) -> Finding:
        return self._alone(from_text(text, id, prompt, self.reading))

    def scan_group(self, texts: Iterable[str] | Mapping[str, str], *, id: str = "group") -> Finding:
        """One finding for several texts together. A member's id is its key, or else its number from 1."""
        named = texts.items() if isinstance(texts, Mapping) else enumerate(texts, 1)
        members = (from_text(text, str(name), None, self.reading) for name, text in named)
        return self._alone(group_of(id, members, self.reading))

    def scan(self, paths: Paths | str | os.PathLike[str], **reading: Any) -> Iterator[Finding]:
        """A finding for each document in these files, folders and archives: lazily, in input order.

        `reading` may give `group_by`, `text_field`, `id_field` and `keep_fields`, as the command does.
        """
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        results = self.examine(read(listed, replace(self.reading, **reading)))
        return (result.finding for result in results if isinstance(result, Examination))

    def examine(self, items: Iterable[Item]) -> Iterator[Examination | Ignored]:
        """As `scan`, for documents that are already read, and with all that a report needs."""
        # Each stream has its own memory, or its speed would tell one caller what another had sent.
        encoders = cache(lambda identity: encoder.CachedEncoder(self._encoder(identity)))
        work = partial(self._examine, encoders=encoders)
        return in_batches(items, work, BATCH_CHARACTERS if self.sampler is None else 1)

    def examine_batch(
        self, items: Sequence[Item], stop: threading.Event | None = None
    ) -> list[Examination | Ignored]:
        """Examine these together, on the caller's thread. Soon after `stop` is set, raises Abandoned."""
        return self._examine(items, stop, self._encoder)

    def prepare(self, item: Item) -> Prose | Examination | Ignored:
        """The sentences to test, or else the result, where none can be."""
        stopping.check()
        if isinstance(item, Ignored):
            return item
        if isinstance(item, Unreadable):
            return self._failure(item, item.reason)
        try:
            prose = split(item, self._ignored, self.reading.limits)
        except DocumentError as error:
            return self._failure(item, str(error))
        if reason := self._panel.too_short(prose):
            finding = self._finding(item, Verdict.INSUFFICIENT_TEXT, reason)
            notes = (*finding.notes, *item.notes, *prose.notes)
            return Examination(
                replace(finding, sentences=len(prose.sentences), notes=notes), item.source, prose
            )
        return prose

    def _alone(self, item: Item) -> Finding:
        (examination,) = self.examine_batch([item])
        assert isinstance(examination, Examination)
        return examination.finding

    def _examine(
        self, items: Sequence[Item], stop: threading.Event | None, encoders: Encoders
    ) -> list[Examination | Ignored]:
        with stopping.on(stop):
            prepared = [self.prepare(item) for item in items]
            judged = iter(self._judge([each for each in prepared if isinstance(each, Prose)], encoders))
        return [next(judged) if isinstance(each, Prose) else each for each in prepared]

    def _judge(self, proses: list[Prose], encoders: Encoders) -> list[Examination]:
        screen = schemes.Batch(encoders, "exact" if self.exact else "screen", self.sampler)
        try:
            return self._panel.judge(proses, screen) if proses else []
        except Exception as error:
            if isinstance(error, AuditorError | OSError) and not isinstance(error, DocumentError):
                raise
            if len(proses) > 1:
                return [self._judge([prose], encoders)[0] for prose in proses]
            reason = str(error)
            if not isinstance(error, DocumentError):
                logging.getLogger("auditor").error("A test failed: %s", describe_unforeseen(error))
                reason = f"The test failed ({type(error).__name__})."
            return [self._failure(proses[0].document, reason)]

    def _failure(self, item: Document | Unreadable, reason: str) -> Examination:
        return Examination(self._finding(item, Verdict.ERROR, reason), item.source)

    def _finding(self, item: Document | Unreadable, verdict: Verdict, reason: str) -> Finding:
        return Finding(
            id=item.id,
            verdict=verdict,
            reason=reason,
            alpha=self.alpha,
            mode=self.mode,
            notes=self.key_notes if len(self.keys) == 1 else (),
            members=item.source.members if item.source else None,
            fields=item.source.fields if item.source else {},
        )

    def _encoder(self, identity: encoder.EncoderId) -> encoder.Encoder:
        with self._loading:
            if identity not in self._encoders:
                self._encoders[identity] = self._load(identity)
            return self._encoders[identity]
