"""PMark keys in and out: drawn afresh, read from a generator's files, written for one."""

import io
import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from auditor.encoder import DEFAULT_ENCODER, EncoderId, identify
from auditor.errors import UsageError
from auditor.keys import Key
from auditor.resampling import Sampling
from auditor.schemes.pmark.payload import CHANNELS, SAMPLING_SETTINGS, Payload, orthonormal_pivots
from auditor.schemes.pmark.secrecy import recover_seed

T = TypeVar("T")

DEFAULT_ROWS = 250
OPTIONS = {"channels", "pivot_seed", "pivots", "encoder", *SAMPLING_SETTINGS}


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


def import_key(file: Path, options: Mapping[str, str]) -> Key:
    if unknown := options.keys() - OPTIONS:
        raise UsageError(f"A PMark key has no setting {', '.join(sorted(unknown))}.")
    if "channels" not in options:
        raise UsageError("Give --channels: the generator's channel count cannot be told from its bits.")
    if ("pivot_seed" in options) == ("pivots" in options):
        raise UsageError("Give either --pivot-seed or --pivots FILE.npy, as the generator had them.")
    channels = _check_channels(_number(options, "channels", int))
    encoder = identify(options.get("encoder", DEFAULT_ENCODER))
    defaults = asdict(Sampling())
    given = {name: _number(options, name, type(defaults[name])) for name in defaults if name in options}
    if "pivots" in options:
        pivots = _read_pivots(Path(options["pivots"]), encoder.dimension, channels)
        seed = recover_seed(pivots)
    else:
        if (seed := _number(options, "pivot_seed", int)) < 0:
            raise UsageError("The pivot seed cannot be negative.")
        pivots = orthonormal_pivots(seed, encoder.dimension, channels)
    return Payload(_read_bits(file, channels), pivots, encoder, Sampling(**given), seed).to_key()


def export_key(key: Key) -> Mapping[str, bytes]:
    payload = Payload.of(key)
    pivots = io.BytesIO()
    np.save(pivots, payload.pivots)
    return {
        "secret_mbit.json": json.dumps(payload.bits.tolist()).encode(),
        "pivots.npy": pivots.getvalue(),
        "settings.json": json.dumps(dict(key.settings), indent=1).encode(),
    }


def describe(key: Key) -> Mapping[str, str]:
    payload = Payload.of(key)
    return {
        "Channels": str(payload.channels),
        "Length": f"{len(payload.bits)} bits",
        "Encoder": payload.encoder.name,
        "Encoder revision": payload.encoder.revision,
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
