"""The research schemes, PMark and the hybrid: untouched, reworded, and among unmarked text.

python -m benchmarks.schemes.comparison --data FOLDER
"""

from auditor import Auditor
from auditor.documents import from_text
from benchmarks import data
from benchmarks.schemes.common import PAGE, WORDS, haystacks, p_values, percent, web_texts
from benchmarks.tables import publish, table
from tests.schemes import corpus

LOOSE = 0.01


def cells(name, around):
    auditor = Auditor([corpus.key(name)], alpha=LOOSE, exact=True, encoders=data.StoredEncoder)
    marked = corpus.texts(name)
    for texts in (marked, corpus.texts(f"{name}.reworded"), map(str.join, marked, around)):
        found = p_values(auditor, (from_text(text, "text") for text in texts))
        yield f"{percent(found)} ({percent(found, LOOSE)})"


def main():
    around = list(haystacks(web_texts(data.parser(__doc__).parse_args().data)))
    names = corpus.NAMES | {"hybrid": "PMark with Green-Red"}
    rows = [[title, *cells(name, around)] for name, title in names.items()]
    publish(PAGE, "schemes", table(["Scheme", "Untouched", "Reworded", f"Among {WORDS:,} words"], rows))


if __name__ == "__main__":
    main()
