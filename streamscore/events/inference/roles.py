"""What one field is good for, going by its name and its values."""

import re
from enum import Enum

import numpy as np

from streamscore.events.fields import KAFKA_KEY
from streamscore.events.inference.profile import Leaf


class Role(Enum):
    """A role that is left out has its reason as its value."""

    NUMBER = "numbers"
    CATEGORY = "categories"
    TIME = "other times"
    LABEL = "labels or earlier scores, which a live event won't carry"
    IDENTIFIER = "identifiers and addresses, whose values keep changing and have no size"
    FREE_TEXT = "free text"
    COUNTER = "counters that only rise, so every later event would look new; send their rates"
    CALENDAR = "parts of a date, whose next value would look new"
    CONSTANT = "constants"
    REPEAT = "repeats of another field"
    MIXED = "numbers mixed with text"
    RARE = "nearly always absent"


MOST_CATEGORIES = 100
_MOST_IDENTIFIERS = 20

_LABEL = re.compile(
    r"(is_)?(labels?|class|target|y|truth|ground_truth|attack|anomaly|outlier|fraud|fraudulent"
    r"|malicious)(_(cat|category|type|name|label|point|flag|factor|score))?|.*_label"
)
_IDENTIFIER = {"id", "ids", "uid", "uuid", "guid", "pid", "ip", "addr", "address", "hash", "mac"}
_IDENTIFIER |= {"port", "sport", "dport", "zip", "zipcode", "postcode", "phone", "unnamed"}
_CODE = re.compile(r".*(code|type|class|status|proto|protocol|kind|category|version)")
_CALENDAR = {"year", "month", "quarter", "week", "date"}
_TIME = re.compile(r"ts|at|.*(time|timestamp|date|epoch|created|updated|modified).*")
_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){3}(:\d+)?|[0-9a-fA-F]*(:[0-9a-fA-F]*){3,}")
_YEAR_2000, _YEAR_2050 = 946_684_800, 2_524_608_000


def role_of(leaf: Leaf, events: int) -> Role:
    if not leaf.is_length and _LABEL.fullmatch("_".join(leaf.words)) and "." not in leaf.path:
        return Role.NUMBER if _is_measurement(leaf) else Role.LABEL
    if len(leaf.texts) * 200 < events or not leaf.texts:
        return Role.RARE
    if len(leaf.counts) == 1:
        return Role.CONSTANT
    if leaf.is_length:
        return Role.NUMBER
    if leaf.path == KAFKA_KEY:
        return Role.IDENTIFIER
    if _is_time(leaf):
        return Role.TIME
    if leaf.words and _CALENDAR.issuperset(leaf.words):
        return Role.CALENDAR
    numbers, others = leaf.as_numbers
    if not others and np.isnan(numbers).all():
        return Role.RARE
    return _role_of_text(leaf) if others else _role_of_numbers(leaf)


def _is_measurement(leaf: Leaf) -> bool:
    """A coordinate named `y` is no label."""
    numbers, others = leaf.as_numbers
    is_varied = len(leaf.counts) > 10 or bool((numbers > np.floor(numbers)).any())
    return leaf.words == ["y"] and is_varied and not others


def _is_time(leaf: Leaf) -> bool:
    if leaf.as_times is None:
        return False
    if leaf.as_numbers[1]:
        return True
    seconds = leaf.as_times[leaf.as_times > 0]  # 0 often stands for never
    if not len(seconds) or not _YEAR_2000 < seconds.min() <= seconds.max() < _YEAR_2050:
        return False
    # A count of bytes can be as large as a time in seconds, but hardly as one in milliseconds.
    is_named = any(map(_TIME.fullmatch, leaf.words))
    return is_named or bool(np.nanmax(leaf.as_numbers[0]) > _YEAR_2000 * 1000)


def _role_of_numbers(leaf: Leaf) -> Role:
    if set(leaf.counts) <= {"true", "false"}:
        return Role.CATEGORY
    numbers = leaf.as_numbers[0]
    if not (numbers == numbers.round())[~np.isnan(numbers)].all():
        return Role.NUMBER
    if _is_named_identifier(leaf):
        is_lasting = leaf.words != ["pid"] and _repeats(leaf, _MOST_IDENTIFIERS)
        return Role.CATEGORY if is_lasting else Role.IDENTIFIER
    if _is_named_code(leaf):
        return Role.CATEGORY if _repeats(leaf) else Role.IDENTIFIER
    return Role.NUMBER


def _role_of_text(leaf: Leaf) -> Role:
    if _ADDRESS.fullmatch(leaf.counts.most_common(1)[0][0]):
        return Role.IDENTIFIER
    if len(leaf.as_numbers[1]) * 2 < len(leaf.texts) and len(leaf.counts) > 10:
        return Role.IDENTIFIER if _is_named_identifier(leaf) or _is_named_code(leaf) else Role.MIXED
    if _repeats(leaf, _MOST_IDENTIFIERS if _is_named_identifier(leaf) else MOST_CATEGORIES):
        return Role.CATEGORY
    has_spaces = sum(" " in text for text in leaf.counts) * 2 > len(leaf.counts)
    return Role.FREE_TEXT if has_spaces else Role.IDENTIFIER


def _is_named_identifier(leaf: Leaf) -> bool:
    words = leaf.words
    is_zeek_port = words[-2:] in (["orig", "p"], ["resp", "p"])
    return is_zeek_port or not _IDENTIFIER.isdisjoint(words[-1:]) or words[:1] == ["unnamed"]


def _is_named_code(leaf: Leaf) -> bool:
    return any(map(_CODE.fullmatch, leaf.words[-1:]))


def _repeats(leaf: Leaf, most: int = MOST_CATEGORIES) -> bool:
    """Whether the values are few, and the next event is unlikely to bring a new one."""
    seen_once = sum(count == 1 for count in leaf.counts.values())
    return len(leaf.counts) <= most and seen_once * 10 <= len(leaf.texts)
