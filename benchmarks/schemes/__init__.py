"""The schemes side by side, and beside their makers' detectors. docs/schemes-measured.md has the commands."""
