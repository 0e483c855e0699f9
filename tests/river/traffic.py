"""Generated events in which the reply's size follows the request's."""

import numpy as np


def events(count, seed=0, shift=0.0, **extra):
    generator = np.random.default_rng(seed)
    sent = generator.normal(100, 10, count) + shift
    received = 2 * sent + generator.normal(0, 5, count)
    pairs = zip(sent.tolist(), received.tolist(), strict=True)
    return [{"sent": sent, "received": received, **extra} for sent, received in pairs]


def run(detector, stream):
    """Score each event, then learn it."""
    ranks = []
    for event in stream:
        ranks.append(detector.score_one(event))
        detector.learn_one(event)
    return np.array(ranks)


def alert_share(ranks):
    return np.mean(ranks > 0.999)
