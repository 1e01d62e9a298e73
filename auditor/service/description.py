"""The OpenAPI description of bodies and refusals.

The routes read their bodies themselves, since FastAPI would read each whole, before the token.
"""

from typing import Any

from auditor.documents import ReadOptions

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}
_FILES = {"type": "array", "items": _FILE}
_REFUSALS = {
    400: "The body is not what this route takes",
    401: "No valid token",
    403: "This route needs a reviewer's token",
    408: "The body did not arrive in time",
    413: "Too many bytes or documents",
    429: "The token's quota is used up; see Retry-After",
    503: "The service is full; see Retry-After",
}


def refusals(*but: int) -> dict[int | str, Schema]:
    return {status: {"description": text} for status, text in _REFUSALS.items() if status not in but}


def record(reading: ReadOptions) -> Schema:
    return _takes("application/json", _record(reading))


def records(reading: ReadOptions) -> Schema:
    return _takes("application/json", _object({"documents": {"type": "array", "items": _record(reading)}}))


def _record(reading: ReadOptions) -> Schema:
    schema: Schema = {}
    for path in filter(None, (reading.text_field, reading.id_field, reading.group_by, *reading.keep_fields)):
        inner = schema
        for name in path.split("."):
            inner["type"] = "object"
            if path == reading.text_field:
                inner["required"] = [name]
            inner = inner.setdefault("properties", {}).setdefault(name, dict(_TEXT))
    return schema


def _object(properties: Schema) -> Schema:
    """Only the first property is required."""
    return {"type": "object", "required": list(properties)[:1], "properties": properties}


def _takes(media_type: str, schema: Schema) -> Schema:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


FILE = _takes("application/octet-stream", _FILE)
UPLOAD = _takes(
    "multipart/form-data", _object({"files": _FILES, "case": _TEXT, "analyst": _TEXT, "ignore_text": _TEXT})
)
EVIDENCE = _takes(
    "multipart/form-data", _object({"evidence": _FILES, "originals": _FILES, "public_key": _FILE})
)
ZIP: dict[int | str, Schema] = {200: {"content": {"application/zip": {"schema": _FILE}}}}
