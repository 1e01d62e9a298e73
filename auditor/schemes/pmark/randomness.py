"""Recognises bits and pivots that are plainly not random, since the p-value assumes that they are."""

import numpy as np
from numpy.typing import NDArray

FALSE_REFUSALS = 1e-7  # the most that a truly random key risks, over all the checks together
MAX_STRIDE = 8  # covers every channel count, and bytes
LEAST_SPREAD = 0.15  # of a pivot's cosines, beside a random one's

# Unrelated to each other, and short, since a scan encodes them.
_REFERENCE = """Shares fell sharply. I love this song. Preheat the oven. The court dismissed the appeal.
Cells divide by mitosis. We won the final. Click here to subscribe. Rome fell in 476. My knee hurts. Rain is
expected. God bless you. Install the latest driver. The senator resigned. Free delivery on all orders. She
opened the door. Water the roses weekly. Police arrested two men. The hotel was spotless. Let x be a prime.
Children need sleep. The film drags. Troops crossed the border. Thanks for your help. Check the tyre
pressure. Carbon emissions rose. This dress runs small. Applications close on Friday. Dogs need exercise.
The novel explores grief. Rents keep rising. Take one tablet daily. Our team values innovation. The galaxy
is vast. Tickets are on sale. He died peacefully. Students must enrol online. That was hilarious. The roof
leaks. In conclusion, both matter. Flights were cancelled"""
REFERENCE_SENTENCES = [f"{sentence}." for sentence in " ".join(_REFERENCE.split()).split(". ")]


def plainly_not_random(bits: NDArray[np.uint8]) -> bool:
    """Whether the bits lean to one value, at any stride, or echo themselves at any lag."""
    signs = 2.0 * bits - 1
    strided = [signs[first::stride] for stride in range(1, MAX_STRIDE + 1) for first in range(stride)]
    spectrum = np.fft.rfft(signs, 2 * len(signs))
    echoes = np.fft.irfft(np.abs(spectrum) ** 2)[1 : len(signs)]
    sums = np.concatenate([[part.sum() for part in strided], echoes])
    counts = np.concatenate([[len(part) for part in strided], np.arange(len(signs) - 1, 0, -1)])
    # In a random key each sum adds independent fair signs, so Hoeffding's inequality bounds it.
    return bool((sums**2 > 2 * counts * np.log(2 * len(sums) / FALSE_REFUSALS)).any())


def pivots_not_random(pivots: NDArray[np.float32], reference: NDArray[np.float32]) -> bool:
    """Whether a pivot lies along an axis, or along or across ordinary sentences, as principal components do.

    `reference` holds the vectors of REFERENCE_SENTENCES. A wrong answer of yes costs only the pooling.
    """
    scaled, surprise = pivots * np.sqrt(len(pivots)), np.log(2 * pivots.size / FALSE_REFUSALS)
    mean = reference.mean(0)
    centred = (reference - mean) / np.linalg.norm(reference - mean)
    largest = max(abs(scaled).max(), abs(mean @ scaled).max() / np.linalg.norm(mean))
    # Under a random pivot the spread is a weighted sum of squared normals (Laurent and Massart, 2000).
    spread, weights = ((centred @ scaled) ** 2).sum(0), np.linalg.eigvalsh(centred @ centred.T)
    most = 1 + 2 * np.sqrt(surprise * (weights**2).sum()) + 2 * surprise * weights.max()
    return bool(largest**2 > 2 * surprise or spread.max() > most or spread.min() < LEAST_SPREAD)
