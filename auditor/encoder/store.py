"""An encoder's files in the user's cache. A file gets its name only when it is whole and checked."""

import hashlib
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from auditor.encoder import profiles
from auditor.encoder.profiles import PROFILE, Profile
from auditor.encoder.protocol import EncoderId
from auditor.encoder.screen import works_from, write_weights
from auditor.errors import UsageError


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def intact(profile: Profile, name: str) -> bool:
    path = profile.folder / name
    return path.is_file() and sha256(path) == profile.files[name]


def check(profile: Profile, names: Iterable[str]) -> None:
    for name in names:
        if not intact(profile, name):
            remedy = "Run `auditor model fetch`" if profile.built_in else "Export the encoder again"
            raise UsageError(
                f"{profile.folder / name} is missing or damaged. {remedy}, or install it from a bundle."
            )


@contextmanager
def staging(profile: Profile) -> Iterator[Path]:
    """An empty folder for drafts, which one process holds at a time."""
    from filelock import FileLock

    drafts = profile.folder / "partial"
    profile.folder.mkdir(exist_ok=True)
    with FileLock(profile.folder / "lock"):
        shutil.rmtree(drafts, ignore_errors=True)  # left by a run that was killed
        drafts.mkdir()
        try:
            yield drafts
        finally:
            shutil.rmtree(drafts, ignore_errors=True)


def admit(profile: Profile, drafts: Path, names: Iterable[str]) -> None:
    """Move drafts into the encoder's folder, unless one differs from the profile."""
    names = list(names)
    for name in names:
        if sha256(drafts / name) != profile.files[name]:
            raise UsageError(f"{name} of {profile.identity.name} has the wrong SHA-256, so it was not kept.")
    if not profile.built_in:
        (drafts / PROFILE).write_bytes(profile.dumps())
        names.append(PROFILE)  # last, since it makes the encoder known
    for name in names:
        (drafts / name).replace(profile.folder / name)


def fetch(identity: EncoderId, *, screen: bool = True) -> Path:
    """Check an encoder's files, replace what is missing or damaged, and return their folder."""
    profile = profiles.find(identity)
    if not profile.built_in:
        check(profile, profile.files)
        return profile.folder
    try:
        if not all(intact(profile, name) for name in profile.given):
            _complete(profile)
        if screen and not intact(profile, profile.screen):
            make_screen(profile)
    except OSError as error:
        raise UsageError(
            f"Could not complete the encoder in {profile.folder}: {error.strerror}. "
            "Run `auditor model fetch` once with the right and the room to write there."
        ) from error
    return profile.folder


def make_screen(profile: Profile) -> None:
    """Its weights are kept only if they come out right and pass the self-test."""
    name = profile.screen
    with staging(profile) as drafts:
        if intact(profile, name):  # made by the process that held the lock
            return
        check(profile, [profile.weights])
        write_weights(profile.folder, drafts / name)
        if sha256(drafts / name) == profile.files[name] and works_from(drafts):
            (drafts / name).replace(profile.folder / name)


def _complete(profile: Profile) -> None:
    with staging(profile) as drafts:
        for name in profile.given:
            if not intact(profile, name):
                _download(profile, drafts / name)
                admit(profile, drafts, [name])


def _download(profile: Profile, draft: Path) -> None:
    from huggingface_hub import hf_hub_download

    identity = profile.identity
    print(f"Fetching {draft.name} of {identity.name}, once.", file=sys.stderr)
    try:
        hf_hub_download(identity.name, draft.name, revision=identity.revision, local_dir=draft.parent)
    except Exception as error:
        raise UsageError(
            f"Could not fetch the encoder {identity.name}: {error} On a machine without a network, run "
            "`auditor model bundle` on another, and `auditor model install` here."
        ) from error
