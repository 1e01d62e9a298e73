"""vLLM's Gumbel watermark (`--watermark-config`), with one key or two."""

from auditor.schemes.common.config import describe, export_key
from auditor.schemes.vllm.gumbel import GumbelDetector as detector
from auditor.schemes.vllm.settings import alternatives, draw_key, import_key

__all__ = ["alternatives", "describe", "detector", "draw_key", "export_key", "import_key"]
