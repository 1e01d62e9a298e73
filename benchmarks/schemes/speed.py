"""Each detector beside its makers', on the same texts and one thread, and whether their scores agree."""

import argparse
import os
import time
from pathlib import Path

import numpy as np

from auditor import Auditor
from benchmarks.schemes import corpus, makers
from benchmarks.tables import publish, table


def timed(detect, texts):
    """Milliseconds of CPU time a text, and the scores. The first call loads the models, and is not timed."""
    detect(" ".join(corpus.texts("prompts")[:10]))
    start = time.process_time()
    scores = [detect(text) for text in texts]
    return 1000 * (time.process_time() - start) / len(texts), scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--markllm", type=Path, required=True, help="a clone of THU-BPM/MarkLLM")
    checkout, rows = parser.parse_args().markllm, []
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    import torch
    from threadpoolctl import threadpool_limits

    torch.set_num_threads(1)
    threadpool_limits(1)
    for name in list(corpus.NAMES)[:-1]:
        texts = corpus.texts(name)[: None if name in corpus.TOKEN_LEVEL else 6]
        texts = [text.replace("\xa0", " ") for text in texts]  # we would clean these, and the makers not
        auditor = Auditor([corpus.key(name)], workers=1)
        ours, our_scores = timed(lambda text, auditor=auditor: auditor.scan_text(text).published_z, texts)
        theirs, their_scores = timed(makers.detector(corpus.config(name), checkout), texts)
        equal = np.isclose(np.array(our_scores, float), their_scores).sum()
        speed = [f"{ours:.1f} ms", f"{theirs:.1f} ms", f"{theirs / ours:.1f}×"]
        rows.append([corpus.NAMES[name], *speed, f"{equal} of {len(texts)}"])
    publish(corpus.PAGE, "speed", table(["Scheme", "Ours", "Makers'", "Ratio", "Equal scores"], rows))


if __name__ == "__main__":
    main()
