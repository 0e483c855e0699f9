"""How to read a text file where it is ambiguous."""

from streamscore.config.section import Section


class FilesConfig(Section, frozen=True):
    pass
