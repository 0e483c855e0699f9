"""How typicality is scored and rows are selected."""

from streamscore.config.section import Section


class CurationConfig(Section, frozen=True):
    pass
