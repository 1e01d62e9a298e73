"""How much of the writer's own text, and of the marked text, is highlighted."""

import numpy as np

from auditor.schemes.pmark import highlights
from benchmarks import data
from benchmarks.corpus import store
from benchmarks.evaluation import pasted, texts
from benchmarks.evaluation.trials import detected, percent, prose_of, text_of
from benchmarks.tables import publish, table

KEYS = 6


def with_own_words(answer, others, rng):
    """The text with a personal paragraph and three sentences put in, and which of its characters those are.

    An essay gets words on its own topic. Another text gets sentences of `others`.
    """
    strangers = [
        other.sentences[-1].strip() for other in rng.permutation([o for o in others if o is not answer])
    ]
    paragraph, *singles = store.edited("own").get(answer.id) or [" ".join(strangers[:2]), *strangers[2:5]]
    breaks = [i for i, sentence in enumerate(answer.sentences) if i and sentence.startswith("\n\n")]
    place = rng.choice(breaks or range(2, len(answer.sentences) - 1))
    added = dict(zip(rng.choice(range(1, len(answer.sentences)), 3, replace=False), singles, strict=True))
    pieces = []
    for i, sentence in enumerate(answer.sentences):
        pieces += [(f" {added[i]}", True)] if i in added else []
        pieces += (
            [(f"\n\n{paragraph}", True), (f"\n\n{sentence.lstrip()}", False)]
            if i == place
            else [(sentence, False)]
        )
    return "".join(text for text, _ in pieces), np.repeat(
        [own for _, own in pieces], [len(text) for text, _ in pieces]
    )


def shares(folder, rng):
    chat, base = texts.corpus("held-out", "larger"), texts.authors(folder)

    def inserted(answers, variant):
        for answer in answers:
            written, own = with_own_words(answer, base, rng)
            for key in list(zip(*answer.keys(variant, texts.KEYS, rng), strict=True))[:KEYS]:
                yield written, own, key, data.vectors

    def put_together(join, answers, variant, *sizes):
        for _ in range(40):
            pieces = pasted.pieces(answers, variant, key := pasted.fresh_key(rng), rng, *sizes)
            own = np.repeat([not marked for _, marked in pieces], [len(text) + 2 for text, _ in pieces])
            yield join(pieces), own, key, store.pool_vectors

    kinds = {
        "Chat essay, with a personal paragraph and three sentences put in": lambda v: inserted(
            texts.essays(chat), v
        ),
        "Base-model text of 12 sentences, likewise": lambda v: inserted(base, v),
        "Chat: four openings of 5 sentences among four unmarked paragraphs": lambda v: put_together(
            pasted.essay, texts.essays(chat), v, 4, 5, 4
        ),
        "Chat account: 15 posts of 3 sentences among 15 unmarked": lambda v: put_together(
            pasted.account, chat, v, 15, 3, 15
        ),
    }
    rows = [[name, *(_cell(trials(v)) for v in ("offline-best", "online"))] for name, trials in kinds.items()]
    publish("evaluation.md", "highlights", table(["Text", "Offline-marked", "Online-marked"], rows))


def _cell(trials):
    """Over the texts that are detected, and the characters that are not white space."""
    shown, owns = [], []
    for document, own, key, encode in trials:
        prose, text = prose_of(document), text_of(document, encode)
        if detected(text, key, encode=encode).all():
            lit, visible = (
                np.zeros(len(own), bool),
                [i for i, c in enumerate(prose.document.text) if not c.isspace()],
            )
            for start, end in highlights.locate(prose, text, *key).spans:
                lit[start:end] = True
            shown += list(lit[visible])
            owns += list(own[visible])
    shown, owns = np.array(shown), np.array(owns)
    return f"{percent(shown[~owns])} / {percent(shown[owns])}"
