"""How often accounts, and essays that were pasted together from several answers, are found."""

from benchmarks.evaluation import texts
from benchmarks.evaluation.chat import VARIANTS
from benchmarks.evaluation.pasted import account, essay, rate
from benchmarks.evaluation.trials import percent
from benchmarks.tables import publish, table

TRIALS = 100


def shares(_, rng):
    chat, base = texts.corpus("held-out", "larger"), texts.corpus("base-held-out")
    essays = texts.essays(chat)
    # Marked pieces, sentences in each, unmarked pieces, and sentences passed over before each.
    cases = {
        "Chat account: 20 posts of 3 sentences": (account, chat, 20, 3),
        "Chat account: 10 posts of 2 among 20 unmarked": (account, chat, 10, 2, 20),
        "Chat essay: four openings of 4 sentences among four unmarked paragraphs": (essay, essays, 4, 4, 4),
        "Chat essay: four middles of 6, from sentence 9 on, among four unmarked": (essay, essays, 4, 6, 4, 8),
        "Chat essay: eight middles of 6, and nothing else": (essay, essays, 8, 6, 0, 8),
        "Base-model account: 10 posts of 2": (account, base, 10, 2),
        "Base-model account: the same among 20 unmarked": (account, base, 10, 2, 20),
        "Base-model essay: four openings of 4 among four unmarked": (essay, base, 4, 4, 4),
        "Base-model essay: four middles of 4, from sentence 5 on, among four unmarked": (
            essay,
            base,
            4,
            4,
            4,
            4,
        ),
    }
    rows = []
    for name, (join, answers, *sizes) in cases.items():
        rows.append(
            [name, *(percent(rate(join, answers, variant, rng, sizes, TRIALS)) for variant in VARIANTS)]
        )
        print(rows[-1], flush=True)
    publish("evaluation.md", "pooled", table(["", "Offline-marked", "Online-marked"], rows))
