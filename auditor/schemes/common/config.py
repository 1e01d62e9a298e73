"""A maker's settings file on its way into a key. No message repeats a value, which may be the secret."""

import json
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auditor.errors import UsageError, needs_extra
from auditor.keys import Key
from auditor.schemes.common.exchange import CONFIG_FILE, OUR_SETTINGS, SETTINGS_SUFFIX, describe, export_key

__all__ = ["MAX_SECRET", "Config", "describe", "export_key", "exported_scheme", "optional"]

MAX_BYTES = 64 << 20
MAX_SECRET = 2**63 - 1
_TORCH_FILE = (b"PK", b"\x80")  # torch.save writes a zip archive, and once wrote a bare pickle
_HINTS = {
    "encoder": "Add `--encoder NAME`.",
    "tokenizer": "Add `--tokenizer NAME`, with the generating model's name or folder.",
    "device": "Add `--set device=cuda` if the generator ran on a GPU, or else `--set device=cpu`.",
}


class Config:
    """The fields of `file`, under the user's `options`.

    `file` may instead be what `tensor_field` names, or the fields of a key that is being drawn.
    """

    def __init__(
        self, file: Path | Mapping[str, Any], options: Mapping[str, str], tensor_field: str | None = None
    ) -> None:
        self._options, self._file = dict(options), file if isinstance(file, Path) else Path()
        self._read: set[str] = set()
        self._files: dict[str, bytes] = {}
        self._defaults: Mapping[str, Any] = {}
        self._exported = exported_settings(file) if isinstance(file, Path) else {}
        if not isinstance(file, Path):
            fields = dict(file)
        elif (content := _bytes_of(file)).startswith(_TORCH_FILE) and tensor_field:
            fields, self._options[tensor_field] = {}, str(file.resolve())
        else:
            fields = _fields_of(file, content)
        self._fields = fields | {
            name: value for name, value in self._exported.items() if name in OUR_SETTINGS
        }
        for name, text in self._options.items():
            self._fields[name] = text
            with suppress(ValueError):
                self._fields[name] = json.loads(text)
        beside = "tokenizer" in self._exported and "tokenizer" not in options
        self.exported_tokenizer = self._file.parent if beside else None

    def __contains__(self, name: str) -> bool:
        return self._fields.get(name) is not None

    def assume(self, defaults: Mapping[str, Any]) -> None:
        """A server's defaults, which hold where its config has no value, or null."""
        self._defaults = defaults

    def rewrite(self, **fields: Any) -> None:
        """Sets fields, or with None removes them, for export too."""
        kept = {name: value for name, value in self._fields.items() if name not in fields}
        self._fields = kept | {name: value for name, value in fields.items() if value is not None}

    def is_markllm(self, algorithm: str) -> bool:
        """Only MarkLLM's files name their algorithm."""
        return "algorithm_name" in self and bool(self.choice("algorithm_name", algorithm))

    def text(self, name: str) -> str:
        value = self._value(name)
        return self._options.get(name, str(value))

    def string(self, name: str) -> str | None:
        """None where the file has another type. What --set gives is text, even if it is all digits."""
        value = self._fields[name] = self._options.get(name, self._value(name))
        return value if isinstance(value, str) else None

    def named(self, name: str, *choices: str) -> str:
        """As `choice`, for a value that is no secret, which a refusal repeats."""
        if (text := self.text(name)) not in choices:
            raise UsageError(f"The {name} {text[:40]!r} is not supported here, only {' or '.join(choices)}.")
        return text

    def choice(self, name: str, *choices: str) -> str:
        self._check(name, self.text(name) in choices, " or ".join(choices))
        return self.text(name)

    def integer(self, name: str, low: int, high: int, hint: str = "") -> int:
        value = self._value(name)
        fit = type(value) is int and low <= value <= high
        self._check(name, fit, f"a whole number from {low} to {high}", hint if isinstance(value, str) else "")
        return int(value)

    def integers(self, name: str, most: int) -> list[int]:
        values = self._value(name)
        listed = isinstance(values, list) and 0 < len(values) <= most
        whole = listed and all(
            type(value) is int and -MAX_SECRET - 1 <= value <= MAX_SECRET for value in values
        )
        self._check(name, whole, f"a list of 1 to {most} whole numbers")
        return list(values)

    def share(self, name: str) -> float:
        value = self._value(name)
        self._check(name, type(value) is float and 0 < value < 1, "a number between 0 and 1")
        return float(value)

    def number(self, name: str, low: float, high: float) -> float:
        value = self._value(name)
        self._check(name, type(value) in (int, float) and low <= value <= high, f"from {low} to {high}")
        return float(value)

    def file(self, name: str) -> tuple[Path, bytes]:
        """The file that the field names, and its content."""
        # MarkLLM's paths start at the folder above config/, or on PyPI at the scheme's own.
        folder = self._file.resolve().parent
        roots = (
            [Path()] if name in self._options else [folder, folder.parent, folder.parent / "watermark/upv"]
        )
        path = next((path for root in roots if (path := root / self.text(name)).is_file()), None)
        if path is None:
            raise UsageError(f"The file in {name} does not exist. Name it with `--set {name}=FILE`.")
        return path, _bytes_of(path)

    def tensors(self, name: str) -> dict[str, NDArray[np.float32]]:
        """The state dictionary in the file that the field names. A lone tensor comes under the name ""."""
        path, content = self.file(name)
        torch = optional("torch", f"Reading {path}")
        self._files[path.name], self._fields[name] = content, path.name
        try:
            loaded = torch.load(BytesIO(content), map_location="cpu", weights_only=True)
            named = {"": loaded} if torch.is_tensor(loaded) else loaded
            arrays = {str(label): tensor.detach().float().numpy() for label, tensor in named.items()}
        except Exception:  # a damaged or hostile pickle can raise anything
            raise UsageError(
                f"{path} holds something other than plain tensors, and was not loaded."
            ) from None
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise UsageError(f"{path} holds numbers that are not finite.")
        return arrays

    def key(
        self, scheme: str, settings: Mapping[str, Any], tables: Mapping[str, NDArray[Any]], *, unused: str
    ) -> Key:
        """`unused` lists the fields that detection does without. Any other might mean another variant."""
        if unknown := set(filter(self.__contains__, self._fields)) - self._read - set(unused.split()):
            raise UsageError(f"This {scheme} key has no setting {', '.join(sorted(unknown))}.")
        if self._exported.get("scheme", scheme) != scheme:
            raise UsageError(f"{self._file} was exported from a key of another scheme. Leave --scheme out.")
        theirs = {name: value for name, value in self._fields.items() if name not in OUR_SETTINGS}
        files = self._files | {CONFIG_FILE: json.dumps(theirs, indent=1).encode()}
        stored = {f"file:{name}": content for name, content in files.items()}
        # These secrets are small enough to be found from an unsalted fingerprint by trying them all.
        salt = str(self._exported.get("salt"))
        salt = salt if re.fullmatch("[0-9a-f]{32}", salt) else secrets.token_hex(16)
        stored["salt"] = b"" if settings["public"] else bytes.fromhex(salt)
        return Key(scheme, settings, {**tables, **{n: np.frombuffer(b, np.uint8) for n, b in stored.items()}})

    def _value(self, name: str) -> Any:
        if name not in self and name not in self._defaults:
            hint = _HINTS.get(name, f"Check --scheme, or add `--set {name}=VALUE`.")
            raise UsageError(
                f"{self._file if self._file.name else 'The command'} does not give {name}. {hint}"
            )
        self._read.add(name)
        return self._fields[name] if name in self else self._defaults[name]

    def _check(self, name: str, fit: bool, wanted: str, hint: str = "") -> None:
        if not fit:
            raise UsageError(f"For this scheme, {name} must be {wanted}. {hint}".strip())


def exported_scheme(file: Path) -> str:
    """That of the key from which `file` was exported, if it was."""
    return str(exported_settings(file).get("scheme", ""))


def exported_settings(file: Path) -> dict[str, Any]:
    """What `auditor key export` wrote beside a maker's file, if anything."""
    beside = file.with_suffix(SETTINGS_SUFFIX)
    return _fields_of(beside, _bytes_of(beside)) if beside.is_file() else {}


def optional(module: str, purpose: str) -> Any:
    with needs_extra("tokens", purpose):
        return import_module(module)


def _fields_of(file: Path, content: bytes) -> dict[str, Any]:
    try:
        whole = json.loads(content)
        return {**whole.get("watermarking_config", whole)}
    except (ValueError, RecursionError, AttributeError, TypeError):
        raise UsageError(f"{file} is not a JSON object of watermark settings.") from None


def _bytes_of(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise UsageError(f"{file} is over {MAX_BYTES >> 20} MB, which no watermark's settings are.")
    return content
