"""Which rows of the history are learned from."""

from streamscore.config.section import Section


class TrainingConfig(Section, frozen=True):
    pass
