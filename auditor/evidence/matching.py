"""Which of today's inputs is which of those that were tested. Both the content and the name must agree.

Folders may have been moved or renamed, so paths are compared from their ends. A pair holds only if neither
path fits another one better: that is what tells a moved folder from two that were swapped.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Steps = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Exhibit:
    label: str
    steps: Steps  # of its path, outermost first; none for standard input
    sha256: str


@dataclass(frozen=True)
class Match:
    tested: Exhibit
    present: Exhibit | None  # None if no input has both its content and its name
    elsewhere: Exhibit | None = None  # then: an input that has its content

    @property
    def renamed(self) -> bool:
        return self.present is not None and self.present.steps[-1:] != self.tested.steps[-1:]


def match(tested: Sequence[Exhibit], present: Sequence[Exhibit]) -> list[Match]:
    """A lone exhibit may also have another name, as there is none to confuse it with."""
    paths = _endings(each.steps for each in present)
    folders = _endings(each.steps[:-1] for each in tested)
    by_content: defaultdict[str, list[Exhibit]] = defaultdict(list)
    by_ending: defaultdict[tuple[str, Steps], list[Exhibit]] = defaultdict(list)
    for each in present:
        by_content[each.sha256].append(each)
        for ending in _endings([each.steps]):
            by_ending[each.sha256, ending].append(each)
    taken: set[Exhibit] = set()
    pairs: dict[Exhibit, Exhibit] = {}
    for old in tested:
        ending = _longest(old.steps, paths)
        if not ending and old.steps and len(tested) > 1:
            continue
        for new in by_ending[old.sha256, ending]:
            folder = _longest(new.steps[:-1], folders)
            if new not in taken and (not old.steps or folder in _endings([old.steps[:-1]])):
                taken.add(pairs.setdefault(old, new))
                break
    return [
        Match(old, pairs[old])
        if old in pairs
        else Match(old, None, next((new for new in by_content[old.sha256] if new not in taken), None))
        for old in tested
    ]


def _endings(paths: Iterable[Steps]) -> set[Steps]:
    return {steps[start:] for steps in paths for start in range(len(steps) + 1)}


def _longest(steps: Steps, endings: set[Steps]) -> Steps:
    """Its longest ending that is among `endings`."""
    return next((steps[start:] for start in range(len(steps)) if steps[start:] in endings), ())
