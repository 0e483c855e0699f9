"""From sample events to a proposed `events` config, with the reasons for what it leaves out."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from streamscore.config.events import EventsConfig
from streamscore.config.files import FilesConfig
from streamscore.errors import UserError
from streamscore.events.fields import parse_field
from streamscore.events.inference import relations
from streamscore.events.inference.conventions import standardise
from streamscore.events.inference.profile import Leaf, leaves, lengths_of
from streamscore.events.inference.roles import Role, role_of
from streamscore.events.inference.sample import draw_sample
from streamscore.events.inputs.delimited import DelimitedPiece
from streamscore.events.sources import USUAL_FILES, read_pieces

_TELLING_LENGTHS = {"query", "url", "uri", "path", "domain", "command", "cmdline", "agent"}


@dataclass(frozen=True)
class Proposal:
    events: EventsConfig
    left_out: Mapping[Role, Sequence[str]]
    key_values: int
    """How many values of the key the sample has."""
    sampled: int
    total: int
    files: FilesConfig = USUAL_FILES
    doubts: Sequence[str] = field(default_factory=list)


def propose_for(
    data: object, files: FilesConfig = USUAL_FILES, *, ignore: Collection[str] = ()
) -> Proposal:
    """Propose a config for any source that `read_batches` takes, from an even sample of it.

    Fields named in `ignore` are left alone.

    >>> events = [{"id": 7 * n % 50, "bytes": n % 9, "ok": n % 4 > 0} for n in range(50)]
    >>> proposal = propose_for(events)
    >>> proposal.events.features, proposal.events.categorical, proposal.left_out[Role.IDENTIFIER]
    (('bytes',), ('ok',), ['id'])
    """
    sample = draw_sample(read_pieces(data, files))
    found = leaves(sample.events)
    doubts: list[str] = []
    if isinstance(sample.last, DelimitedPiece):
        found, files, doubts = standardise(found, sample.last.names.listed, files)
    proposal = _propose(found, len(sample.events), ignore)
    return replace(proposal, total=sample.total, files=files, doubts=doubts)


def _propose(found: list[Leaf], events: int, ignore: Collection[str]) -> Proposal:
    if not events:
        raise UserError("There are no readable events to propose a config from.")
    ignored = {parse_field(name).path for name in ignore}
    found = [leaf for leaf in found if leaf.path not in ignored]
    roles = {leaf.name: role_of(leaf, events) for leaf in found}
    for leaf in _telling_lengths(found, roles):
        found.append(leaf)
        roles[leaf.name] = Role.NUMBER

    def having(*wanted: Role) -> list[Leaf]:
        return [leaf for leaf in found if roles.get(leaf.name) in wanted]

    # Of a code and its name, keep the one that reads better in an alert.
    names_first = sorted(having(Role.CATEGORY), key=lambda leaf: not leaf.as_numbers[1])
    roles |= {leaf.name: Role.REPEAT for leaf in relations.repeats(names_first, events)}
    named = filter(relations.is_named_as_key, having(Role.IDENTIFIER))
    key = relations.best_key([*having(Role.CATEGORY), *named], having(Role.NUMBER), events)
    time = relations.event_time(having(Role.TIME), events)
    # Each host or process keeps counters of its own.
    owners = [key, *(leaf for leaf in having(Role.IDENTIFIER) if len(leaf.counts) * 20 < events)]
    counters = relations.counters(having(Role.NUMBER), owners, time, events)
    roles |= {leaf.name: Role.COUNTER for leaf in counters}
    if key and having(Role.NUMBER, Role.CATEGORY) == [key]:
        key = None
    names: dict[Role, list[str]] = defaultdict(list)
    for leaf in found:
        if leaf is not key and leaf is not time:
            names[roles[leaf.name]].append(leaf.name)
    config = _config(names, key, time)
    return Proposal(config, dict(names), len(key.counts) if key else 0, events, events)


def _telling_lengths(found: list[Leaf], roles: Mapping[str, Role]) -> list[Leaf]:
    """A query or a command line is no category, but an unusually long one is worth an alert."""
    texts = [leaf for leaf in found if roles[leaf.name] in (Role.IDENTIFIER, Role.FREE_TEXT)]
    lengths = [lengths_of(leaf) for leaf in texts if _TELLING_LENGTHS.intersection(leaf.words[-1:])]
    return [leaf for leaf in lengths if len(leaf.counts) >= 10]


def _config(names: dict[Role, list[str]], key: Leaf | None, time: Leaf | None) -> EventsConfig:
    """Takes the names that it uses out of `names`."""
    features, categorical = names.pop(Role.NUMBER, []), names.pop(Role.CATEGORY, [])
    if not features and not categorical:
        reasons = "; ".join(f"{', '.join(names[role][:5])}: {role.value}" for role in names)
        raise UserError(f"No field would make a feature ({reasons or 'there are no fields'}).")
    return EventsConfig(
        features=tuple(features),
        categorical=tuple(categorical),
        key=key.name if key else (),
        time=time.name if time else None,
    )
