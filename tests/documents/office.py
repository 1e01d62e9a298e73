"""Saves essays as LibreOffice and Chromium save them, for the classroom benchmark and the format tests."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from email.message import EmailMessage
from html import escape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_NAMESPACES = {name: name for name in ("office", "style", "text", "table", "drawing")}
_NAMESPACES |= {"fo": "xsl-fo-compatible"}
_STYLES = """
<style:style style:name="Standard" style:family="paragraph">
 <style:paragraph-properties {paragraph}/>
 <style:text-properties fo:font-family="Liberation Serif" fo:font-size="12pt" fo:language="en"/></style:style>
<style:style style:name="Text_20_body" style:display-name="Text body" style:family="paragraph"
 style:parent-style-name="Standard"><style:paragraph-properties fo:text-indent="0.3in"/></style:style>
<style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph"
 style:parent-style-name="Standard"><style:paragraph-properties fo:margin-top="8pt" fo:text-align="start"/>
 <style:text-properties fo:font-size="14pt" fo:font-weight="bold"/></style:style>
<style:style style:name="Quotations" style:family="paragraph" style:parent-style-name="Standard">
 <style:paragraph-properties fo:margin-left="0.5in"/></style:style>
<style:style style:name="Footnote" style:family="paragraph"><style:text-properties fo:font-size="10pt"/>
 </style:style>
<style:style style:name="Preformatted_20_Text" style:display-name="Preformatted Text"
 style:family="paragraph">
 <style:text-properties fo:font-family="Liberation Mono" fo:font-size="9pt"/></style:style>
<style:style style:name="Emphasis" style:family="text"><style:text-properties fo:font-style="italic"/>
 </style:style>
"""
_OFFICE_FORMATS = {"txt": "txt:Text (encoded):UTF8"}


def flat_odt(body: str, *, columns: int = 1, double_spaced: bool = False, styles: str = "") -> str:
    """A document with a running head and page numbers, around `body`, which is OpenDocument XML."""
    paragraph = 'fo:line-height="200%"' if double_spaced else 'fo:margin-bottom="6pt"'
    paragraph += ' fo:text-align="justify"' * (columns > 1)
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in _NAMESPACES.items()
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {namespaces} xmlns:dc="http://purl.org/dc/elements/1.1/" office:version="1.3"
 office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles>{_STYLES.format(paragraph=paragraph)}</office:styles>
<office:automatic-styles>{styles}<style:page-layout style:name="page">
 <style:page-layout-properties fo:page-width="8.5in" fo:page-height="11in" fo:margin-top="0.5in"
  fo:margin-bottom="0.5in" fo:margin-left="1in" fo:margin-right="1in">
  <style:columns fo:column-count="{columns}" fo:column-gap="0.3in"/></style:page-layout-properties>
 <style:header-style><style:header-footer-properties fo:min-height="0.5in"/></style:header-style>
 <style:footer-style><style:header-footer-properties fo:min-height="0.5in" fo:margin-top="0.3in"/>
 </style:footer-style></style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
 <style:header><text:p>Coursework, second term</text:p></style:header>
 <style:footer><text:p>Page <text:page-number>1</text:page-number></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{body}</office:text></office:body></office:document>"""


def odf_body(markdown: str) -> str:
    """Headings, paragraphs, emphasis, quotations, code and tables, in LibreOffice's own styles."""

    def code(found: re.Match[str]) -> str:
        return "".join(paragraph("Preformatted_20_Text", line) for line in found[1].splitlines())

    def paragraph(style: str, text: str) -> str:
        return f'<text:p text:style-name="{style}">{text}</text:p>'

    body = re.sub(r"<pre><code>(.*?)</code></pre>", code, _MARKDOWN.render(markdown), flags=re.DOTALL)
    for pattern, replacement in {
        r"<h\d>(.*?)</h\d>": r'<text:h text:style-name="Heading_20_1" text:outline-level="1">\1</text:h>',
        r"<blockquote>\s*<p>(.*?)</p>\s*</blockquote>": paragraph("Quotations", r"\1"),
        r"<p>(.*?)</p>": paragraph("Text_20_body", r"\1"),
        r"<em>(.*?)</em>": r'<text:span text:style-name="Emphasis">\1</text:span>',
        r"<table>": '<table:table><table:table-column table:number-columns-repeated="3"/>',
        r"</table>": "</table:table>",
        r"<(/?)tr>": r"<\1table:table-row>",
        r"<t[hd]>(.*?)</t[hd]>": r"<table:table-cell><text:p>\1</text:p></table:table-cell>",
        r"</?t(?:head|body)>": "",
    }.items():
        body = re.sub(pattern, replacement, body, flags=re.DOTALL)
    return body


def web_page(markdown: str, style: str = "") -> str:
    head = f'<meta charset="utf-8"><title>Coursework</title><style>{style}</style>'
    return (
        f'<!doctype html><html lang="en"><head>{head}</head><body>{_MARKDOWN.render(markdown)}</body></html>'
    )


def mail(markdown: str) -> bytes:
    message = EmailMessage()
    message["From"], message["To"] = "student01@example.edu", "tutor@example.edu"
    message["Subject"] = "Coursework"
    message.set_content(markdown)
    message.add_alternative(web_page(markdown), subtype="html")
    return bytes(message)


def as_markdown(text: str) -> str:
    """Plain text, with nothing in it that Markdown would act on."""
    text = re.sub(r"[\\`*_\[\]#|~]|^[-+=]", r"\\\g<0>", escape(text, quote=False), flags=re.MULTILINE)
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text, flags=re.MULTILINE)


def breakable(markdown: str) -> str:
    """With soft hyphens, which stand in for a hyphenation dictionary: few machines have one."""
    return re.sub(r"(?<=[a-z]{2}[aeiou])(?=[b-df-hj-np-tv-z][aeiou][a-z]{2})", "\xad", markdown)


def convert(files: Sequence[Path], format: str, folder: Path, *options: str) -> None:
    """One LibreOffice call for all the files. A profile of its own lets it run beside an open LibreOffice."""
    with tempfile.TemporaryDirectory() as profile:
        options += (f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", "--outdir", str(folder))
        target = ["--convert-to", _OFFICE_FORMATS.get(format, format)]
        subprocess.run(["soffice", *target, *options, *map(str, files)], check=True, capture_output=True)


@contextmanager
def browser_page(scripts: bool = False) -> Iterator[Any]:
    """A page in Chromium that fetches nothing."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = browser.new_page(offline=True, java_script_enabled=scripts)
        page.route("**/*", lambda route: route.abort())
        yield page
        browser.close()


def print_pages(pages: dict[Path, str]) -> None:
    """Each web page as Chromium prints it, with its own header and footer."""
    with browser_page(scripts=True) as page:
        for path, html in pages.items():
            page.set_content(html)
            margin = dict.fromkeys(("top", "bottom", "left", "right"), "1in")
            page.pdf(path=path, display_header_footer=True, margin=margin, print_background=True)
