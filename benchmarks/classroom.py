"""A ZIP of mixed-format essays, to a full report: where the time goes, and how it grows.

python -m benchmarks.classroom --data FOLDER
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from auditor import Auditor, Key
from auditor.documents import Document, from_text, read
from auditor.evidence import DECOYS, Report, staging
from auditor.private import cache_folder
from auditor.sentences import split
from benchmarks import data, office
from benchmarks.tables import publish, table
from benchmarks.workloads import timed

WORDS = 1000
LONG = 10  # essays in the shorter of the two long documents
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


def zipped(folder, names, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.write(folder / name, name)
    return path


def command_seconds(path, scratch):
    report = Path(tempfile.mkdtemp(dir=scratch), "report")
    command = [sys.executable, "-m", "auditor", "scan", path, "--key", KEY, "--report", report]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True))[0]


def stage_seconds(path, scratch):
    """One stage after another, though a scan overlaps them. Reading includes starting the parser."""
    reading, items = timed(lambda: list(read([path])))
    auditor = Auditor([Key.load(KEY)], decoys=DECOYS)
    testing, examinations = timed(lambda: list(auditor.examine(items)))

    def write_report():
        with staging.saved(Report(auditor), Path(scratch, "stages")) as report:
            for examination in examinations:
                report.add(examination)

    return reading, testing, timed(write_report)[0]


def fidelity(folder, texts):
    """For each kind of file: the time to read one, and how many of the plain text's sentences it gives."""
    totals = {}
    for name, paragraphs in texts.items():
        seconds, (document,) = timed(lambda name=name: list(read([folder / name])))
        assert isinstance(document, Document), document
        wanted, found = (
            Counter(sentence.text for sentence in split(each).sentences)
            for each in (from_text("\n\n".join(paragraphs), name), document)
        )
        counts = Counter(files=1, seconds=seconds, same=(wanted & found).total(), all=wanted.total())
        totals.setdefault(name.partition(".")[2], Counter()).update(counts)
    rows = [
        [kind, t["files"], f"{1000 * t['seconds'] / t['files']:.0f} ms", f"{t['same'] / t['all']:.1%}"]
        for kind, t in sorted(totals.items())
    ]
    return table(["Format", "Essays", "Reading one", "Same sentences as the plain text"], rows)


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--essays", type=int, default=300, help="other sizes are printed, not published")
    parser.add_argument("--prepare", action="store_true", help="only make the files, and check their reading")
    arguments = parser.parse_args()
    count = arguments.essays
    made = essays(arguments.data, count)
    texts = {file_name(number): essay for number, essay in enumerate(made)}
    length = max(1, LONG * count // 300)
    # The shorter document is every tenth part of the longer, so that both have the same kind of text.
    parts = {"short.pdf": made[: 10 * length : 10], "long.pdf": made[: 10 * length]}
    folder = saved(texts | {name: [line for essay in part for line in essay] for name, part in parts.items()})
    if arguments.prepare:
        return print(fidelity(folder, texts))
    with tempfile.TemporaryDirectory() as scratch:
        names = list(texts)
        whole = zipped(folder, names, Path(scratch, "class.zip"))
        tenth = zipped(folder, names[: count // 10], Path(scratch, "tenth.zip"))
        reading, testing, reporting = stage_seconds(whole, scratch)
        few, many, short, long = (
            command_seconds(path, scratch)
            for path in (tenth, whole, folder / "short.pdf", folder / "long.pdf")
        )
    total = reading + testing + reporting
    stages = {"Reading": reading, "Sentences, encoder, test and decoys": testing, "Report": reporting}
    shares = [[stage, f"{seconds:.1f} s", f"{seconds / total:.1%}"] for stage, seconds in stages.items()]
    growth = [
        [f"{count // 10} essays, then {count}", f"{few:.1f} s", f"{many:.1f} s", f"{many / few:.1f}"],
        [f"A PDF of {length * WORDS:,} words, then {10 * length * WORDS:,}",
         f"{short:.1f} s", f"{long:.1f} s", f"{long / short:.1f}"],
    ]  # fmt: skip
    markdown = "\n\n".join(
        [
            f"A Canvas export of {count} essays of {WORDS:,} words (C4 web text, saved by LibreOffice and "
            f"Chromium) takes **{many:.0f} s** to a full report with {DECOYS} decoy keys. Run one after "
            f"another, reading and reporting take **{(reading + reporting) / total:.0%}** of the time:",
            table(["Stage", "Time", "Share"], shares),
            "`auditor scan --report`, the whole process, on ten times the input:",
            table(["Input", "Smaller", "Larger", "Ratio"], growth),
            fidelity(folder, texts),
            "Command: `python -m benchmarks.classroom --data FOLDER`.",
        ]
    )
    return publish("performance.md", "classroom", markdown) if count == 300 else print(markdown)


if __name__ == "__main__":
    main()
