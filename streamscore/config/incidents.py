"""How alerts are grouped into incidents."""

from streamscore.config.section import Section


class IncidentsConfig(Section, frozen=True):
    pass
