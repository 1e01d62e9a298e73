"""Checks that the inputs at hand are those that were tested, each under its own name."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Protocol

from auditor.documents import Document, Ignored, InputFile, Item, ReadOptions, Source
from auditor.evidence.manifest import hash_text
from auditor.evidence.matching import Exhibit, Match, match
from auditor.evidence.recompute import Pair
from auditor.evidence.recorded import Recorded, RecordedDocument, file_exhibit
from auditor.evidence.verification import Verification
from auditor.finding import Verdict, counted
from auditor.pages.annotation import members
from auditor.pages.names import own_name, steps


class Inputs(Protocol):
    """`read` or `read_uploads`, with its first argument given."""

    def __call__(self, options: ReadOptions, *, on_file: Callable[[InputFile], None]) -> Iterator[Item]: ...


class InputCheck:
    """Take all of `pairs()`, then call `conclude`.

    A batch's manifest lists its files, and a file that is unchanged holds the same documents, whatever a
    release reads in it. One document's manifest knows only that document, which may lie in an archive.
    """

    def __init__(self, recorded: Recorded, inputs: Inputs) -> None:
        self._recorded, self._inputs = recorded, inputs
        self._files: list[Exhibit] = []
        self._candidates: dict[Exhibit, set[str]] = {}  # for one document's folder, each with its files
        self._wanted: defaultdict[str, deque[RecordedDocument]] = defaultdict(deque)
        for document in recorded.documents:
            if document.sha256 and document.verdict is not Verdict.ERROR:
                self._wanted[document.sha256].append(document)

    def pairs(self) -> Iterator[Pair]:
        """Each recorded result with a document of the same content."""
        for item in self._inputs(self._recorded.reading, on_file=self._add_file):
            if isinstance(item, Ignored):
                continue
            digest = (
                item.source.sha256 if item.source else hash_text(item) if isinstance(item, Document) else ""
            )
            if not self._recorded.batch:
                self._add_candidate(item, digest)
            if isinstance(item, Document) and (waiting := self._wanted.get(digest)):
                yield waiting.popleft(), item

    def conclude(self, outcome: Verification, recomputed: bool) -> None:
        recorded = self._recorded
        matches = match(recorded.files, self._files) if recorded.batch else self._document_matches()
        held = defaultdict(list)
        for document in recorded.documents:
            for path in document.inputs if recorded.batch else [document.id]:
                held[steps(path)].append(document)
        used = set()
        for each in matches:
            if each.present:
                used |= self._candidates.get(each.present, {each.present.label})
                outcome.passed.append(_matched(each.tested, each.present, held[steps(each.tested.label)]))
            else:
                where = f", whose content is now in {each.elsewhere.label}" if each.elsewhere else ""
                outcome.problems.append(f"Input missing or changed: {each.tested.label}{where}")
            if each.present and each.renamed and each.tested.steps:
                outcome.warnings.append(
                    f"{each.present.label} was tested under another name: {each.tested.label}"
                )
        if outcome.ok:
            outcome.problems.extend(dict.fromkeys(self._absent(recomputed)))
        scope = "in this evidence" if recorded.batch else "for this folder"
        outcome.passed.extend(f"Not tested {scope}: {f.label}" for f in self._files if f.label not in used)

    def _absent(self, recomputed: bool) -> Iterator[str]:
        """The recorded results for which no document came, though the files are right."""
        recorded = self._recorded
        piped = any(not file.steps for file in recorded.files)  # earlier releases did not list standard input
        for document in (each for waiting in self._wanted.values() for each in waiting):
            if recorded.batch and (not recorded.files or (not piped and document.id.split(":")[0] == "-")):
                yield f"Input missing or changed: {document.id}"
            elif recomputed:
                yield f"Differs: {document.id}: it cannot be read now. Compare library versions and extras."

    def _add_file(self, file: InputFile) -> None:
        if file.sha256:
            self._files.append(file_exhibit(file.path, file.sha256))

    def _add_candidate(self, item: Item, digest: str) -> None:
        """Only what has the content or the name is kept, so that a large input takes no memory."""
        name = own_name(item.id, item.source)
        if any(
            each.sha256 == digest or steps(each.id)[-1:] == steps(name)[-1:]
            for each in self._recorded.documents
        ):
            sources: list[Source | None] = [item.source]
            sources += [each.document.source for each in members(item)] if isinstance(item, Document) else []
            exhibit = Exhibit(item.id, _named(name, item.source.submitter if item.source else None), digest)
            self._candidates[exhibit] = {file_exhibit(s.file, "").label for s in sources if s and s.file}

    def _document_matches(self) -> list[Match]:
        tested = [
            Exhibit(each.id, _named(each.id, each.submitter), each.sha256)
            for each in self._recorded.documents
            if each.sha256
        ]
        # What an earlier release read as one document may be several today, so whole files count too.
        files = [] if self._recorded.same_method else self._files
        return match(tested, [*self._candidates, *(Exhibit(f.label, f.steps[-1:], f.sha256) for f in files)])


def _named(name: str, submitter: str | None) -> tuple[str, ...]:
    """Students' files often share a name, so the submitter stands for the folder."""
    return ((submitter,) if submitter else ()) + steps(name)[-1:]


def _matched(tested: Exhibit, present: Exhibit, documents: list[RecordedDocument]) -> str:
    line = f"Matched: {present.label}" + (
        f", tested as {tested.label}" if tested.label != present.label else ""
    )
    if len(documents) == 1:
        return f"{line} ({documents[0].verdict})"
    verdicts = Counter(each.verdict for each in documents)
    counts = ", ".join(f"{verdicts[each]:,} {each}" for each in Verdict if verdicts[each])
    return f"{line} ({counted(len(documents), 'result')}: {counts})" if documents else line
