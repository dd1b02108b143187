"""Reads the regular expressions that are alternatives of literals, or literals and wildcards."""

import re

Target = tuple[str, bool, bool]  # The text, and whether it is tied to a row's start and end.

_TOKEN = re.compile(r"\\?.", re.DOTALL)
_WILD_TOKEN = re.compile(r"\.[*+]|\\?.", re.DOTALL)
_WILDCARDS = {".": "_", ".*": "%", ".+": "_%"}
_CONTROLS = {r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\f": "\f", r"\v": "\v", r"\a": "\a"}
_OPERATORS = set(".^$*+?{[()\\")


def _character(token: str, pattern: str) -> str:
    if token in _CONTROLS:
        return _CONTROLS[token]
    is_class = len(token) == 2 and token[1].isascii() and token[1].isalnum()
    if is_class or token in _OPERATORS:
        raise NotImplementedError(
            f"the pattern {pattern!r} uses {token}, and only literals with |, ^ and $ are supported"
        )
    return token[-1]


def parse(pattern: str) -> list[Target]:
    alternatives: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern):
        if token == "|":
            alternatives.append([])
        else:
            alternatives[-1].append(token)
    targets = []
    for tokens in alternatives:
        at_start, at_end = tokens[:1] == ["^"], tokens[-1:] == ["$"]
        plain = tokens[at_start : len(tokens) - at_end]
        targets.append(("".join(_character(token, pattern) for token in plain), at_start, at_end))
    return targets


def as_like(pattern: str) -> str | None:
    """Literals with `.`, `.*` or `.+` among them, as a LIKE pattern for a line that holds them.

    Its escape is a backslash. Any other expression gives None.
    """
    tokens = _WILD_TOKEN.findall(pattern)
    if _WILDCARDS.keys().isdisjoint(tokens) or {"|", "^", "$", "\n", r"\n"} & set(tokens):
        return None
    parts = [_WILDCARDS.get(token) or "\\" + _character(token, pattern) for token in tokens]
    return f"%{''.join(parts)}%"
