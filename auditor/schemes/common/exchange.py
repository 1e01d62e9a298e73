"""A key that came from a maker's files, on its way out: exported, described, or varied for `key check`."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.finding import Note
from auditor.keys import Key

CONFIG_FILE, SETTINGS_SUFFIX = "watermark.json", ".settings.json"
# The settings that no maker's file holds: their names as options, and in a key.
OUR_SETTINGS = {name: name for name in ("device", "gpu", "encoder", "tokenizer")}
OUR_SETTINGS["vocab_size"] = "vocabulary_size"

PUBLIC_KEY = Note(
    "public_key",
    "This key is a published example, or small enough to guess. Anyone can forge its mark, so a detection "
    "proves little.",
)
CPU_ONLY = Note(
    "cpu_only",
    "This key finds only text that was marked on a CPU, not on a GPU. Its holder did not state which the "
    "generator used (the setting `device`).",
)


def export_key(key: Key) -> Mapping[str, bytes]:
    """The maker's files, and beside them all else that importing them again takes."""
    stored = {name: table for name, table in key.tables.items() if name.startswith("file:")}
    files = {Path(name.removeprefix("file:")).name: table.tobytes() for name, table in stored.items()}
    ours = {
        option: _plain(key.settings[name]) for option, name in OUR_SETTINGS.items() if key.settings.get(name)
    }
    ours |= {"scheme": key.scheme, "salt": key.tables["salt"].tobytes().hex()}
    files[Path(CONFIG_FILE).stem + SETTINGS_SUFFIX] = json.dumps(ours, indent=1).encode()
    if "tokenizer" in key.tables:
        files["tokenizer.json"] = zlib.decompress(key.tables["tokenizer"].tobytes())
    return files


def describe(key: Key) -> Mapping[str, str]:
    shown = {name: value for name, value in key.settings.items() if name != "public"}
    return {
        name.replace("_", " ").capitalize(): str(_plain(value))
        for name, value in (shown | ({"device": "cpu (not stated)"} if _unstated(key) else {})).items()
    }


def warnings(key: Key) -> tuple[Note, ...]:
    return (PUBLIC_KEY,) * bool(key.settings["public"]) + (CPU_ONLY,) * _unstated(key)


def varied(key: Key, changes: Mapping[str, Mapping[str, Any]]) -> list[Key]:
    """For a scheme's `alternatives`. `changes` maps what --set would be given to the settings that follow."""
    return [
        replace(key, settings={**key.settings, **change}, name=f"--set {option}")
        for option, change in changes.items()
        if not change.items() <= key.settings.items()
    ]


def _plain(setting: Any) -> Any:
    return setting["name"] if isinstance(setting, dict) else setting


def _unstated(key: Key) -> bool:
    """Release 0.2.0 imported keys without a device."""
    return key.settings.get("device", "") is None
