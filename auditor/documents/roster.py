"""Nobody who handed something in is missing from the findings."""

from collections.abc import Iterable, Iterator

from auditor.documents.document import Ignored, Item, Unreadable


def with_every_submitter(items: Iterable[Item]) -> Iterator[Item]:
    """Where all of a submitter's files in one export are ignored, the first gets an error instead."""
    listed: set[str] = set()
    waiting: dict[str, list[Ignored]] = {}
    for item in items:
        submitter = item.source.submitter if item.source else None
        if submitter is None or submitter in listed:
            yield item
        elif isinstance(item, Ignored):
            waiting.setdefault(submitter, []).append(item)
        else:
            listed.add(submitter)
            yield from waiting.pop(submitter, ())
            yield item
    for first, *others in waiting.values():
        reason = f"The submission holds no document. Ask for the work again. All that came: {first.reason}"
        yield Unreadable(first.id, reason, first.source)
        yield from others
