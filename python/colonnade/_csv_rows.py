"""The rows of a CSV file as bytes: where they start, and mending those that pyarrow cannot take."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from colonnade._files import Data

_LINE_END = r"(?:\r\n?|\n|\Z)"


def _quoted(quote: str) -> str:
    mark = re.escape(quote)
    return rf"{mark}(?:[^{mark}]++|{mark}{mark})*+{mark}"


@lru_cache(maxsize=32)
def _row_patterns(separators: str, quote: str, blank_lines_count: bool) -> list[re.Pattern[bytes]]:
    """For the blank lines before a row, and for a row with those after it."""
    spaces = " " if separators == "\t" else " \t"
    blank = "" if blank_lines_count else rf"(?:[{spaces}]*+[\r\n])*+"
    mark = re.escape(quote)
    field_start = rf"(?:(?<![^{re.escape(separators)}\r\n])|(?<=\xef\xbb\xbf))"
    row = rf"(?:[^{mark}\r\n]++|{field_start}{_quoted(quote)}|{mark})*+{_LINE_END}{blank}"
    return [re.compile(each.encode()) for each in (blank, row)]


def after_rows(
    data: Data, at: int, rows: int, separators: str, quote: str, blank_lines_count: bool = False
) -> int:
    """Where the row starts that is `rows` rows on from `at`. A quoted line end ends no row."""
    blank, row = _row_patterns(separators, quote, blank_lines_count)
    at = next(blank.finditer(data, at)).end()
    for match in islice(row.finditer(data, at), rows):
        at = match.end()
    return at


def evened(data: bytes, width: int, separator: str, quote: str, trims: bool) -> bytes:
    """Gives short rows `width` fields. With `trims`, long ones lose their last fields if empty."""
    between, padding = re.escape(separator), separator.encode()
    field = rf"(?:{_quoted(quote)})?+[^{between}\r\n]*+"
    full = rf"{field}(?:{between}{field}){{{width - 1}}}(?:\r\n?|\n)"
    odd = rf"({field}(?:{between}{field}){{0,{width - 1}}}+)((?:{between}{field})*+)({_LINE_END})"
    fields = re.compile(rf"(?:\A|{between}){field}".encode())

    def mended(match: re.Match[bytes]) -> bytes:
        before, row, extra, end = match.groups()
        if row.strip(b" \t".replace(padding, b"")):
            row += padding * (width - len(fields.findall(b"_" * row.startswith(padding) + row)))
        return b"".join((before, row, b"" if trims and not extra.strip(padding) else extra, end))

    return re.sub(rf"((?:{full})*+){odd}".encode(), mended, data)
