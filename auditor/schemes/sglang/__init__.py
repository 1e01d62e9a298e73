"""SGLang's watermarks (`--enable-watermark`): Gumbel with one key or two, and SynthID."""

from auditor.keys import Key
from auditor.schemes.common.config import describe, export_key
from auditor.schemes.sglang.gumbel import GumbelDetector
from auditor.schemes.sglang.settings import alternatives, draw_key, import_key
from auditor.schemes.sglang.synthid import SynthIdDetector

__all__ = ["alternatives", "describe", "detector", "draw_key", "export_key", "import_key"]


def detector(key: Key) -> GumbelDetector | SynthIdDetector:
    return SynthIdDetector(key) if key.settings["algorithm"] == "synthid" else GumbelDetector(key)
