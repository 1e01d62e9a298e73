"""The generating model's tokenizer. A key holds it, so that a scan needs no network."""

import hashlib
import json
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from auditor.errors import UsageError
from auditor.keys.hub import model_file
from auditor.schemes.common.config import Config, optional


class Vocabulary:
    """The generating model's tokenizer, from the folder or the hub name in --tokenizer."""

    def __init__(self, config: Config) -> None:
        name = config.text("tokenizer")
        self._source = source = str(config.exported_tokenizer or name)
        stored = self._file("tokenizer.json") or self._converted()
        self.table = np.frombuffer(zlib.compress(stored), np.uint8)
        try:
            self.tokenizer = stored_tokenizer(self.table.tobytes())
        except Exception:  # tokenizers raises nothing narrower
            raise UsageError(f"The tokenizer.json of {source} is damaged.") from None
        # Reports show this name, and a folder's path is nobody's business.
        name = Path(name).resolve().name if Path(name).is_dir() else name
        self.setting = {"name": name, "sha256": hashlib.sha256(stored).hexdigest()}

    def model_size(self) -> int | None:
        """The number of the model's logits, which is often more than its tokenizer's size."""
        try:
            model = json.loads(self._file("config.json") or b"{}")
            return int(model.get("text_config", model)["vocab_size"])
        except (ValueError, KeyError, TypeError, AttributeError):
            return None

    def _file(self, name: str) -> bytes | None:
        path = model_file(self._source, name)
        return path.read_bytes() if path else None

    def _converted(self) -> bytes:
        """Older models, such as OPT, have only the files from which transformers builds a tokenizer."""
        transformers = optional("transformers", f"{self._source} has no tokenizer.json. Building one")
        try:
            built = transformers.AutoTokenizer.from_pretrained(self._source, trust_remote_code=False)
            if len(built) > len(built.all_special_ids):
                return str(built.backend_tokenizer.to_str()).encode()
        except (OSError, ValueError, AttributeError):
            pass
        raise UsageError(f"{self._source} holds no tokenizer.")


@lru_cache(maxsize=8)
def stored_tokenizer(stored: bytes) -> Any:
    """Keys with one tokenizer get one object, under which a text's tokens are kept."""
    tokenizer = Tokenizer.from_buffer(zlib.decompress(stored))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
