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
from auditor.schemes.common.config import Config, optional

_MODEL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")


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
        if (folder := Path(self._source)).is_dir():
            return (folder / name).read_bytes() if (folder / name).is_file() else None
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        try:
            return Path(hf_hub_download(self._source, name)).read_bytes()
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:  # the hub's client lets its HTTP library's errors through
            offline = isinstance(error, errors.LocalEntryNotFoundError)
            if offline and any(try_to_load_from_cache(self._source, each) for each in _MODEL_FILES):
                return None  # the model is in the cache, without this file
            raise UsageError(
                f"{self._source} is no folder, and huggingface.co gave no model of that name "
                f"({type(error).__name__}). Give --tokenizer the folder with the model's tokenizer.json."
            ) from None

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
    """Keys with one tokenizer get one object, under which a batch keeps its tokens."""
    tokenizer = Tokenizer.from_buffer(zlib.decompress(stored))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
