"""Checks that `pip install` has wheels to take on each system, and so compiles nothing. Run `make wheels`.

uv resolves as pip would there, source archives included. Then each version that it chose must have a wheel.
pip's own `--platform` will not do, since it reads the environment markers of this machine.
"""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

PROJECT = Path(__file__).parent.parent / "pyproject.toml"
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = {  # uv's name, and the version of macOS
    "Linux x86-64": ("x86_64-manylinux_2_28", ""),
    "Linux Arm": ("aarch64-manylinux_2_28", ""),
    "Windows x86-64": ("x86_64-pc-windows-msvc", ""),
    "macOS 14 Arm": ("aarch64-apple-darwin", "14.0"),
    "macOS 13 Arm": ("aarch64-apple-darwin", "13.0"),
    "macOS 13 Intel": ("x86_64-apple-darwin", "13.0"),
}
DEVELOPERS = {"test", "full"}
NOT_ON_INTEL_MACS = {"export", "ray", "tokens"}  # torch and Ray have left them


def claims():
    """What the README promises: (system, Python, extras), for the base install and for all extras."""
    extras = tomllib.loads(PROJECT.read_text("utf-8"))["project"]["optional-dependencies"].keys() - DEVELOPERS
    for system, python in product(SYSTEMS, PYTHONS):
        if not (system.startswith("macOS 13") and python == "3.14"):  # no onnxruntime
            yield system, python, []
            yield system, python, sorted(extras - NOT_ON_INTEL_MACS if system.endswith("Intel") else extras)


def resolve(system, python, *options, requirements=None):
    platform, macos = SYSTEMS[system]
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate"]
    command += ["--python-platform", platform, "--python-version", python, *options]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos or "13.0"}
    return subprocess.run(
        command, input=requirements, env=environment, capture_output=True, text=True, timeout=600
    )


def has_wheels(system, python, extras):
    chosen = resolve(system, python, PROJECT, *(f"--extra={extra}" for extra in extras))
    if not chosen.returncode:
        chosen = resolve(system, python, "-", "--no-deps", "--only-binary=:all:", requirements=chosen.stdout)
    outcome = chosen.stderr if chosen.returncode else "wheels"
    print(f"{system}, Python {python}, {' '.join(extras) or 'base'}: {outcome}", flush=True)
    return not chosen.returncode


def main():
    with ThreadPoolExecutor(4) as pool:
        sys.exit(not all(list(pool.map(lambda claim: has_wheels(*claim), claims()))))


if __name__ == "__main__":
    main()
