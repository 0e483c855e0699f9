"""A proposal as a commented config file."""

import re
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence

import msgspec
import yaml

from streamscore.events.inference.propose import Proposal
from streamscore.events.inference.roles import Role
from streamscore.events.sources import USUAL_FILES

_WIDTH = 96
_MOST_NAMED = 30
_PLAIN = re.compile(r"(?!(?i:true|false|null|yes|no|on|off)$)[A-Za-z_$][\w.()\[\]/-]*", re.ASCII)


def render(proposal: Proposal, other_sections: Mapping[str, object]) -> str:
    """Valid YAML, whatever the fields are named."""
    files = {
        name: value
        for name, value in msgspec.structs.asdict(proposal.files).items()
        if value != getattr(USUAL_FILES, name)
    }
    sections = {**other_sections, "files": files} if files else other_sections
    lines = [*_events(proposal), *_left_out(proposal)]
    for name, settings in sections.items():
        lines += ["", yaml.safe_dump({name: settings}, sort_keys=False).rstrip()]
    return "\n".join(lines) + "\n"


def _events(proposal: Proposal) -> Iterator[str]:
    events = proposal.events
    part = "all" if proposal.sampled >= proposal.total else f"{proposal.sampled:,} of"
    yield f"# Proposed from {part} {proposal.total:,} events. Drop what shouldn't raise an alert."
    yield "events:"
    if events.key_fields:
        yield f"  # A model for each kind of event. The sample has {proposal.key_values:,} kinds."
        yield f"  key: {_scalar(events.key_fields[0])}"
    else:
        yield "  # No field clearly parts the events into kinds, so there is no `key`: one model."
    if events.time:
        yield f"  time: {_scalar(events.time)}"
    for setting, names in {"features": events.features, "categorical": events.categorical}.items():
        if names:
            yield f"  {setting}:"
            yield from (f"    - {_scalar(name)}" for name in names)


def _left_out(proposal: Proposal) -> Iterator[str]:
    if proposal.left_out:
        yield "\n# Left out"
    for role in Role:
        if names := proposal.left_out.get(role):
            yield f"# - {role.value}:"
            yield from _comment(_listed(names), indent=5)
    for doubt in proposal.doubts:
        yield from _comment(ascii(doubt)[1:-1], indent=1)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(map(_scalar, names[:_MOST_NAMED])) + more


def _comment(text: str, indent: int) -> Iterator[str]:
    for line in textwrap.wrap(text, _WIDTH, break_long_words=False, break_on_hyphens=False):
        yield f"#{' ' * indent}{line}"


def _scalar(name: str) -> str:
    r"""
    >>> print(*map(_scalar, ["bytes", "at[0]", "no", "a: b\n", "${HOME}"]))
    bytes at[0] "no" "a: b\n" "$${HOME}"
    """
    if _PLAIN.fullmatch(name):
        return name
    literal = re.sub(r"\$(?=\{[^}]*\})", "$$", name)
    quoted = yaml.safe_dump(
        literal, default_style='"', width=sys.maxsize, allow_unicode=name.isprintable()
    )
    return quoted.rstrip("\n")
