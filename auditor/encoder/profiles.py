"""Which encoders this machine knows: the built-in one, and those that were exported."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from auditor.encoder.protocol import EncoderId
from auditor.errors import UsageError
from auditor.private import cache_folder

DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"
MEAN_POOLED = "+mean"  # after a name: that model with plain mean pooling in place of its own last steps
FORMAT_VERSION = 1
PROFILE, TOKENIZER, EXACT_GRAPH = "profile.json", "tokenizer.json", "exact.onnx"
SCREEN_GRAPH, RECIPE, SELF_TEST = "screen.onnx", "recipe.onnx", "self-test.json"
PUBLISHED_WEIGHTS, EXPORTED_WEIGHTS = "model.safetensors", "weights.bin"

_PACKAGE = Path(__file__).parents[1]
# A wheel has models/ inside the package, and a checkout beside it.
GRAPHS = (_PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parent) / "models" / "all-mpnet-base-v2"


@dataclass(frozen=True)
class Profile:
    identity: EncoderId
    max_tokens: int
    files: dict[str, str]  # name in the encoder's folder -> SHA-256
    prompt: str = ""  # put before every sentence
    screen: str = ""  # which of the files is made here from the weights; its name changes with its content

    @property
    def built_in(self) -> bool:
        return self.identity.name == DEFAULT_ENCODER

    @property
    def weights(self) -> str:
        return PUBLISHED_WEIGHTS if self.built_in else EXPORTED_WEIGHTS

    @property
    def given(self) -> dict[str, str]:
        """The files that are downloaded, exported or carried. Each machine makes its own screen."""
        return {name: digest for name, digest in self.files.items() if name != self.screen}

    @property
    def folder(self) -> Path:
        label = f"{self.identity.name} {self.identity.sha256}"
        return cache_folder("encoders") / hashlib.sha256(label.encode()).hexdigest()[:16]

    def dumps(self) -> bytes:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2).encode() + b"\n"

    @classmethod
    def loads(cls, content: bytes) -> "Profile":
        """Raises ValueError unless the profile is whole, and names only the files that it should."""
        try:
            fields = json.loads(content)
            if fields.pop("format_version") != FORMAT_VERSION:
                raise ValueError("it was made by a newer release")
            profile = cls(EncoderId(**fields.pop("identity")), **fields)
            expected = {TOKENIZER, profile.weights, profile.screen if profile.built_in else EXACT_GRAPH}
            if set(profile.files) == expected and profile.files[profile.weights] == profile.identity.sha256:
                return profile
        except (AttributeError, KeyError, TypeError, json.JSONDecodeError):
            pass
        raise ValueError("its profile is damaged")


def built_in() -> Profile:
    return Profile.loads((GRAPHS / PROFILE).read_bytes())


def exported() -> list[Profile]:
    """The newest first. One that cannot be read counts as absent, so that it spoils no other."""
    profiles = []
    for path in sorted(cache_folder("encoders").glob(f"*/{PROFILE}"), key=lambda path: -path.stat().st_mtime):
        try:
            profiles.append(Profile.loads(path.read_bytes()))
        except ValueError:
            continue
    return profiles


def full_name(name: str) -> str:
    """A model's folder goes by its own name, as a path would leak into keys and reports."""
    if Path(name).is_dir():
        return Path(name).resolve().name
    return name if "/" in name else f"sentence-transformers/{name}"


def identify(name: str) -> EncoderId:
    for profile in (built_in(), *exported()):
        if profile.identity.name in (name, full_name(name)):
            return profile.identity
    raise UsageError(f"The encoder {name} is not installed. Run `auditor model export {name}` first.")


def find(identity: EncoderId) -> Profile:
    """The weights decide, not the revision: a model's revision also moves when only its README does."""
    for profile in (built_in(), *exported()):
        if (profile.identity.name, profile.identity.sha256) == (identity.name, identity.sha256):
            return profile
    raise UsageError(
        f"The encoder {identity.name} with weights {identity.sha256[:12]} is not installed. Install a "
        f"bundle that holds it, or run `auditor model export {identity.name} --revision {identity.revision}`."
    )
