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


def claimed(system, python, extra):
    """What the README promises."""
    if system.startswith("macOS 13") and python == "3.14":  # no onnxruntime
        return False
    return not (system.endswith("Intel") and extra in ("export", "ray", "tokens"))  # no torch, no Ray


def resolve(system, python, *options, requirements=None):
    platform, macos = SYSTEMS[system]
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate"]
    command += ["--python-platform", platform, "--python-version", python, *options]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos or "13.0"}
    return subprocess.run(
        command, input=requirements, env=environment, capture_output=True, text=True, timeout=120
    )


def problem(system, python, extra):
    chosen = resolve(system, python, PROJECT, *(["--extra", extra] if extra else []))
    if not chosen.returncode:
        chosen = resolve(system, python, "-", "--no-deps", "--only-binary=:all:", requirements=chosen.stdout)
    return f"{system}, Python {python}, {extra or 'base'}: {chosen.stderr}" if chosen.returncode else None


def main():
    extras = tomllib.loads(PROJECT.read_text("utf-8"))["project"]["optional-dependencies"].keys() - DEVELOPERS
    cases = [case for case in product(SYSTEMS, PYTHONS, ["", *sorted(extras)]) if claimed(*case)]
    with ThreadPoolExecutor(4) as pool:
        problems = list(filter(None, pool.map(problem, *zip(*cases, strict=True))))
    print(*problems, f"{len(cases) - len(problems)} of {len(cases)} installs need only wheels.", sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
