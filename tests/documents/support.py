"""Small files built in place, for what LibreOffice and Chromium cannot be made to write."""

import io
import zipfile
from pathlib import Path

from auditor.documents import Document, Limits, ReadOptions, Unreadable, read_bytes
from auditor.sentences import split

SAMPLES = Path(__file__).parent / "samples"
SENTENCES = [
    f"The {thing} on the corner {deed} for most of the {time}."
    for thing in ("lime tree", "old fountain", "market stall")
    for deed, time in (("stood in shade", "morning"), ("drew a crowd", "evening"), ("lay quiet", "winter"))
]
PROSE = " ".join(SENTENCES)


def sample(name):
    return (SAMPLES / name).read_bytes()


def items(name, data, **settings):
    limits = Limits(**{key: settings.pop(key) for key in list(settings) if hasattr(Limits, key)})
    data = data.encode() if isinstance(data, str) else data
    return list(read_bytes(name, data, ReadOptions(limits=limits, **settings)))


def document(name, data, **settings):
    (item,) = items(name, data, **settings)
    assert isinstance(item, Document), item
    return item


def refusal(name, data, **settings):
    (item,) = items(name, data, **settings)
    assert isinstance(item, Unreadable), item
    return item.reason


def sentences(item):
    return [sentence.text for sentence in split(item).sentences]


def running_prose(item):
    return [sentence.text for sentence in split(item).sentences if not sentence.aside]


def notes(item):
    return {note.code: note.message for note in item.notes}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(body, styles=""):
    namespace = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return zipped(
        {
            "word/document.xml": f"<document {namespace}><body>{body}</body></document>",
            "word/styles.xml": f"<styles {namespace}>{styles}</styles>",
        }
    )


def drawn(lines, x=72, y=720, before=""):
    """PDF operators for lines of 11-point text, from (x, y) downwards."""
    shown = (f"1 0 0 1 {x} {y - 14 * number} Tm ({line}) Tj" for number, line in enumerate(lines))
    return f"q BT /F 11 Tf {before} {' '.join(shown)} ET Q "


PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID F0> EI Q "


def pdf(*pages):
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>",
    ]
    for page in pages:
        objects.append(
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(page)}>>stream\n{page}\nendstream")
    file = io.StringIO()
    file.write("%PDF-1.4\n")
    places = []
    for number, content in enumerate(objects, 1):
        places.append(f"{file.tell():010} 00000 n \n")
        file.write(f"{number} 0 obj\n{content}\nendobj\n")
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(places)}"
    file.write(f"{table}trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{file.tell()}\n%%EOF")
    return file.getvalue().encode("latin-1")
