"""The `auditor` command: one module a subcommand, which only parses, calls and prints."""

import os

# Before NumPy loads: its idle threads would spin on the cores that the encoder's workers need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from auditor.cli.group import main

__all__ = ["main"]
