"""PowerPoint's PPTX (ECMA-376, part 1, sections 19 and 21). A slide, with its notes, is a page."""

from collections import Counter
from xml.etree.ElementTree import Element

from auditor.documents.blocks import Blocks, Kind
from auditor.documents.content import Content
from auditor.documents.options import Limits
from auditor.documents.readers.package import Package

_PLACEHOLDERS: dict[str, Kind] = {"title": "heading", "ctrTitle": "heading", "subTitle": "heading"}
_PLACEHOLDERS |= dict.fromkeys(("ftr", "hdr", "dt", "sldNum"), "note")
_BESIDE: dict[str, Kind] = {"diagramData": None, "chart": "table", "notesSlide": None}


def read(data: bytes, limits: Limits) -> Content:
    package, blocks = Package(data, limits), Blocks()
    main = next(iter(package.related("", "officeDocument")), "ppt/presentation.xml")
    slides = {id: each.target for id, each in package.relations(main).items() if each.kind == "slide"}
    limits.check("pages", len(slides))
    listed = [slide.get("id", "") for slide in package.part(main).iter("sldId")]
    for page, name in enumerate(dict.fromkeys(slides[id] for id in (*listed, *slides) if id in slides)):
        blocks.turn_to(page)
        _walk(slide := package.part(name), blocks, None)
        package.add_embedded(name, slide, blocks)
        for relation, kind in _BESIDE.items():
            for beside in package.related(name, relation):
                _walk(package.part(beside), blocks, kind)
        for comments in package.related(name, "comments"):
            blocks.skip("comments", " ".join(package.part(comments).itertext()))
    return blocks.content()


def _walk(parent: Element, blocks: Blocks, kind: Kind) -> None:
    numbers: Counter[str] = Counter()  # by a list's level
    for element in parent:
        if element.tag == "p":
            _paragraph(element, blocks, kind, numbers)
        elif element.tag != "Fallback":  # repeats what stands beside it, for older programs
            placeholder = element.find("nvSpPr/nvPr/ph")
            own = None if placeholder is None else _PLACEHOLDERS.get(placeholder.get("type", ""))
            _walk(element, blocks, "table" if element.tag == "tbl" else own or kind)


def _paragraph(paragraph: Element, blocks: Blocks, kind: Kind, numbers: Counter[str]) -> None:
    """Most bullets come from the slide's layout. So each paragraph is an item, and ends its sentence."""
    if paragraph.find("pPr/buAutoNum") is not None:
        level = paragraph.findall("pPr")[0].get("lvl", "0")
        numbers[level] += 1
        blocks.item(numbers[level])
    elif kind is None and paragraph.find("pPr/buNone") is None:
        blocks.item(None)
    for run in paragraph:
        if run.tag == "br":
            blocks.line_break()
        elif run.tag in ("r", "fld"):
            look = next((each.attrib for each in run.findall("rPr")), {})
            raised = look.get("baseline", "0")[:1] not in "-0"
            blocks.add(run.findtext("t", ""), raised=raised, bold=look.get("b") in ("1", "true"))
    blocks.end_paragraph(kind)
