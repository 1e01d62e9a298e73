"""A ZIP of mixed-format essays, to a full report: how long the command takes.

python -m benchmarks.classroom --data FOLDER    needs LibreOffice and Chromium
"""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from auditor.evidence import DECOYS
from auditor.private import cache_folder
from benchmarks import data
from benchmarks.tables import publish
from benchmarks.workloads import timed
from tests.documents import office
from tests.serving import AUDITOR

ESSAYS, WORDS = 300, 1000
# Each essay's turn. The three PDFs: LibreOffice double-spaced, LibreOffice in two columns, Chromium.
KINDS = (
    "docx",
    "pdf",
    "docx",
    "columns.pdf",
    "odt",
    "docx",
    "chromium.pdf",
    "rtf",
    "html",
    "md",
    "eml",
    "txt",
)
KEY = Path(__file__).parent.parent / "examples" / "demo.key"


def essays(folder, count):
    """Lists of paragraphs, cut from the texts one after another, so that no essay repeats another."""
    paragraphs, words, made = [], 0, []
    for record in data.records(folder, "human"):
        for line in filter(str.strip, record["text"].splitlines()):
            paragraphs.append(" ".join(line.split()))
            words += len(line.split())
            if words >= WORDS * (len(made) + 1):
                made.append(paragraphs)
                paragraphs = []
    if len(made) < count:
        raise SystemExit(f"human.jsonl has words for {len(made)} essays only")
    return made[:count]


def file_name(number):
    """As Canvas names a submission."""
    return f"student{number:03}_{1000 + number}_{5000 + number}_essay.{KINDS[number % len(KINDS)]}"


def saved(texts):
    """A cached folder that holds each text, given as paragraphs, in the format that its name asks for."""
    recipe = repr(texts).encode() + Path(office.__file__).read_bytes()
    folder = cache_folder("benchmarks") / f"classroom-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if folder.exists():
        return folder
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        made = Path(scratch, "made")
        made.mkdir()
        for_office, for_chromium = {}, {}
        for name, paragraphs in texts.items():
            path, text = made / name, "\n\n".join(paragraphs)
            markdown, columns = office.as_markdown(text), name.endswith("columns.pdf")
            if name.endswith("chromium.pdf"):
                for_chromium[path] = office.web_page(markdown)
            elif path.suffix in (".docx", ".odt", ".rtf", ".pdf"):
                body = office.odf_body(office.breakable(markdown) if columns else markdown)
                flat = office.flat_odt(body, columns=1 + columns, double_spaced=not columns)
                source = Path(scratch, name).with_suffix(".fodt")
                source.write_text(flat, encoding="utf-8")
                for_office.setdefault(path.suffix[1:], []).append(source)
            elif path.suffix == ".eml":
                path.write_bytes(office.mail(markdown))
            else:
                forms = {".html": office.web_page(markdown), ".md": markdown, ".txt": text}
                path.write_text(forms[path.suffix], encoding="utf-8")
        for format, sources in for_office.items():
            office.convert(sources, format, made)
        office.print_pages(for_chromium)
        made.rename(folder)
    return folder


def main():
    made = essays(data.parser(__doc__).parse_args().data, ESSAYS)
    folder = saved({file_name(number): essay for number, essay in enumerate(made)})
    with tempfile.TemporaryDirectory() as scratch:
        export = shutil.make_archive(f"{scratch}/class", "zip", folder)
        command = [*AUDITOR, "scan", export, "--key", KEY, "--report", f"{scratch}/report"]
        seconds, _ = timed(lambda: subprocess.run(command, check=True, capture_output=True))
    text = (
        f"A Canvas export of {ESSAYS} unmarked essays of {WORDS:,} words, in mixed formats, "
        f"takes **{seconds:.0f} s** to a full report with {DECOYS} decoy keys "
        "(`python -m benchmarks.classroom --data FOLDER`)."
    )
    publish("performance.md", "classroom", text)


if __name__ == "__main__":
    main()
