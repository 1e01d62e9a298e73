"""How much of what plain text finds is found in phone screenshots and in 200 dpi scans of the same answers.

python -m benchmarks.pictures FOLDER

The pictures are made once, in FOLDER. It needs Chromium and the extra `ocr`.
"""

import argparse
import io
import math
import shutil
import time
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

import numpy as np
import psutil
import pypdfium2
from PIL import Image, ImageFilter

from auditor import Auditor
from auditor.documents import from_text, read
from auditor.encoder import DEFAULT_ENCODER, identify
from auditor.resampling import Sampling
from auditor.schemes.pmark.payload import Payload
from auditor.sentences import split
from benchmarks.corpus import store
from benchmarks.data import StoredEncoder
from benchmarks.tables import publish, table
from tests.documents.office import print_pages, web_page

PHONE = {"viewport": {"width": 390, "height": 844}, "device_scale_factor": 3}
_SCREEN = """
body {{ font: 16px/1.45 sans-serif; margin: 0 16px; color: {}; background: {} }}
body::before {{ content: "9:41"; display: block; font-weight: bold; padding: 14px 20px 30px }}
"""
_THEMES = (("#111", "#fff"), ("#ececec", "#212121"))
_PAPER = "body { font: 12pt/1.5 serif; margin: 0 }"
FORMS = {"screenshot": "jpg", "scan": "pdf"}


def screenshots(texts):
    """Scrolling screenshots, light and dark by turns, as a messaging app passes them on: in JPEG."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(**PHONE)
        for number, (path, markdown) in enumerate(texts.items()):
            page.set_content(web_page(markdown, _SCREEN.format(*_THEMES[number % 2])))
            page.screenshot(path=path, full_page=True, quality=75)
        browser.close()


def scans(texts):
    """Printed with a head and a foot, then askew by up to 1.5 degrees, blurred, speckled and compressed."""
    print_pages({path: web_page(markdown, _PAPER) for path, markdown in texts.items()})
    rng = np.random.default_rng(0)
    for path in texts:
        with pypdfium2.PdfDocument(path.read_bytes()) as printed:
            first, *others = (
                _scanned(page.render(200 / 72, grayscale=True).to_pil(), rng) for page in printed
            )
        file = io.BytesIO()
        first.save(file, "PDF", resolution=200, quality=60, save_all=True, append_images=others)
        path.write_bytes(file.getvalue())


def _scanned(page, rng):
    page = page.rotate(rng.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=255)
    grey = np.asarray(page.filter(ImageFilter.GaussianBlur(0.7))) * 0.85 + 25
    return Image.fromarray((grey + rng.normal(0, 6, grey.shape)).clip(0, 255).astype(np.uint8))


def _key(record):
    pivots, rows = store.seeded_key(record["key_seed"])
    bits = (rows[:, None] >> np.arange(pivots.shape[1]) & 1).astype(np.uint8).ravel()
    return Payload(bits, pivots, identify(DEFAULT_ENCODER), Sampling()).to_key()


def _cpu_seconds():
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def _sentences(document):
    return [sentence.text for sentence in split(document).sentences]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--answers", type=int, default=20)
    arguments = parser.parse_args()
    records = {each["id"].replace("/", "-"): each for each in store.records("held-out")[-arguments.answers :]}
    texts = {name: "".join(record["sentences"]) for name, record in records.items()}
    arguments.folder.mkdir(exist_ok=True)
    documents = {"plain text": [from_text(text, name) for name, text in texts.items()]}
    seconds = {"plain text": 0}
    for (form, ending), make in zip(FORMS.items(), (screenshots, scans), strict=True):
        paths = {arguments.folder / f"{name}.{ending}": text for name, text in texts.items()}
        make({path: text for path, text in paths.items() if not path.exists()})
        start = _cpu_seconds()
        documents[form] = list(read(paths))
        seconds[form] = (_cpu_seconds() - start) / len(paths)
    auditors = [Auditor([_key(each)], exact=True, encoders=StoredEncoder) for each in records.values()]
    plain, rows = None, []
    for form, own in documents.items():
        findings = [a.examine_batch([each])[0].finding for a, each in zip(auditors, own, strict=True)]
        found = {index for index, finding in enumerate(findings) if finding.verdict == "detected"}
        plain = found if plain is None else plain
        strength = median(-math.log10(finding.p_value or 1) for finding in findings)
        pairs = [(_sentences(a), _sentences(b)) for a, b in zip(documents["plain text"], own, strict=True)]
        intact = sum(
            block.size for a, b in pairs for block in SequenceMatcher(None, a, b).get_matching_blocks()
        )
        share = intact / sum(len(a) for a, _ in pairs)
        counts = f"{len(found)} of {len(own)}", f"{len(found & plain)} of {len(plain)}"
        rows.append([form.capitalize(), *counts, f"{strength:.1f}", f"{share:.0%}", f"{seconds[form]:.1f}"])
    header = ["Form", "Detected", "Of those found in plain text", "Median −log₁₀ p", "Sentences intact"]
    publish("formats.md", "pictures", table([*header, "CPU seconds to read one"], rows))


if __name__ == "__main__":
    main()
