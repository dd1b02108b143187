"""The values of a CSV file, typed as pandas types them.

pyarrow also infers dates, hexadecimal numbers, NaN for words such as "Nan", and floats for integers
that have a plus sign or pass int64. Columns where it may have done so are read again as text and
settled here.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice
from typing import Any

from colonnade._dtypes import arrow_type, is_category
from colonnade._files import ENCODING_ADVICE, Data
from colonnade._lazy import np, pa, pa_csv, pc, pd

TITLE_ADVICE = "If there is a title above the header, pass skiprows= with its number of lines"
_PEEK_ROWS = 100
_PEEK_COLUMNS = 200  # Inferring a type is slow, so with more a peek costs about as much as a parse.
_BLOCK_BYTES = 1 << 21
_COLUMN_BYTES = 1 << 13  # Of a block, at least: pyarrow has a fixed cost for each column in each.
_GROUPED_BY_POINTS = r"^\s*[+-]?(\d{1,3}|[1-9]\d{0,2}(\.\d{3})+)\s*$"
_SPACES_ALONE = re.compile(rb"\n[ \t]+(?=[\r\n]|\Z)")
_INTEGER = r"^\s*[+-]?\d+\s*$"
_NUMBER_WITH_MARKS = r"^\s*[+-]?\d([\d.,']|\pZ\d{3})*([eE][+-]?\d+)?\s*$"


def after_rows(
    data: Data, at: int, rows: int, separators: str, quote: str, blank_lines_count: bool = False
) -> int:
    """Where the row starts that is `rows` rows on from `at`. A quoted line end ends no row."""
    spaces = " " if separators == "\t" else " \t"
    blank = "" if blank_lines_count else rf"(?:[{spaces}]*+[\r\n])*+"
    mark = re.escape(quote)
    field_start = rf"(?:(?<![^{re.escape(separators)}\r\n])|(?<=\xef\xbb\xbf))"
    quoted = rf"{field_start}{mark}(?:[^{mark}]++|{mark}{mark})*+{mark}"
    row = re.compile(rf"(?:[^{mark}\r\n]++|{quoted}|{mark})*+(?:\r\n?|\n|\Z){blank}".encode())
    first = next(re.compile(blank.encode()).finditer(data, at)).end()
    return max((match.end() for match in islice(row.finditer(data, first), rows)), default=first)


def _all_match(text: Any, pattern: str) -> bool:
    """The first rows settle most columns."""
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py()
        for part in (text[:_PEEK_ROWS], text)
    )


def _blocks(data: memoryview, overlap: int = 0) -> Iterator[Any]:
    """The bytes as arrays that fit the cache."""
    whole, size = np.frombuffer(data, np.uint8), 1 << 18
    return (whole[at : at + size + overlap] for at in range(0, len(whole), size))


def _has_hexadecimal(data: memoryview) -> bool:
    """Whether "0x" or "0X" occurs other than inside a word."""
    for block in _blocks(data, overlap=2):
        starts = (block[1:] | 0x20 == ord("x")) & (block[:-1] == ord("0"))
        if starts.any():
            zeros = np.flatnonzero(starts)
            if zeros[0] == 0 or not np.strings.isalnum(block[zeros - 1].view("S1")).all():
                return True
    return False


def _has_nan(column: Any) -> bool:
    if not pa.types.is_floating(column.type):
        return False
    return any(chunk.true_count for chunk in pc.is_nan(column).chunks)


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


def is_text(dtype: Any) -> bool:
    if is_category(dtype):
        categories = getattr(dtype, "categories", None)
        return categories is not None and categories.dtype.kind == "O"
    return bool(arrow_type(dtype) in (pa.string(), pa.large_string()))


@dataclass
class Parser:
    """Parses any stretch of whole rows. A column is known by its position in the file."""

    data: Data
    labels: list[Hashable]
    kept: list[int]
    as_text: set[int]
    separator: str
    quote: str
    default_missing: bool
    extra_missing: list[str]
    true_values: list[str]
    false_values: list[str]
    skips_long_rows: bool
    decimal: str | None
    thousands: str | None

    def __post_init__(self) -> None:
        if self.thousands == (self.decimal or "."):
            raise ValueError("thousands and decimal must differ")

    def leaves_quote_open(self, begin: int, end: int) -> bool:
        if self.data.find(self.quote.encode(), begin, end) < 0:
            return False
        blocks = _blocks(memoryview(self.data)[begin:end])
        return bool(sum(np.count_nonzero(block == ord(self.quote)) for block in blocks) % 2)

    def parse(self, begin: int, end: int) -> Any:
        """A pyarrow table of the kept columns."""
        rows: Any = memoryview(self.data)[begin:end]
        has_quotes = self.data.find(self.quote.encode(), begin, end) >= 0
        if len(self.labels) == 1 and not has_quotes:
            rows = _SPACES_ALONE.sub(b"\n", rows)  # Not values, to pandas.
        read = partial(self._read, has_quotes=has_quotes)
        as_text = set(self.as_text)
        if end - begin > _BLOCK_BYTES // 16 and len(self.kept) <= _PEEK_COLUMNS:
            # Most dates show in the first rows, and finding them there spares a second parse.
            head = after_rows(self.data, begin, _PEEK_ROWS, self.separator, self.quote)
            peek = read(self.data[begin:head], self.kept, as_text)
            as_text |= {i for i in self.kept if pa.types.is_temporal(peek[i].type)}
        columns = read(rows, self.kept, as_text)
        doubtful = self._doubtful(columns, begin, end)
        for i, text in (read(rows, doubtful, set(doubtful)) if doubtful else {}).items():
            self._refuse_grouping_points(i, text)
            columns[i] = _settled(columns[i], text)
        self._check_last_quote(columns.get(len(self.labels) - 1), rows)
        for i, column in columns.items():
            if pa.types.is_binary(column.type):
                raise ValueError(f"column {self.labels[i]!r} is not UTF-8; {ENCODING_ADVICE}")
            if pa.types.is_null(column.type) and len(column):
                columns[i] = column.cast(pa.float64())
            elif pa.types.is_string(column.type) and i not in self.as_text:
                columns[i] = self._marked_numbers(i, column)
        arrays = [self._without_missing_numbers(columns[i]) for i in self.kept]
        return pa.table(arrays, [""] * len(arrays))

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

    def _read(
        self, rows: Any, positions: list[int], as_text: set[int], has_quotes: bool
    ) -> dict[int, Any]:
        names = [str(i) for i in range(len(self.labels))]
        try:
            table = pa_csv.read_csv(
                pa.BufferReader(pa.py_buffer(rows if len(rows) else b"\n")),
                pa_csv.ReadOptions(
                    column_names=names,
                    block_size=min(max(_BLOCK_BYTES, _COLUMN_BYTES * len(names)), 1 << 30),
                    use_threads=len(rows) > _BLOCK_BYTES // 16,
                ),
                pa_csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=self.quote,
                    newlines_in_values=has_quotes,
                    invalid_row_handler=self._verdict,
                ),
                pa_csv.ConvertOptions(
                    include_columns=[names[i] for i in positions],
                    column_types={names[i]: pa.string() for i in as_text},
                    null_values=self._missing,
                    strings_can_be_null=True,
                    true_values=["True", "TRUE", "true", *self.true_values],
                    false_values=["False", "FALSE", "false", *self.false_values],
                    decimal_point=self.decimal or ".",
                ),
            )
        except pa.ArrowInvalid as error:
            advice = f"Fields were split at {self.separator!r}; pass sep= for another separator"
            advice = ENCODING_ADVICE if "UTF8" in str(error) else f"{advice}. {TITLE_ADVICE}"
            raise ValueError(f"{error}. {advice}") from None
        return dict(zip(positions, table.columns, strict=True))

    def _verdict(self, row: Any) -> str:
        """What to do with a row that has the wrong number of fields."""
        is_long = row.actual_columns > row.expected_columns
        return "skip" if (is_long and self.skips_long_rows) or not row.text.strip() else "error"

    def _doubtful(self, columns: dict[int, Any], begin: int, end: int) -> list[int]:
        """The columns whose text must settle their type."""
        kinds = {i: str(column.type) for i, column in columns.items()}
        found = [i for i, kind in kinds.items() if kind.startswith(("date", "time"))]
        integers = [i for i, kind in kinds.items() if kind == "int64"]
        has_x = integers and any(self.data.find(letter, begin, end) >= 0 for letter in (b"x", b"X"))
        if has_x and _has_hexadecimal(memoryview(self.data)[begin:end]):
            found += integers
        floats = [i for i, kind in kinds.items() if kind == "double"]
        if floats:
            has_plus = cache(lambda: self.data.find(b"+", begin, end) >= 0)

            found += [i for i in floats if self._has_odd_floats(has_plus, columns[i])]
        return found

    def _has_odd_floats(self, has_plus: Callable[[], bool], column: Any) -> bool:
        """Whether the text may have been words, integers, or integers with thousands marks."""
        if _has_nan(column):
            return True
        if self._points_may_group:
            sizes = np.abs(column.to_numpy())
            if not ((sizes >= 1000) | ((sizes > 0) & (sizes < 1))).any():
                return True
        first = column[0].as_py()
        if first is not None and not first.is_integer():
            return False
        sizes = np.abs(column.drop_null().to_numpy())
        return bool((np.floor(sizes) == sizes).all() and (sizes.max() >= 2**63 or has_plus()))

    @property
    def _points_may_group(self) -> bool:
        """Semicolons separate fields where the comma is the decimal mark."""
        return self.separator == ";" and self.decimal is None and self.thousands is None

    def _refuse_grouping_points(self, position: int, text: Any) -> None:
        if self._points_may_group and _all_match(text, _GROUPED_BY_POINTS):
            marked = text.filter(pc.match_substring(text, "."))
            if len(marked):
                raise ValueError(
                    f"column {self.labels[position]!r} has numbers such as {marked[0].as_py()!r}, "
                    "whose point may mark thousands in a file with semicolons; "
                    "pass decimal='.', or thousands='.' and decimal=','"
                )

    def _check_last_quote(self, column: Any, rows: Any) -> None:
        """pyarrow lets a quote that never closes swallow the rest of the file."""
        if column is None or not len(column) or not pa.types.is_string(column.type):
            return
        last = (column[-1].as_py() or "").replace(self.quote, self.quote * 2)
        opened = (self.quote + last).encode()
        if last.endswith(("\n", "\r")) and rows[-len(opened) :] == opened:
            raise ValueError(f"a quote in data row {len(column)} is never closed")

    def _marked_numbers(self, position: int, text: Any) -> Any:
        """Reads numbers that have a thousands mark, and refuses to take a comma for text."""
        if self.thousands is not None:
            plain = pc.replace_substring(text, self.thousands, "")
            if _all_match(plain, _INTEGER):
                return text if (numbers := _integers(plain)) is None else numbers
            plain = pc.replace_substring(pc.utf8_trim_whitespace(plain), self.decimal or ".", ".")
            return text if (numbers := _first_cast(plain, [pa.float64()])) is None else numbers
        if _all_match(text, _NUMBER_WITH_MARKS):
            self._refuse_grouping_points(position, text)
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
