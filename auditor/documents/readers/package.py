"""The ZIP of XML parts that DOCX, PPTX and ODT share.

The readers walk the XML themselves because converters lose what matters: hidden text and tracked changes.
"""

import io
import posixpath
import zipfile
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from auditor.documents.blocks import Blocks
from auditor.documents.options import MEGABYTE, Limits
from auditor.documents.readers.embedded import Pictures


class Relation(NamedTuple):
    kind: str
    target: str  # a part's name, or an address


class Package:
    def __init__(self, data: bytes, limits: Limits) -> None:
        self._zip, self.limits, self.pictures = zipfile.ZipFile(io.BytesIO(data)), limits, Pictures()
        self._members = {unquote(info.filename).lower(): info for info in self._zip.infolist()}

    def data(self, name: str) -> bytes:
        if not (info := self._members.get(unquote(name).lower())):
            return b""
        self.limits.check("file_mb", info.file_size / MEGABYTE)
        return self._zip.read(info)

    def part(self, name: str) -> Element:
        """Empty if there is none, and with local names only: Word's "strict" files change the namespaces.

        Expat fetches no external entity, and refuses entities that multiply.
        """
        root = fromstring(self.data(name) or b"<absent/>")
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if element.attrib:
                element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
        return root

    def relations(self, name: str) -> dict[str, Relation]:
        """Of an Office Open XML part, by their ids."""
        folder, file = posixpath.split(name)
        found = {}
        for each in self.part(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = each.get("Target", "")
            if each.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            found[each.get("Id", "")] = Relation(each.get("Type", "").rpartition("/")[2], target)
        return found

    def related(self, name: str, *kinds: str) -> list[str]:
        return [each.target for each in self.relations(name).values() if each.kind in kinds]

    def add_embedded(self, name: str, root: Element, blocks: Blocks) -> None:
        """The pictures of an Office Open XML part, and what else it holds that is not XML."""
        relations = self.relations(name)
        for element in root.iter():
            relation = relations.get(element.get("embed") or element.get("link") or element.get("id", ""))
            if relation and element.tag in ("blip", "imagedata"):
                blocks.append(self.pictures.read(self.data(relation.target)))
        blocks.counts["embedded files"] += len(
            self.related(name, "oleObject", "package", "control", "subDocument")
        )
        blocks.links += self.related(name, "hyperlink")
