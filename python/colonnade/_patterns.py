"""Reads the regular expressions that are alternatives of literals, or literals and wildcards."""

import math
import re
from itertools import product

Target = tuple[str, bool, bool]  # The text, and whether it is tied to a row's start and end.


_CLASS_OR_TOKEN = re.compile(r"\[(?!\^)(?:\\.|[^\\\[\]])+\]|\\?.", re.DOTALL)
_CLASS_MEMBER = re.compile(r"(\\?.)(?:-(\\?.))?", re.DOTALL)
_MOST_SPELLINGS = 256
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
            f"the pattern {pattern!r} uses {token}, "
            "and only literals with |, ^, $ and [...] are supported"
        )
    return token[-1]


def _choices(token: str, pattern: str) -> list[str]:
    """The characters that a token matches, which may be a class such as [a-f,]."""
    if token[0] != "[" or len(token) == 1:
        return [_character(token, pattern)]
    codes: set[int] = set()
    for ends in _CLASS_MEMBER.findall(token[1:-1]):
        first, last = (
            ord(end if len(end) == 1 else _character(end, pattern))
            for end in (ends[0], ends[1] or ends[0])
        )
        if first > last:
            raise ValueError(f"the pattern {pattern!r} has a range that runs backwards")
        codes.update(range(first, min(last, first + _MOST_SPELLINGS) + 1))
    return [chr(code) for code in sorted(codes)]


def parse(pattern: str) -> list[Target]:
    alternatives: list[list[str]] = [[]]
    for token in _CLASS_OR_TOKEN.findall(pattern):
        if token == "|":
            alternatives.append([])
        else:
            alternatives[-1].append(token)
    targets = []
    for tokens in alternatives:
        at_start, at_end = tokens[:1] == ["^"], tokens[-1:] == ["$"]
        plain = tokens[at_start : len(tokens) - at_end]
        choices = [_choices(token, pattern) for token in plain]
        if math.prod(map(len, choices)) > _MOST_SPELLINGS:
            raise NotImplementedError(
                f"the pattern {pattern!r} has classes that spell more than {_MOST_SPELLINGS} texts"
            )
        targets += [("".join(text), at_start, at_end) for text in product(*choices)]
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
