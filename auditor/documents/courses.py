"""What the file names of a course platform's export say: who handed a file in, and what is no submission.

Canvas: lib/content_zipper.rb. Moodle: mod/assign/classes/downloader.php. Blackboard and Brightspace are
closed, and their names are as the open tools that unpack these exports expect them.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from posixpath import basename, dirname
from typing import NamedTuple

from auditor.documents.decoding import well_formed
from auditor.documents.formats import RECORD_FORMATS, extension

_CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[A-Za-z0-9]+)|(?P<name>(?:(?!_\d{4})[^\s./])+?)(?:_(?i:late))?"
    r"_(?!20\d\d_\d\d?_)(?P<number>\d+))"  # not a date
    r"_(?:\d+_.+|text\.html|(?P<link>link\.html))"
)
_MOODLE = re.compile(r"(?P<name>[^/]+?)(?:_(?P<number>\d+))?_assignsubmission_")
_BRIGHTSPACE = re.compile(r"(?!20\d\d-(?:20)?\d\d )(?P<number>\d+)-\d+ - (?P<name>[^/]+?) ?- [^/]{0,20}\d{4}")
_BLACKBOARD = re.compile(r".+_(?P<user>[^_/]+)_[^\W\d_]+_\d{4}(?:-\d\d){5}(?=_|\.txt\Z)")
_RECEIPT_NAME = re.compile(rb"[^:\n]{1,30}: *([^\r\n]+\))")
_RECEIPT_HEADINGS = re.compile(r"^(Submission Field|Comments|Files):[ \t\r]*$", re.MULTILINE)
_RECEIPT_BLANKS = ("There is no student submission text data", "There are no student comments")
_LITTER = re.compile(
    r"(?:^|/)(?:__MACOSX/|\.git(?:/|\Z)|(?:\._[^/]*|~\$[^/]*|\.~lock\.[^/]*|\.[^/]*\.crc|\.DS_Store"
    r"|\.localized|\.gitkeep|\.gitignore|_SUCCESS|Icon\r|(?i:thumbs\.db|desktop\.ini))\Z)"
)
_CLOUD = re.compile(
    r"\b(?:(?:docs|drive)\.google\.com|sharepoint\.com|1drv\.ms|onedrive\.live\.com|dropbox\.com|icloud\.com"
    r"|box\.com|notion\.(?:so|site)|overleaf\.com|canva\.com)/",
    re.IGNORECASE,
)
_SLACK_LISTS = {"channels", "users", "org_users", "dms", "groups", "mpims", "integration_logs", "canvases"}
_SLACK_LISTS |= {"lists", "file_conversations", "huddle_transcripts", "content_flags"}
EMPTY_FOLDER = "An empty folder."
_LONGEST_NAME = 400  # file systems stop at 255, and the patterns above are not linear
_LONGEST_COVER_NOTE = 40  # words


class Role(NamedTuple):
    submitter: str | None = None
    format: str | None = None  # where the name tells more than the content, as for a "receipt"
    ignored: str | None = None  # why it is no document


def roles(names: Sequence[str], opening_of: Callable[[str], bytes], named: bool = False) -> list[Role]:
    """For the files of one folder or archive, by their paths in it. The user may have `named` them."""
    known = set(names)
    work = [name for name in names if not (name.endswith("/") or _LITTER.search(name[-_LONGEST_NAME:]))]
    # A Canvas name is only words and numbers, so it counts where most files beside it are named alike.
    canvas = Counter(dirname(name) for name in work if _canvas(name))
    canvas_folders = {
        folder for folder, n in Counter(map(dirname, work)).items() if named or 2 * canvas[folder] > n
    }
    brightspace_folders = {
        folder for name in work for folder, part in _steps(name) if _BRIGHTSPACE.match(part)
    }
    slack_folders = {
        dirname(name)
        for name in work
        if basename(name) == "channels.json" and name.replace("channels.json", "users.json") in known
    }

    def role(name: str) -> Role:
        if _LITTER.search(name[-_LONGEST_NAME:]):
            # Only a folder tells whose it is: a lock file's own name is a student's with two letters changed.
            return Role(owned(dirname(name)).submitter, ignored="System litter, not a document.")
        if name.endswith("/"):
            return Role(owned(name).submitter, ignored=EMPTY_FOLDER)
        if basename(name).removesuffix(".json") in _SLACK_LISTS and dirname(name) in slack_folders:
            return Role(ignored="One of Slack's own lists, which holds no messages.")
        if basename(name).lower() == "index.html" and dirname(name) in brightspace_folders:
            return Role(ignored="Brightspace's own index of the submissions.")
        return owned(name)

    def owned(name: str) -> Role:
        bundle = "pages" if ".pages/" in name.lower() else None
        for folder, part in _steps(name):
            if found := _MOODLE.match(part) or _BRIGHTSPACE.match(part):
                return Role(_submitter(found), bundle)
            if found := _BLACKBOARD.match(part):
                receipt = f"{folder}/{found[0]}.txt" if folder else f"{found[0]}.txt"
                named = _RECEIPT_NAME.match(opening_of(receipt)) if receipt in known else None
                submitter = named[1].decode(errors="replace") if named else well_formed(found["user"])
                return Role(submitter, "receipt" if name == receipt else bundle)
        if dirname(name) in canvas_folders and (found := _CANVAS.fullmatch(basename(name)[:_LONGEST_NAME])):
            submitter = f"anonymous {found['anonymous']}" if found["anonymous"] else _submitter(found)
            return Role(submitter, "link" if found["link"] else None)
        return Role(format=bundle)

    return [role(name) for name in names]


def typed_into(receipt: str) -> str:
    """What the student typed into Blackboard. All of a receipt that is not laid out as expected."""
    _, *sections = _RECEIPT_HEADINGS.split(receipt)
    if "Submission Field" not in sections:
        return receipt
    if sections[-2] == "Files":
        del sections[-2:]
    typed = [
        (heading, text.strip())
        for heading, text in zip(sections[::2], sections[1::2], strict=True)
        if not (len(text) < 100 and text.strip().startswith(_RECEIPT_BLANKS))
    ]
    return "\n\n".join(
        text
        for heading, text in typed
        if text and (heading != "Comments" or len(text.split()) > _LONGEST_COVER_NOTE or _CLOUD.search(text))
    )


def is_only_a_link(text: str, links: Sequence[str]) -> bool:
    """A cloud document's address with no more than a cover note."""
    brief = len(text.split(maxsplit=_LONGEST_COVER_NOTE)) <= _LONGEST_COVER_NOTE
    return brief and any(map(_CLOUD.search, (text, *links)))


def _canvas(name: str) -> bool:
    return extension(name) not in RECORD_FORMATS and bool(_CANVAS.fullmatch(basename(name)[:_LONGEST_NAME]))


def _steps(name: str) -> list[tuple[str, str]]:
    """The first few parts of a path, each with the folder that holds it."""
    parts = name.split("/", 8)
    return [("/".join(parts[:depth]), part[:_LONGEST_NAME]) for depth, part in enumerate(parts)]


def _submitter(found: re.Match[str]) -> str:
    return well_formed(f"{found['name']} ({found['number']})" if found["number"] else found["name"])
