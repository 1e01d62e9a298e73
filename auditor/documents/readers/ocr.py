"""A picture of a page -> its lines and their places, by RapidOCR."""

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from auditor.documents import worker
from auditor.errors import UsageError, needs_extra

# They come inside RapidOCR's wheel. Given no paths, it would download what it finds missing.
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
_THREADS = 4  # at most; up to four files are read at once
_DETECTED_SIDE = 1280  # lines are found in a smaller copy, and read in the picture itself
_STRIP, _OVERLAP = 2600, 300  # a scrolling screenshot is read in strips
# The recogniser's confidence: in a line worth keeping, and in a page that is the right way up.
_LEGIBLE, _UPRIGHT = 0.5, 0.85

FOUND_NOTHING = "OCR found no text to read. Ask for the original, or for a sharper picture."


class Line(NamedTuple):
    text: str
    left: float
    right: float
    middle: float  # downwards
    height: float
    confidence: float


def require(purpose: str) -> None:
    with needs_extra("ocr", purpose):
        import rapidocr  # noqa: F401
        from pi_heif import register_heif_opener

    register_heif_opener()  # an iPhone's photos


def available() -> bool:
    try:
        require("OCR")
    except UsageError:
        return False
    return True


def lines_in(picture: Any) -> tuple[list[Line], int]:
    """The lines of a Pillow picture in RGB, and its height, as if it lay upright and straight."""
    tried: list[tuple[list[Line], int]] = []
    for angle in (0, 90, 180, 270):
        turned = picture.rotate(angle, expand=True)
        lines = _straightened(list(_boxes(turned)))
        tried.append((lines, turned.height))
        if not lines or _weight(lines) > _UPRIGHT * sum(len(line.text) + 1 for line in lines):
            break
    lines, height = max(tried, key=lambda each: _weight(each[0]))
    return [line for line in lines if line.text and line.confidence >= _LEGIBLE], height


def _weight(lines: list[Line]) -> float:
    """How many characters were surely read, in lines that lie flat."""
    flat = (line for line in lines if line.right - line.left > line.height)
    return sum((len(line.text) + 1) * line.confidence for line in flat)


def _boxes(picture: Any) -> Iterator[tuple[Any, str, float]]:
    """Each line's corners, clockwise from its top left, with its text and confidence."""
    kept: list[Any] = []
    for top in range(0, max(picture.height - _OVERLAP, 1), _STRIP - _OVERLAP):
        worker.ask()  # each strip has `parser_seconds` to itself
        bottom = min(top + _STRIP, picture.height)
        found = _engine()(picture.crop((0, top, picture.width, bottom)))
        # Both strips take the middle of their overlap, since each places a line a little differently.
        first, last = top and top + _OVERLAP / 3, bottom - (bottom < picture.height) * _OVERLAP / 3
        above, kept = kept, []
        for index, text in enumerate(getattr(found, "txts", None) or ()):
            corners = found.boxes[index] + (0, top)
            middle = corners.mean(0)
            known = any(((box.min(0) < middle) & (middle < box.max(0))).all() for box in above)
            if first <= middle[1] < last and not known:
                kept.append(corners)
                yield corners, text.strip(), float(found.scores[index])


def _straightened(boxes: list[tuple[Any, str, float]]) -> list[Line]:
    slopes = [complex(*(corners[1] - corners[0])) for corners, text, _ in boxes if len(text) > 20]
    angle = median(math.atan2(slope.imag, slope.real) for slope in slopes) if slopes else 0
    lines = []
    for corners, text, confidence in boxes:
        x, y = corners @ (math.cos(angle), math.sin(angle)), corners @ (-math.sin(angle), math.cos(angle))
        height = math.dist(corners[0], corners[3])
        lines.append(Line(text, float(x.min()), float(x.max()), float(y.mean()), height, confidence))
    return lines


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads it as it loads
    import rapidocr
    from joblib import cpu_count

    folder = Path(rapidocr.__file__).with_name("models")
    return rapidocr.RapidOCR(
        params={f"{step}.model_path": str(folder / name) for step, name in _MODELS.items()}
        | {"Global.use_cls": False, "Global.text_score": 0, "Global.max_side_len": 2 * _STRIP}
        | {"Global.log_level": "error", "Det.limit_type": "max", "Det.limit_side_len": _DETECTED_SIDE}
        | {
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.intra_op_num_threads": min(_THREADS, cpu_count()),
        }
    )
