"""What the token-level schemes share. A key holds its tokenizer, so that a scan needs no network."""

import hashlib
import json
import re
import zlib
from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from tokenizers import Tokenizer

from auditor.errors import UsageError
from auditor.keys import Key
from auditor.schemes.batch import Batch
from auditor.schemes.common.config import Config, optional
from auditor.schemes.common.detector import CountingDetector
from auditor.schemes.common.search import Ints, Trials
from auditor.schemes.length import trials_needed
from auditor.sentences import Prose, running_text

MAX_WIDTH = 32
_WORD = re.compile(r"\S{1,30}")  # the limit is for scripts without spaces


class Vocabulary:
    """The generating model's tokenizer, from the folder or the hub name in --tokenizer."""

    def __init__(self, config: Config) -> None:
        self._source = source = config.text("tokenizer")
        stored = self._file("tokenizer.json") or self._converted()
        self.table = np.frombuffer(zlib.compress(stored), np.uint8)
        try:
            self.tokenizer = _tokenizer(self.table.tobytes())
        except Exception:  # tokenizers raises nothing narrower
            raise UsageError(f"The tokenizer.json of {source} is damaged.") from None
        # Reports show this name, and a folder's path is nobody's business.
        name = Path(source).resolve().name if Path(source).is_dir() else source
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
        from huggingface_hub import errors, hf_hub_download

        try:
            return Path(hf_hub_download(self._source, name)).read_bytes()
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:  # the hub's client lets its HTTP library's errors through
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


class TokenDetector(CountingDetector):
    """`width` tokens decide a trial: its own, and those just before it."""

    def __init__(self, key: Key, width: int, chance: float = 0.5) -> None:
        super().__init__(key)
        self._tokenizer, self._width = _tokenizer(key.tables["tokenizer"].tobytes()), width
        self._bits_each = min(1.0, -np.log2(chance))  # real marks seldom give a token more than a bit

    @abstractmethod
    def ngram_trials(self, texts: Sequence[Ints]) -> list[Trials]:
        """Each text is [n-gram, token], and a trial's place is its n-gram's."""

    def trials(self, proses: Sequence[Prose], batch: Batch) -> list[Trials]:
        known: dict[Prose, Ints] = batch.shared(self._tokenizer, dict)
        new = [prose for prose in proses if prose not in known]
        known.update(zip(new, self.tokens([running_text(prose)[0] for prose in new]), strict=True))
        return self.ngram_trials([self.ngrams(known[prose]) for prose in proses])

    def tokens(self, texts: list[str]) -> list[Ints]:
        encoded = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [np.array(each.ids, np.int64) for each in encoded]

    def ngrams(self, tokens: Ints) -> Ints:
        if len(tokens) < self._width:
            return np.zeros((0, self._width), np.int64)
        return sliding_window_view(tokens, self._width)

    def too_short(self, prose: Prose, alpha: float) -> str | None:
        needed = trials_needed(alpha, self._bits_each)
        seen: set[tuple[int, ...]] = set()
        before: list[int] = []
        for text in dict.fromkeys(sentence.text for sentence in prose.sentences):
            tokens = before + self._tokenizer.encode(f" {text}", add_special_tokens=False).ids
            seen.update(zip(*(tokens[shift:] for shift in range(self._width)), strict=False))
            if len(seen) >= needed:
                return None
            before = tokens[-self._width :]
        return f"The test needs at least {needed} tokens, less repeats, and this text has {len(seen)}."

    def spans(self, prose: Prose) -> Ints:
        """The word in which each n-gram ends."""
        text, offsets = running_text(prose)
        words = np.array([word.span() for word in _WORD.finditer(text)])
        tokens = np.array(self._tokenizer.encode(text, add_special_tokens=False).offsets)[self._width - 1 :]
        starts, ends = words[np.maximum(np.searchsorted(words[:, 0], tokens[:, 1]) - 1, 0)].T
        return np.stack([offsets[starts], offsets[ends - 1] + 1], 1)


def by_text(values: NDArray[Any], texts: Sequence[Ints]) -> list[NDArray[Any]]:
    """Undoes `np.concatenate(texts)`."""
    return np.split(values, np.cumsum([len(text) for text in texts])[:-1])


@lru_cache(maxsize=8)
def _tokenizer(stored: bytes) -> Any:
    """Keys with one tokenizer get one object, under which a batch keeps its tokens."""
    tokenizer = Tokenizer.from_buffer(zlib.decompress(stored))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
