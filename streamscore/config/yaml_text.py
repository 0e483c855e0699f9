"""YAML without its surprises: `no` and `007` stay text, and a repeated setting is an error."""

import re
from collections.abc import Hashable
from typing import Any

import yaml

from streamscore.errors import UserError

_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9_]*)",
    "float": r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|[-+]?\.inf",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        None: [
            (f"tag:yaml.org,2002:{kind}", re.compile(f"(?:{pattern})$"))
            for kind, pattern in _PLAIN_SCALARS.items()
        ]
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for name, _ in node.value:
            if isinstance(name, yaml.ScalarNode) and name.value != "<<":
                if name.value in seen:
                    raise yaml.MarkedYAMLError(
                        None, None, f"`{name.value}` is set twice", name.start_mark
                    )
                seen.add(name.value)
                name.tag = self.DEFAULT_SCALAR_TAG  # a key such as port 80 is a name
        return super().construct_mapping(node, deep)


def parse_yaml(text: bytes) -> object:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        # PyYAML's own message quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        pasted = "\N{NO-BREAK SPACE}".encode() in text
        hint = " The file has no-break spaces: replace them with plain ones." if pasted else ""
        raise UserError(f"line {line}: {_problem(error)}.{hint}") from None
    except (ValueError, LookupError, AttributeError):  # as PyYAML fails on `!!int x`
        raise UserError("a value is not of the type that it claims. Put it in quotes.") from None
    except yaml.YAMLError:
        raise UserError("this is not UTF-8 text. Save the config as UTF-8.") from None


def _problem(error: yaml.MarkedYAMLError) -> str:
    problem = ", ".join(filter(None, [error.context, error.problem]))
    if re.search(r"(an|undefined|duplicate|the|a) (alias|anchor|tag)\b", problem):
        return "a value that starts with *, & or ! needs quotes"  # PyYAML would quote the value
    if "found character '\\t'" in problem:
        return "YAML takes no tabs. Use spaces"
    if problem.endswith("but got '{'"):
        return f"{problem}. Inside {{...}} or [...], put ${{NAME}} in quotes"
    return problem
