"""Whether the words that an independent program shows are tested, or else disclosed in a note.

python -m benchmarks.shown FOLDER    PDF by pdftotext; DOCX, ODT and RTF by LibreOffice; HTML by Chromium
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.tables import table
from tests.documents.shown import OUTCOMES, PROGRAMS, outcome, shown_texts, words


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    paths = sorted(path for path in arguments.parse_args().folder.rglob("*") if path.suffix in PROGRAMS)
    counts = defaultdict(Counter)
    for path, shown in shown_texts(paths).items():
        result, missing = outcome(path, shown)
        counts[path.suffix].update({result: 1, "words": len(set(words(shown))), "missing": len(missing)})
        if missing:
            print(path.name, result, len(missing), sorted(missing)[:8])
    rows = [
        [
            f"{suffix[1:].upper()} ({PROGRAMS[suffix]})",
            *map(own.__getitem__, OUTCOMES),
            f"{1 - own['missing'] / own['words']:.2%}",
        ]
        for suffix, own in sorted(counts.items())
    ]
    print(table(["Files", *OUTCOMES, "Words tested"], rows))


if __name__ == "__main__":
    main()
