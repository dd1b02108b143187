"""The values of a CSV file, typed as pandas types them.

pyarrow also infers dates, hexadecimal numbers, NaN for words such as "Nan", and floats for integers
that have a plus sign or pass int64. Columns where it may have done so are read again as text and
settled here.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from colonnade._dtypes import arrow_type, is_category
from colonnade._lazy import pa, pa_csv, pc, pd
from colonnade._unsupported import unsupported

_PEEK_ROWS = 100
_BLOCK_BYTES = 1 << 22
# Follows the x of a hexadecimal number. Starting from that rare letter keeps the search quick.
_AFTER_ZERO = rb"(?<=0.)(?<![0-9A-Za-z]0.)[0-9A-Fa-f]"
_SPACES_ALONE = re.compile(rb"\n[ \t]+(?=[\r\n]|\Z)")
_INTEGER = r"^\s*[+-]?\d+\s*$"
_NUMBER_WITH_MARKS = r"^\s*[+-]?\d([\d.,']|\pZ\d{3})*([eE][+-]?\d+)?\s*$"


def after_rows(
    data: bytes, at: int, rows: int, separators: str, quote: str, blank_lines_count: bool = False
) -> int:
    """Where the row starts that is `rows` rows on from `at`. A quoted line end ends no row."""
    spaces = " " if separators == "\t" else " \t"
    blank = "" if blank_lines_count else rf"(?:[{spaces}]*+[\r\n])*+"
    mark = re.escape(quote)
    quoted = rf"(?<![^{re.escape(separators)}\r\n]){mark}(?:[^{mark}]++|{mark}{mark})*+{mark}"
    row = re.compile(rf"(?:[^{mark}\r\n]++|{quoted}|{mark})*+(?:\r\n?|\n|\Z){blank}".encode())
    first = next(re.compile(blank.encode()).finditer(data, at)).end()
    return max((match.end() for match in islice(row.finditer(data, first), rows)), default=first)


def _all_match(text: Any, pattern: str) -> bool:
    """The first rows settle most columns."""
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py()
        for part in (text[:_PEEK_ROWS], text)
    )


def _all_whole(numbers: Any) -> bool:
    return all(
        pc.all(pc.equal(pc.floor(part), part), min_count=0).as_py()
        for part in (numbers[:_PEEK_ROWS], numbers)
    )


def _has_nan(column: Any) -> bool:
    return bool(pa.types.is_floating(column.type) and pc.any(pc.is_nan(column)).as_py())


def _first_cast(text: Any, types: list[Any]) -> Any:
    """The text as the first of the types that takes all of it, or None."""
    for to in types:
        try:
            return text.cast(to)
        except pa.ArrowInvalid:
            continue
    return None


def _integers(text: Any) -> Any:
    return _first_cast(pc.utf8_trim(text, " \t+"), [pa.int64(), pa.uint64()])


def _is_text(dtype: Any) -> bool:
    if is_category(dtype):
        categories = getattr(dtype, "categories", None)
        return categories is not None and categories.dtype.kind == "O"
    return bool(arrow_type(dtype) in (pa.string(), pa.large_string()))


@dataclass
class Reader:
    data: bytes
    start: int
    labels: list[Hashable]
    has_header: bool
    separator: str
    quote: str
    default_missing: bool
    extra_missing: list[str]
    decimal: str | None
    thousands: str | None

    def read(
        self, kept: list[int], dtypes: dict[int, Any], dates: list[int], nrows: int | None
    ) -> list[Any]:
        """A pyarrow array for each kept column."""
        as_text = {i for i, dtype in dtypes.items() if _is_text(dtype)} | set(dates)
        if self.thousands == (self.decimal or "."):
            raise ValueError("thousands and decimal must differ")
        if len(self.labels) == 1 and self.quote.encode() not in self.data:
            blanked = _SPACES_ALONE.sub(b"\n", self.data[self.start :])  # Not values, to pandas.
            self.data, self.start = blanked, 0
        if nrows is not None:
            self.data = self._head(nrows)  # Later rows must have no say in the types.
        # Most dates show in the first rows, and finding them there spares a second parse.
        peek = replace(self, data=self._head(_PEEK_ROWS))._parse(kept, as_text)
        as_text |= {i for i in kept if pa.types.is_temporal(peek[i].type)}
        columns = self._parse(kept, as_text)
        doubtful = [i for i in kept if self._is_doubtful(columns[i])]
        for i, text in (self._parse(doubtful, set(doubtful)) if doubtful else {}).items():
            columns[i] = _settled(columns[i], text)
        self._check_last_quote(columns.get(len(self.labels) - 1))
        for i, column in columns.items():
            if i in dates:
                columns[i] = self._timestamps(i, column)
            elif pa.types.is_null(column.type) and len(column):
                columns[i] = column.cast(pa.float64())
            elif pa.types.is_string(column.type) and not (i in dtypes and _is_text(dtypes[i])):
                columns[i] = self._marked_numbers(i, column)
        return [self._without_missing_numbers(columns[i]) for i in kept]

    @cached_property
    def _missing_numbers(self) -> list[float]:
        numbers = pd.to_numeric(self.extra_missing, errors="coerce") if self.extra_missing else ()
        return [float(number) for number in numbers if number == number]

    @cached_property
    def _missing(self) -> list[str]:
        """As in pandas, a whole number is missing with or without its ".0"."""
        usual = [*pa_csv.ConvertOptions().null_values, "<NA>", "None"]
        whole = [int(number) for number in self._missing_numbers if number.is_integer()]
        spelled = [f"{number}{tail}" for number in whole for tail in ("", ".0")]
        return [*(usual if self.default_missing else ()), *self.extra_missing, *spelled]

    def _without_missing_numbers(self, column: Any) -> Any:
        """Among floats, a missing number may have any spelling. Adding 0 turns -0.0 into 0.0."""
        if not self._missing_numbers or not pa.types.is_floating(column.type):
            return column
        return pc.if_else(
            pc.is_in(pc.add(column, 0), pa.array(self._missing_numbers)), None, column
        )

    def _parse(self, positions: list[int], as_text: set[int]) -> dict[int, Any]:
        names = [str(i) for i in range(len(self.labels))]
        if not self.data.endswith((b"\n", b"\r")) and len(self.data) < _BLOCK_BYTES:
            self.data += b"\n"  # pyarrow cannot skip a header that has no line end.
        table = pa_csv.read_csv(
            pa.BufferReader(pa.py_buffer(self.data)[self.start :]),
            pa_csv.ReadOptions(
                column_names=names,
                skip_rows_after_names=int(self.has_header),
                block_size=_BLOCK_BYTES,
            ),
            pa_csv.ParseOptions(
                delimiter=self.separator,
                quote_char=self.quote,
                newlines_in_values=self.quote.encode() in self.data,
                invalid_row_handler=lambda row: "error" if row.text.strip() else "skip",
            ),
            pa_csv.ConvertOptions(
                include_columns=[names[i] for i in positions],
                column_types={names[i]: pa.string() for i in as_text},
                check_utf8=False,
                null_values=self._missing,
                strings_can_be_null=True,
                true_values=["True", "TRUE", "true"],
                false_values=["False", "FALSE", "false"],
                decimal_point=self.decimal or ".",
            ),
        )
        return dict(zip(positions, table.columns, strict=True))

    def _head(self, rows: int) -> bytes:
        """The file up to the end of this many rows."""
        end = after_rows(self.data, self.start, rows + self.has_header, self.separator, self.quote)
        return self.data[:end]

    def _is_doubtful(self, column: Any) -> bool:
        if pa.types.is_integer(column.type):
            return self._has_hexadecimal
        if pa.types.is_floating(column.type):
            return _all_whole(column) or _has_nan(column)
        return bool(pa.types.is_temporal(column.type))

    @cached_property
    def _has_hexadecimal(self) -> bool:
        return any(
            letter in self.data and re.search(letter + _AFTER_ZERO, self.data)
            for letter in (b"x", b"X")
        )

    def _check_last_quote(self, column: Any) -> None:
        """pyarrow lets a quote that never closes swallow the rest of the file."""
        if column is None or not len(column) or not pa.types.is_string(column.type):
            return
        last = (column[-1].as_py() or "").replace(self.quote, self.quote * 2)
        if last.endswith(("\n", "\r")) and self.data.endswith((self.quote + last).encode()):
            raise ValueError(f"a quote in data row {len(column)} is never closed")

    def _timestamps(self, position: int, text: Any) -> Any:
        zone = (
            "UTC" if _all_match(text, r"(Z|[+-]00:?00)$") and text.null_count < len(text) else None
        )
        parsed = _first_cast(text, [pa.timestamp("us", zone), pa.timestamp("ns", zone)])
        if parsed is None:
            raise unsupported(
                f"read_csv(parse_dates={self.labels[position]!r}) on text other than ISO 8601 "
                "times, naive or in UTC,"
            )
        return parsed

    def _marked_numbers(self, position: int, text: Any) -> Any:
        """Reads numbers that have a thousands mark, and refuses to take a comma for text."""
        if self.thousands is not None:
            plain = pc.replace_substring(text, self.thousands, "")
            if _all_match(plain, _INTEGER):
                return text if (numbers := _integers(plain)) is None else numbers
            plain = pc.replace_substring(pc.utf8_trim_whitespace(plain), self.decimal or ".", ".")
            return text if (numbers := _first_cast(plain, [pa.float64()])) is None else numbers
        if _all_match(text, _NUMBER_WITH_MARKS):
            marked = text.filter(pc.match_substring(text, ","))
            if len(marked) and self.decimal != ".":
                label = self.labels[position]
                raise ValueError(
                    f"column {label!r} has numbers with commas, such as {marked[0].as_py()!r}; "
                    "pass decimal=',' or thousands= to read them, "
                    f"or dtype={{{label!r}: str}} to keep the text"
                )
        return text


def _settled(inferred: Any, text: Any) -> Any:
    if pa.types.is_temporal(inferred.type) or _has_nan(inferred):
        return text
    if not _all_match(text, _INTEGER):
        return text if pa.types.is_integer(inferred.type) else inferred
    integers = _integers(text)
    return text if integers is None else integers
