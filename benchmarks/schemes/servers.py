"""What is found of vLLM's and SGLang's marks in the held-out chat answers, beside the makers' detectors.

python -m benchmarks.schemes.servers --data FOLDER    needs LibreOffice, and the wheels of `make test-full`
"""

import time
from collections import defaultdict
from itertools import chain, cycle, groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor import Auditor
from auditor.documents import from_text, group_of, read
from auditor.schemes.common.vocabulary import stored_tokenizer
from benchmarks import data
from benchmarks.schemes.common import PAGE, WORDS, haystacks, p_values, percent, web_texts
from benchmarks.tables import publish, table
from tests.documents import office
from tests.schemes import answers, wheels

WHOLE = "Whole answers"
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
        "50 words": [each for text in texts for each in stretches(text, 50)],
        "25 words": [each for text in texts for each in stretches(text, 25)],
        "200 tokens alone": passages,
        f"200 tokens among {WORDS:,} words": [passage.join(next(around)) for passage in passages],
        "Accounts of eight 25-word posts": accounts,
    }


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
            ours[row][mark] += p_values(auditor, map(document, some))
            theirs[row][mark] += [makers(tokenizer.encode(document(case).text).ids)[2] for case in some]
        for suffix, row in SAVED.items():
            ours[row][mark] += p_values(auditor, read([Path(folder, f"{p}.{suffix}") for p in places]))
    return ours, theirs


def speed(records):
    """Answers a CPU second, under one of their keys."""
    auditor = Auditor([answers.key(records[0]["mark"], records[0]["config"])])
    start = time.process_time()
    p_values(auditor, (document(record["text"]) for record in records))
    return len(records) / (time.process_time() - start)


def main():
    around = cycle(haystacks(web_texts(data.parser(__doc__).parse_args().data)))
    with TemporaryDirectory() as folder:
        save_as_people_do(records := answers.records("held-out"), Path(folder))
        ours, theirs = measure(records, around, folder)
    rows = []
    for row in dict.fromkeys([WHOLE, *SAVED.values(), *ours]):
        every = [list(chain(*side[row].values())) for side in (ours, theirs)]
        cells = [percent(ours[row][mark]) for mark in answers.MARKS]
        rows.append([row, len(every[0]), *cells, *(percent(each) if each else "" for each in every)])
    header = ["Text", "Cases", *answers.MARKS.values(), "All", "Makers' detectors"]
    rate = f"One core scans about {round(speed(records), -1):.0f} whole answers a second."
    publish(PAGE, "servers", f"{table(header, rows)}\n\n{rate}")


if __name__ == "__main__":
    main()
