"""Jupyter's notebooks (nbformat 3 and 4): every cell, and what it printed."""

import json
import re
from typing import Any

from auditor.documents.blocks import Blocks
from auditor.documents.content import Content
from auditor.documents.options import Limits
from auditor.documents.readers import html
from auditor.documents.readers.embedded import Pictures, from_base64

_INLINED_PICTURE = re.compile(r"data:[\w/+.-]{1,40};base64,([\w+/=]*)")


def read(data: bytes, limits: Limits) -> Content:
    notebook, blocks, pictures = json.loads(data), Blocks(), Pictures()
    for sheet in notebook.get("worksheets") or [notebook]:
        for cell in sheet["cells"]:
            source = _text(cell.get("source", cell.get("input")))
            words = Content(_INLINED_PICTURE.sub("", source))
            blocks.append(words, "code" if cell.get("cell_type") == "code" else None)
            attached = [each for forms in (cell.get("attachments") or {}).values() for each in forms.values()]
            for pasted in (*_INLINED_PICTURE.findall(source), *map(_text, attached)):
                blocks.append(pictures.read(from_base64(pasted)))
            for output in cell.get("outputs", ()):
                _output(output.get("data", output), blocks)
    return blocks.content()


def _output(forms: dict[str, Any], blocks: Blocks) -> None:
    if "text/markdown" in forms:
        blocks.append(Content(_text(forms["text/markdown"])))
    elif "text/html" in forms:
        blocks.append(html.content_of(_text(forms["text/html"])))
    elif "application/json" in forms:
        blocks.append(Content(json.dumps(forms["application/json"], ensure_ascii=False, indent=1)), "code")
    elif any(name.startswith("image/") for name in forms):
        blocks.counts["pictures that code drew"] += 1
    else:
        shown = (forms[name] for name in ("text/latex", "text/plain", "text", "evalue") if name in forms)
        blocks.append(Content(_text(next(shown, ""))))


def _text(lines: str | list[str] | None) -> str:
    return "".join(lines or "").strip()
