"""What is found of vLLM's and SGLang's marks in the held-out chat answers, beside the makers' detectors.

It needs the wheels (see wheels.py), and LibreOffice's `soffice` on PATH.
"""

from collections import defaultdict
from itertools import cycle, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from auditor import Auditor
from auditor.documents import from_text, group_of, read
from auditor.schemes.common import scores
from auditor.schemes.common.vocabulary import stored_tokenizer
from benchmarks import data, office
from benchmarks.schemes import answers, corpus, wheels
from benchmarks.schemes.passages import haystacks
from benchmarks.tables import publish, table

ALPHA = 1e-4
WHOLE, SHORT, BURIED = "Whole answers", "50 words", "200 tokens among 3,000 words"
AVERAGE_CLASS = int(abs(scores.FREEDOM - 1).argmin())
SAVED = {"docx": "Pasted into Word", "pdf": "Printed to PDF"}


def stretches(text, length):
    """Consecutive runs of `length` words, with their line breaks."""
    words = text.replace("\n", "\n ").split(" ")
    places = [place for place, word in enumerate(words) if word.strip()]
    bounds = zip(places[::length], places[length::length], strict=False)
    return [" ".join(words[start:end]).replace("\n ", "\n").strip() for start, end in bounds]


def cases(texts, tokenizer, around):
    """Row -> its cases, each a text or an account's posts. `texts` share one key."""
    passages = [
        tokenizer.decode(tokenizer.encode(text).ids[at : at + 200]) for text in texts for at in (0, 200)
    ]
    passages = [each for each in passages if len(tokenizer.encode(each)) >= 195]
    accounts = list(zip(*(stretches(text, 25) for text in texts), strict=False))
    return {
        WHOLE: texts,
        "Every tenth word deleted": [
            " ".join(word for place, word in enumerate(text.split(" ")) if place % 10 != 9) for text in texts
        ],
        "100 words": [each for text in texts for each in stretches(text, 100)],
        SHORT: [each for text in texts for each in stretches(text, 50)],
        "25 words": [each for text in texts for each in stretches(text, 25)],
        "200 tokens alone": passages,
        BURIED: [passage.join(next(around)) for passage in passages],
        "Accounts of eight 25-word posts": accounts,
    }


def our_p_values(auditor, items):
    return [each.finding.p_value or 1 for each in auditor.examine_batch(list(items))]


def document(case):
    if isinstance(case, str):
        return from_text(case, "text")
    return group_of("account", [from_text(post, "post") for post in case])


def save_as_people_do(records, folder):
    """The Markdown is rendered, as in a chat window, and goes through a word processor."""
    pages = [folder / f"{place}.html" for place in range(len(records))]
    for page, record in zip(pages, records, strict=True):
        page.write_text(office.web_page(record["text"]), "utf-8")
    office.convert(pages, "docx:MS Word 2007 XML", folder)
    office.convert([page.with_suffix(".docx") for page in pages], "pdf", folder)


def measure(records, around, folder):
    """{row: {mark: p-values}}, ours and the makers'. They are given an account's posts as one text."""
    ours, theirs = (defaultdict(lambda: defaultdict(list)) for _ in range(2))
    for config, own in groupby(range(len(records)), lambda place: records[place]["config"]):
        places = list(own)
        mark = records[places[0]]["mark"]
        key, makers = answers.key(mark, config), wheels.detector(answers.server(mark), config)
        auditor, tokenizer = Auditor([key]), stored_tokenizer(key.tables["tokenizer"].tobytes())
        rows = cases([records[place]["text"] for place in places], tokenizer, around)
        for row, some in rows.items():
            ours[row][mark] += our_p_values(auditor, map(document, some))
            theirs[row][mark] += [makers(tokenizer.encode(document(case).text).ids)[2] for case in some]
        with patch.object(scores, "token_classes", lambda _, ngrams: np.full(len(ngrams), AVERAGE_CLASS)):
            for row in (SHORT, BURIED):
                ours[f"{row}, unweighted"][mark] += our_p_values(auditor, map(document, rows[row]))
        for suffix, row in SAVED.items():
            ours[row][mark] += our_p_values(auditor, read([Path(folder, f"{p}.{suffix}") for p in places]))
    return ours, theirs


def found(p_values):
    return f"{100 * np.mean(np.less_equal(p_values, ALPHA)):.0f}"


def main():
    parser = data.parser(__doc__)
    parser.add_argument("--part", default="held-out")
    arguments = parser.parse_args()
    around = cycle(haystacks(record["text"] for record in data.records(arguments.data, "human")))
    with TemporaryDirectory() as folder:
        save_as_people_do(records := answers.records(arguments.part), Path(folder))
        ours, theirs = measure(records, around, folder)
    rows = []
    for row in dict.fromkeys([WHOLE, *SAVED.values(), *ours]):
        sides = [side[row] for side in (ours, theirs) if row in side]
        every = [[each for some in side.values() for each in some] for side in sides]
        cells = ["/".join(found(side[mark]) for side in sides) for mark in answers.MARKS]
        rows.append([row, len(every[0]), *cells, "/".join(map(found, every))])
    whole, *saved = (
        np.log(np.concatenate(list(ours[row].values()))).sum() for row in (WHOLE, *SAVED.values())
    )
    kept = "Word keeps {:.0%} of the evidence (log p), and PDF {:.0%}.".format(*np.divide(saved, whole))
    header = ["Text", "Cases", *answers.MARKS.values(), "All"]
    publish(corpus.PAGE, "servers", f"{table(header, rows)}\n\n{kept}")


if __name__ == "__main__":
    main()
