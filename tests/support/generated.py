"""Generated events, and a bundle trained on them once for all the tests that need one."""

from functools import cache

from streamscore.config.root import Config
from streamscore.training.train import train
from streamscore.workflows.traffic import EVENTS, INCIDENTS, Generator

START = 1_800_000_000


def normal(count, seed=1):
    return Generator(seed).normal(count, START, START + count)


def attack(**fields):
    """A DNS query that carries far too many bytes."""
    return Generator(2).planted(INCIDENTS[0], START) | fields


@cache
def generated_bundle():
    return train(normal(10_000, seed=0), Config(events=EVENTS))
