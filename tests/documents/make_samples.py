"""Makes the files in samples/ from essay.md, an unmarked text: `python -m tests.documents.make_samples`."""

import tempfile
from pathlib import Path

from tests.documents.office import breakable, convert, flat_odt, mail, odf_body, print_pages, web_page

SAMPLES = Path(__file__).parent / "samples"
ESSAYS = (
    *("essay.txt", "essay.docx", "essay.odt", "essay.rtf", "essay.html", "essay.eml", "essay.pdf"),
    *("columns.pdf", "chromium.pdf", "chromium-columns.pdf"),
)

_CHANGE = """<text:changed-region text:id="{0}"><text:{0}><office:change-info>
<dc:creator>Student 01</dc:creator><dc:date>2026-01-01T00:00:00</dc:date></office:change-info>
{1}</text:{0}></text:changed-region>"""
_EDITED = f"""<text:tracked-changes>{_CHANGE.format("insertion", "")}
{_CHANGE.format("deletion", "<text:p>DELETED words </text:p>")}</text:tracked-changes>
<text:p>The first sentence <text:change text:change-id="deletion"/>was <text:change-start
 text:change-id="insertion"/>newly <text:change-end text:change-id="insertion"/>revised.<office:annotation>
<text:p>COMMENTED upon by a tutor.</text:p></office:annotation></text:p>
<text:p>The second <text:span text:style-name="hidden">CONCEALED </text:span>sentence<text:span
 text:style-name="white">W</text:span>looks <text:span
 text:style-name="tiny">MINUTE </text:span>ordinary.<text:note
 text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body><text:p
 text:style-name="Footnote">Sample Reports, 2019, p. 45.</text:p></text:note-body></text:note
> Another follows it.</text:p>
<text:p text:style-name="banner">White on black is there for all to see.</text:p>
<text:p>Жук, 東京 and 🌳 are spelled as they were typed.</text:p>"""
_EDITED_STYLES = """
<style:style style:name="hidden" style:family="text">
 <style:text-properties text:display="none"/></style:style>
<style:style style:name="white" style:family="text"><style:text-properties fo:color="#ffffff"/></style:style>
<style:style style:name="tiny" style:family="text"><style:text-properties fo:font-size="2pt"/></style:style>
<style:style style:name="banner" style:family="paragraph"><style:text-properties fo:color="#ffffff"/>
 <style:paragraph-properties fo:background-color="#000000"/></style:style>"""
_PASSWORD = (
    '{"EncryptFile":{"type":"boolean","value":"true"},"DocumentOpenPassword":{"type":"string","value":"x"}}'
)
_PICTURE = """<canvas width="300" height="390" style="width:6in"></canvas><script>
document.querySelector("canvas").getContext("2d").fillText("A photographed page.", 20, 20)</script>"""


def save_essay(markdown: str, folder: Path, *others: Path) -> None:
    """The files that ESSAYS names. `others` are converted in the same calls."""
    with tempfile.TemporaryDirectory() as scratch:
        essay, columns = Path(scratch, "essay.fodt"), Path(scratch, "columns.fodt")
        essay.write_text(flat_odt(odf_body(markdown), double_spaced=True), encoding="utf-8")
        columns.write_text(flat_odt(odf_body(breakable(markdown)), columns=2), encoding="utf-8")
        for format in ("docx", "odt", "rtf"):
            convert([essay, *others], format, folder)
        convert([essay, columns, *others], "pdf", folder)
        convert([essay], "html", folder)
        convert([essay], "txt", folder)
    (folder / "essay.eml").write_bytes(mail(markdown))
    two_columns = "body {columns: 2; text-align: justify} h1 {column-span: all} pre {white-space: pre-wrap}"
    print_pages(
        {
            folder / "chromium.pdf": web_page(markdown, "body {font-family: 'DejaVu Serif'}"),
            folder / "chromium-columns.pdf": web_page(breakable(markdown), two_columns),
        }
    )


def make_samples(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        edited, old, locked = (Path(scratch, f"{name}.fodt") for name in ("edited", "old", "locked"))
        edited.write_text(flat_odt(_EDITED, styles=_EDITED_STYLES), encoding="utf-8")
        for path in (old, locked):
            path.write_text(flat_odt("<text:p>This cannot be read.</text:p>"), encoding="utf-8")
        save_essay((SAMPLES / "essay.md").read_text(encoding="utf-8"), folder, edited)
        convert([old], "doc", folder)
        convert([locked], f"pdf:writer_pdf_Export:{_PASSWORD}", folder)
    print_pages({folder / "scan.pdf": _PICTURE})


if __name__ == "__main__":
    make_samples(SAMPLES)
