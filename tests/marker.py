"""PMark's generator (Huo et al., arXiv 2509.21057), for tests, benchmarks and examples."""

import numpy as np

from auditor.resampling.candidates import QUICK_STOPS, candidates
from auditor.resampling.connection import Connection
from auditor.resampling.server import Server
from auditor.schemes.pmark.payload import Payload
from auditor.schemes.pmark.resampled import median

VARIANTS = ("online", "offline-best", "offline-cascade")


def seeded_key(seed, channels=4):
    """The pivots and rows under which a text was marked."""
    rng = np.random.default_rng(seed)
    pivots = np.linalg.qr(rng.standard_normal((768, channels)))[0].astype(np.float32)
    return pivots, rng.integers(0, 2**channels, 250)


def survivors(variant, cosines, bits):
    """The indices among which the generator draws. `cosines` is [candidate, channel]; `bits` is one row."""
    alive = np.arange(len(cosines))
    if variant == "offline-best":
        matches = ((cosines >= 0) == np.asarray(bits, bool)).sum(1)
        return alive[matches == matches.max()]
    for channel, bit in enumerate(bits):
        values = cosines[alive, channel]
        threshold = {"online": median, "offline-cascade": lambda _: 0}[variant](values)
        kept = alive[(values >= threshold) == bool(bit)]
        # A channel that no candidate can meet is passed over.
        alive = kept if len(kept) else alive
    return alive


def choose(variant, cosines, bits, rng):
    return int(rng.choice(survivors(variant, cosines, bits)))


def pool(url, model, context, samples, sampling):
    """Fresh candidates. They bypass the cache, so a detector never sees the generator's own.

    Those that repeat the context or span lines (a heading and its text) are left out, to keep a tiny
    model's text readable.
    """
    server = Server(Connection(url, concurrency=1, timeout=600, max_requests=100), model)
    found = []
    while 4 * len(found) < 3 * samples:
        texts = server.continuations(context, samples - len(found), sampling, QUICK_STOPS).texts
        lines = [text for text in texts if "\n" not in text.strip()]
        found += [each for each in candidates(lines) if each not in context]
    return found


def mark(url, model, key, encoder, prompt, count, *, variant, samples=64, rng):
    """`count` sentences that follow `prompt` and carry the key from row 1 on."""
    payload = Payload.of(key)
    sentences = []
    for bits in payload.bits[: len(payload.rows) * payload.channels].reshape(-1, payload.channels)[
        1 : count + 1
    ]:
        drawn = pool(url, model, " ".join([prompt, *sentences]), samples, payload.sampling)
        cosines = encoder.encode(drawn).vectors @ payload.pivots
        sentences.append(drawn[choose(variant, cosines, bits, rng)])
    return sentences
