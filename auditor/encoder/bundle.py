"""Every encoder on this machine as one ZIP file, for a machine without a network."""

import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from auditor.encoder import profiles, store
from auditor.encoder.profiles import PROFILE, Profile
from auditor.encoder.protocol import EncoderId
from auditor.errors import UsageError

PROFILE_BYTES = 1 << 16


def pack(path: Path) -> list[EncoderId]:
    if path.exists():
        raise UsageError(f"{path} exists already. Name a new file.")
    packed = [profiles.built_in(), *reversed(profiles.exported())]
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch, path.name)
        with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            for profile in packed:
                folder = store.fetch(profile.identity, screen=False)
                archive.writestr(f"{folder.name}/{PROFILE}", profile.dumps())
                for name in profile.given:
                    archive.write(folder / name, f"{folder.name}/{name}")
        draft.replace(path)
    return [profile.identity for profile in packed]


def install(path: Path) -> list[EncoderId]:
    try:
        with zipfile.ZipFile(path) as archive:
            folders = [
                name.removesuffix(PROFILE) for name in archive.namelist() if name.endswith(f"/{PROFILE}")
            ]
            if not folders:
                raise ValueError("it holds no encoder")
            return [_install(archive, folder) for folder in folders]
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
        raise UsageError(f"{path} is not a usable bundle: {error}. Make or copy it again.") from error


def _install(archive: zipfile.ZipFile, folder: str) -> EncoderId:
    with archive.open(folder + PROFILE) as member:
        profile = Profile.loads(member.read(PROFILE_BYTES))
    if profile.built_in:
        profile = profiles.built_in()  # trust this release's hashes, not the bundle's
    with store.staging(profile) as drafts:
        for name in profile.given:
            with archive.open(folder + name) as member, (drafts / name).open("wb") as draft:
                shutil.copyfileobj(member, draft)
        store.admit(profile, drafts, profile.given)
    store.fetch(profile.identity)
    return profile.identity
