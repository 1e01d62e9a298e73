"""Every scheme at a 1% false-positive rate, untouched and reworded; and the hybrid beside its halves."""

import numpy as np

from auditor.sentences import split_text
from benchmarks import data
from benchmarks.schemes import corpus, makers
from benchmarks.schemes.corpus import flagged, scan
from benchmarks.tables import publish, table


def cosine(originals, rewordings):
    pairs = [
        [data.vectors(split_text(text)) for text in pair] for pair in zip(originals, rewordings, strict=True)
    ]
    return np.concatenate([(before @ after.T).max(1) for before, after in pairs]).mean()


def cut(text, name):
    if name in corpus.TOKEN_LEVEL:
        return makers.tokenizer().decode(makers.tokenizer().encode(text)[:200])
    return " ".join(split_text(text)[:12])


def percent(count, among):
    return f"{count / len(among):.0%}"


def compare(human):
    rows, prompts = [], corpus.texts("prompts")
    for name, title in corpus.NAMES.items():
        auditor, texts = (
            corpus.auditor(corpus.key(name)),
            [corpus.texts(name), corpus.texts(f"{name}.reworded")],
        )
        unmarked = scan(auditor, [cut(text, name) for text in human], prompts[:1] * len(human))
        unmarked = [finding for finding in unmarked if finding.p_value]
        threshold = np.quantile([finding.published_z for finding in unmarked], 0.99)
        marked = [scan(auditor, some, prompts) for some in texts]
        counts = [flagged(findings, alpha) for alpha in (0.01, 0.0001) for findings in marked]
        counts += [sum((finding.published_z or 0) > threshold for finding in findings) for findings in marked]
        cells = [percent(count, prompts) for count in counts]
        pairs = [" / ".join(cells[first : first + 2]) for first in (0, 2, 4)]
        rows.append([title, *pairs, f"{cosine(*texts):.2f}"])
    header = [
        "Scheme",
        "Ours at 1%",
        "Ours at 0.01%",
        "Makers' z at 1%",
        "Cosine",
    ]
    publish(corpus.PAGE, "schemes", table(header, rows))


def hybrid(human):
    whole, reworded = corpus.texts("hybrid"), corpus.texts("hybrid.reworded")
    sentences = [split_text(text) for text in whole]
    kinds = {
        "The first 3 sentences": [" ".join(some[:3]) for some in sentences],
        "Each later 3": [" ".join(some[at : at + 3]) for some in sentences for at in range(3, 15, 3)],
        "16 sentences": whole,
        f"16 sentences, reworded (cosine {cosine(whole, reworded):.2f})": reworded,
        "Unmarked web text, 3 sentences": [" ".join(split_text(text)[:3]) for text in human],
    }
    auditors = [corpus.auditor(corpus.key(name)) for name in ("hybrid", "pmark", "green-red")]
    rows = [
        [
            kind,
            len(texts),
            *(f"{flagged(scan(auditor, texts), 0.01) / len(texts):.1%}" for auditor in auditors),
        ]
        for kind, texts in kinds.items()
    ]
    publish(corpus.PAGE, "hybrid", table(["Text", "Texts", "Hybrid", "PMark alone", "Green-Red alone"], rows))


if __name__ == "__main__":
    texts = [record["text"] for record in data.records(data.parser(__doc__).parse_args().data, "human")]
    compare(texts)
    hybrid(texts)
