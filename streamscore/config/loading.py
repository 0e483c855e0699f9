"""A config file, or its plain contents, to checked settings."""

import re
from difflib import get_close_matches
from pathlib import Path

import msgspec

from streamscore.config.root import Config
from streamscore.config.substitution import substitute
from streamscore.config.yaml_text import parse_yaml
from streamscore.errors import UserError


def load_config(path: str | Path) -> Config:
    try:
        return parse_config(substitute(parse_yaml(Path(path).read_bytes())))
    except OSError as error:
        raise UserError(f"Can't read the config {path}: {error.strerror}.") from None
    except RecursionError:
        raise UserError(f"{path}: the settings contain themselves, or nest too deeply.") from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def parse_config(settings: object) -> Config:
    """Check plain dicts and lists, shaped as the YAML file is."""
    if isinstance(settings, dict):  # A section whose lines are all commented out is absent.
        empty = [name for name in Config.__struct_fields__ if settings.get(name) is None]
        settings = {name: section for name, section in settings.items() if name not in empty}
    try:
        # Not strict, since a number that comes from the environment is text.
        return msgspec.convert(settings or {}, Config, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(_in_users_words(str(error))) from None


def _in_users_words(complaint: str) -> str:
    problem, _, place = complaint.partition(" - at `$")
    place = place.strip(".`")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        problem = f"unknown setting `{unknown[1]}`. {_advice(unknown[1], place)}"
    elif re.fullmatch(r"Expected `str.*`, got `(int|float|bool)`", problem):
        problem += ". Put the value in quotes."
    elif re.fullmatch(r"Expected `array.*`, got `str`", problem):
        problem += ". Write a list as [a, b]."
    elif problem.endswith("got `null`"):
        problem = "there is no value. Give one, or remove the line."
    return f"in `{place}`: {problem}" if place else problem


def _advice(name: str, place: str) -> str:
    known = _settings_at(place)
    if close := get_close_matches(name.lower(), known, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"The settings here are: {', '.join(known)}."


def _settings_at(place: str) -> list[str]:
    section = _section_in(msgspec.inspect.type_info(Config))
    for name in re.findall(r"\w+(?![^\[]*\])", place):
        section = _section_in(next(f.type for f in section.fields if f.encode_name == name))
    return [field.encode_name for field in section.fields]


def _section_in(kind: msgspec.inspect.Type) -> msgspec.inspect.StructType:
    """The section that a setting holds, perhaps optionally, or in a list or mapping."""
    kinds = [kind]
    while not isinstance(kind := kinds.pop(), msgspec.inspect.StructType):
        kinds += getattr(kind, "types", ())
        kinds += [
            getattr(kind, part) for part in ("item_type", "value_type") if hasattr(kind, part)
        ]
    return kind
