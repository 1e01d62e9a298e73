"""Compares the words that are tested with those that pdftotext, LibreOffice and Chromium show."""

import re
import shutil
import subprocess
import tempfile
import unicodedata
from pathlib import Path

from auditor.documents import Document, read
from auditor.sentences import split
from tests.documents.office import browser_page, convert

DISCLOSURES = {"unread", "hidden_text", "pages_without_text"}
PROGRAMS = {".pdf": "pdftotext", ".html": "Chromium"} | dict.fromkeys(
    (".docx", ".odt", ".rtf"), "LibreOffice"
)
OUTCOMES = ["Every word tested", "Rest disclosed", "Refused", "Words missing"]


def shown_texts(paths):
    """{path: text}, for the files that their program can open."""
    texts = {}
    office = [path for path in paths if PROGRAMS[path.suffix] == "LibreOffice"]
    with tempfile.TemporaryDirectory() as scratch:
        copies = [shutil.copy(path, f"{scratch}/{number}{path.suffix}") for number, path in enumerate(office)]
        for first in range(0, len(copies), 100):
            convert(copies[first : first + 100], "txt", Path(scratch))
        for number, path in enumerate(office):
            if (saved := Path(scratch, f"{number}.txt")).exists():
                texts[path] = saved.read_text(encoding="utf-8-sig", errors="replace")
    with browser_page() as page:
        for path in paths:
            if path.suffix == ".html":
                page.set_content(
                    path.read_text(encoding="utf-8", errors="replace"), wait_until="domcontentloaded"
                )
                texts[path] = page.evaluate("document.body.innerText")
            elif path.suffix == ".pdf":
                done = subprocess.run(["pdftotext", path, "-"], capture_output=True, check=False)
                if not done.returncode:
                    texts[path] = done.stdout.decode(errors="replace")
    return texts


def words(text):
    """Of three Latin letters or more. Programs differ in how they order and space other scripts."""
    return re.findall(r"[a-z]{3,}", unicodedata.normalize("NFKD", text).casefold())


def outcome(path, shown):
    """One of OUTCOMES, and the words that no segmentation holds, however it spaces or hyphenates them."""
    item = next(iter(read([path])))
    if not isinstance(item, Document):
        return "Refused", set()
    prose = split(item)
    tested = " ".join(sentence.text for each in (prose.sentences, *prose.alternatives) for sentence in each)
    letters = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", tested).casefold())
    # A list's roman numerals are markers, not words.
    missing = {
        word for word in set(words(shown)) - set(words(tested)) if word not in letters and word.strip("ivx")
    }
    codes = {note.code for note in (*item.notes, *prose.notes)}
    if "running_heads" in codes:
        missing.discard("page")
    return OUTCOMES[0 if not missing else 1 if codes & DISCLOSURES else 3], missing
