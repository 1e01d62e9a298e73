"""PMark keys in and out: drawn afresh, read from a generator's files, written for one."""

import io
import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from auditor.encoder import DEFAULT_ENCODER, EncoderId, identify
from auditor.errors import UsageError
from auditor.keys import Key
from auditor.resampling import ChatTemplate, Sampling
from auditor.resampling.chat import load_template
from auditor.schemes.pmark.payload import CHANNELS, SAMPLING_SETTINGS, Payload, orthonormal_pivots
from auditor.schemes.pmark.secrecy import recover_seed

T = TypeVar("T")

DEFAULT_ROWS = 250
SAMPLING_OPTIONS = {*SAMPLING_SETTINGS, "chat_template", "system_prompt_file"}
OPTIONS = {"channels", "pivot_seed", "pivots", "encoder", *SAMPLING_OPTIONS}
SETTINGS_FILE, PIVOTS_FILE = "settings.json", "pivots.npy"


class _Exported(NamedTuple):
    channels: int
    encoder: EncoderId
    sampling: Sampling
    pivot_seed: int | None


def new_key(
    channels: int = 4,
    *,
    bits: int | None = None,
    encoder: str | EncoderId = DEFAULT_ENCODER,
    sampling: Sampling | None = None,
    name: str = "",
) -> Key:
    """A key from the system's entropy, with `bits` bits (250 rows unless given)."""
    _check_channels(channels)
    identity = identify(encoder) if isinstance(encoder, str) else encoder
    drawn = (
        np.frombuffer(secrets.token_bytes(DEFAULT_ROWS * channels if bits is None else bits), np.uint8) & 1
    )
    pivots = orthonormal_pivots(secrets.randbits(256), identity.dimension, channels)
    return Payload(drawn.astype(np.uint8), pivots, identity, sampling or Sampling()).to_key(name)


def draw_key(options: Mapping[str, str]) -> Key:
    if unknown := options.keys() - {"channels", "bits", "encoder", *SAMPLING_OPTIONS}:
        raise UsageError(f"A PMark key has no setting {', '.join(sorted(unknown))}. Check --scheme.")
    sizes: dict[str, Any] = {
        name: _number(options, name, int) for name in ("channels", "bits") if name in options
    }
    return new_key(**sizes, encoder=options.get("encoder", DEFAULT_ENCODER), sampling=sampling_from(options))


def sampling_from(options: Mapping[str, str], known: Sampling | None = None) -> Sampling:
    """`known`, or else the defaults, changed by those of SAMPLING_OPTIONS that the user gave."""
    changes: dict[str, Any] = {
        name: _number(options, name, type(getattr(Sampling, name)))
        for name in SAMPLING_SETTINGS
        if name in options
    }
    system_file = options.get("system_prompt_file")
    if "chat_template" in options:
        system_prompt = _read_system_prompt(Path(system_file)) if system_file else None
        changes["chat"] = load_template(options["chat_template"], system_prompt)
    elif system_file:
        raise UsageError("--system-prompt-file needs --chat-template.")
    return replace(known or Sampling(), **changes)


def import_key(file: Path, options: Mapping[str, str]) -> Key:
    """What `export_key` wrote beside `file` stands in for the options that are not given."""
    if unknown := options.keys() - OPTIONS:
        raise UsageError(f"A PMark key has no setting {', '.join(sorted(unknown))}.")
    exported = _read_settings(file.with_name(SETTINGS_FILE))
    if exported:
        pivots_file = {} if "pivot_seed" in options else {"pivots": str(file.with_name(PIVOTS_FILE))}
        options = {"channels": str(exported.channels), **pivots_file, **options}
    if "channels" not in options:
        raise UsageError("Give --channels: the generator's channel count cannot be told from its bits.")
    if ("pivot_seed" in options) == ("pivots" in options):
        raise UsageError("Give either --pivot-seed or --pivots FILE.npy, as the generator had them.")
    channels = _check_channels(_number(options, "channels", int))
    if exported and "encoder" not in options:
        encoder = exported.encoder
    else:
        encoder = identify(options.get("encoder", DEFAULT_ENCODER))
    if "pivots" in options:
        pivots = _read_pivots(Path(options["pivots"]), encoder.dimension, channels)
        seed = exported.pivot_seed if exported else None
        if seed is None or not np.allclose(orthonormal_pivots(seed, *pivots.shape), pivots, atol=1e-5):
            seed = recover_seed(pivots)
    else:
        if (seed := _number(options, "pivot_seed", int)) < 0:
            raise UsageError("The pivot seed cannot be negative.")
        pivots = orthonormal_pivots(seed, encoder.dimension, channels)
    generator = sampling_from(options, exported.sampling if exported else None)
    return Payload(_read_bits(file, channels), pivots, encoder, generator, seed).to_key()


def export_key(key: Key) -> Mapping[str, bytes]:
    payload, settings = Payload.of(key), dict(key.settings)
    if payload.pivot_seed is not None:
        settings["pivot_seed"] = str(payload.pivot_seed)  # too large for most readers' numbers
    if isinstance(payload.sampling.chat, ChatTemplate):
        settings["chat"] = asdict(payload.sampling.chat)
    pivots = io.BytesIO()
    np.save(pivots, payload.pivots)
    return {
        "secret_mbit.json": json.dumps(payload.bits.tolist()).encode(),
        PIVOTS_FILE: pivots.getvalue(),
        SETTINGS_FILE: json.dumps(settings, indent=1).encode(),
    }


def sampling(key: Key) -> Sampling:
    return Payload.of(key).sampling


def describe(key: Key) -> Mapping[str, str]:
    payload = Payload.of(key)
    return {
        "Channels": str(payload.channels),
        "Length": f"{len(payload.bits)} bits",
        "Encoder": payload.encoder.name,
        "Encoder revision": payload.encoder.revision,
        "Generator": "chat model" if payload.sampling.chat else "no chat template",
        "Sampling": f"temperature {payload.sampling.temperature:g}, top-p {payload.sampling.top_p:g}",
    }


def alternatives(key: Key) -> list[Key]:
    others = Payload.of(key).other_channel_counts()
    return [other.to_key(f"--channels {other.channels}") for other in others]


def _check_channels(channels: int) -> int:
    if channels not in CHANNELS:
        raise UsageError(f"A key has from {CHANNELS[0]} to {CHANNELS[-1]} channels.")
    return channels


def _number(options: Mapping[str, str], name: str, kind: Callable[[str], T]) -> T:
    try:
        return kind(options[name])
    except ValueError:  # its message would repeat the value, which may be the seed
        wanted = "a whole number" if kind is int else "a number"
        raise UsageError(f"The {name.replace('_', ' ')} must be {wanted}.") from None


def _read_settings(file: Path) -> _Exported | None:
    """None where there is no such file, or it is another program's."""
    try:
        stored = json.loads(file.read_bytes()) if file.is_file() else None
        if not isinstance(stored, dict) or not stored.keys() >= {"channels", "encoder", "sampling"}:
            return None
        chat = (
            ChatTemplate(*(str(stored["chat"][part]) for part in ("before", "after")))
            if "chat" in stored
            else None
        )
        numbers = {name: stored["sampling"][name] + 0 for name in SAMPLING_SETTINGS}
        seed = abs(int(stored["pivot_seed"])) if "pivot_seed" in stored else None
        return _Exported(
            stored["channels"], EncoderId(**stored["encoder"]), Sampling(**numbers, chat=chat), seed
        )
    except (KeyError, TypeError, ValueError, RecursionError):
        raise UsageError(f"{file} is damaged. Export the key again, or move this file away.") from None


def _read_system_prompt(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig").strip()
    except UnicodeError:
        raise UsageError(f"Save {file} as UTF-8.") from None


def _read_bits(file: Path, channels: int) -> NDArray[np.uint8]:
    wrong = UsageError(f"{file} is not a JSON list of bits (0 and 1), as PMark's secret_mbit.json is.")
    try:
        bits = np.array(json.loads(file.read_bytes()))
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise wrong from None
    if bits.ndim not in (1, 2) or bits.dtype.kind not in "bif" or not np.isin(bits, (0, 1)).all():
        raise wrong
    if bits.ndim == 2 and bits.shape[1] != channels:
        raise UsageError(f"{file} holds rows of {bits.shape[1]} bits, but --channels is {channels}.")
    return bits.astype(np.uint8).ravel()


def _read_pivots(file: Path, dimension: int, channels: int) -> NDArray[np.float32]:
    try:
        with file.open("rb") as stream:
            pivots = np.lib.format.read_array(stream).astype(np.float32)
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, TypeError):
        raise UsageError(f"{file} is not a NumPy .npy file of numbers.") from None
    if pivots.shape not in ((dimension, channels), (channels, dimension)):
        raise UsageError(
            f"{file} has the shape {pivots.shape}. This encoder and --channels need {(dimension, channels)}."
        )
    return pivots if pivots.shape == (dimension, channels) else pivots.T
