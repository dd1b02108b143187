"""`read_csv`. pyarrow parses; this gives it pandas' rules, and stops where a file is ambiguous."""

from __future__ import annotations

import csv
import io
import zipfile
from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

import colonnade as cl
from colonnade._csv_values import Reader, after_rows
from colonnade._host import is_scalar
from colonnade._interop import local_path
from colonnade._labels import as_list
from colonnade._lazy import pa
from colonnade._unsupported import refuse_others, unsupported

_SAMPLE_ROWS = 100
_SAMPLE_CHARACTERS = 1 << 14
_SEPARATORS = ",;\t|"
_ENCODING_ADVICE = "pass encoding=, such as 'cp1252' or 'utf-16'"
_TITLE_ADVICE = "If there is a title above the header, pass skiprows= with its number of lines"


def read_csv(
    filepath_or_buffer: Any,
    *,
    sep: str | None = None,
    delimiter: str | None = None,
    header: int | str | None = "infer",
    names: Any = None,
    index_col: Any = None,
    usecols: Any = None,
    dtype: Any = None,
    skiprows: int | None = None,
    nrows: int | None = None,
    na_values: Any = None,
    keep_default_na: bool = True,
    parse_dates: Any = None,
    thousands: str | None = None,
    decimal: str | None = None,
    quotechar: str = '"',
    encoding: str | None = None,
    low_memory: bool = True,
    **others: Any,
) -> cl.DataFrame:
    """Reads a CSV file. Without `sep`, the separator is a comma, semicolon, tab or bar.

    A column's type depends on all its rows, which either `low_memory` allows.
    """
    refuse_others("read_csv", others)
    if sep is not None and delimiter is not None:
        raise ValueError("Specified a sep and a delimiter; you can only specify one.")
    sep = delimiter if sep is None else sep
    _check_arguments(sep, header, skiprows, nrows, na_values, parse_dates)
    guessing = header == "infer" and names is None and skiprows is None
    has_header = names is None if header == "infer" else header is not None

    data = _as_utf8(_read(filepath_or_buffer), encoding)
    skip = partial(after_rows, data, separators=sep or _SEPARATORS, quote=quotechar)
    # As in pandas, `skiprows` counts blank lines and `header` does not.
    start = skip(0, skiprows or 0, blank_lines_count=True)
    start = skip(start, header if isinstance(header, int) else 0)
    sample = data[start : skip(start, _SAMPLE_ROWS)].decode()
    if "\0" in sample:
        raise ValueError(f"the file holds NUL characters; {_ENCODING_ADVICE}")
    sep = sep or _sniff_separator(sample)
    records = csv.reader(io.StringIO(sample, newline=None), delimiter=sep, quotechar=quotechar)
    first = next(records, [])
    if not first:
        raise ValueError("No columns to parse from file")
    if guessing and _may_be_title(first, next(records, [])):
        raise ValueError(
            f"the first line, {sep.join(first)!r:.80}, leaves columns unnamed. "
            f"{_TITLE_ADVICE}; if it is the header, pass header=0"
        )
    labels = _labels(first, has_header, names)
    kept = _kept(labels, usecols)

    extra = [] if na_values is None else list(map(str, as_list(na_values)))
    reader = Reader(
        data, start, labels, has_header, sep, quotechar, keep_default_na, extra, decimal, thousands
    )
    dtypes = _dtypes_by_position(labels, kept, dtype)
    levels = [] if index_col is None or index_col is False else as_list(index_col)
    dates = [
        _position(labels, kept, key)
        for key in (levels if parse_dates is True else parse_dates or ())
    ]
    try:
        arrays = reader.read(kept, dtypes, dates, nrows)
    except pa.ArrowInvalid as error:
        if "CSV parse error" not in str(error):
            raise
        raise ValueError(
            f"{error}. Fields were split at {sep!r}; pass sep= for another separator. "
            f"{_TITLE_ADVICE}"
        ) from None

    frame: cl.DataFrame = cl.from_arrow(pa.table(arrays, [""] * len(arrays)))
    frame.columns = [labels[i] for i in kept]
    if dtypes:
        frame = frame.astype({labels[i]: to for i, to in dtypes.items()})
    if not levels:
        return frame
    keys = [labels[_position(labels, kept, key)] for key in levels]
    unnamed = {
        label for label, text in zip(labels, first, strict=True) if not text and names is None
    }
    return frame.set_index(keys).rename_axis([None if key in unnamed else key for key in keys])


def _check_arguments(
    sep: Any, header: Any, skiprows: Any, nrows: Any, na_values: Any, parse_dates: Any
) -> None:
    supported = {
        "sep": (sep, sep is None or (len(sep) == 1 and sep.isascii())),
        "header": (header, header in ("infer", None) or type(header) is int),
        "skiprows": (skiprows, skiprows is None or type(skiprows) is int),
        "na_values": (na_values, not isinstance(na_values, Mapping)),
        "parse_dates": (
            parse_dates,
            parse_dates in (None, False, True)
            or (isinstance(parse_dates, list) and all(map(is_scalar, parse_dates))),
        ),
    }
    for name, (given, is_supported) in supported.items():
        if not is_supported:
            raise unsupported(f"read_csv({name}={given!r})")
    for name, count in (("header", header), ("skiprows", skiprows), ("nrows", nrows)):
        if isinstance(count, int) and count < 0:
            raise ValueError(f"{name!r} must be an integer >=0")


def _read(source: Any) -> bytes | str:
    source = local_path(source, "read_csv")
    if not isinstance(source, str):
        content: bytes | str = source.read()
    elif source.endswith(".zip"):
        with zipfile.ZipFile(source) as archive:
            if len(archive.namelist()) != 1:
                raise ValueError(
                    f"a ZIP file must hold one file, but this has {archive.namelist()}"
                )
            content = archive.read(archive.namelist()[0])
    elif source.endswith((".xz", ".tar", ".tar.gz", ".tar.bz2")):
        raise unsupported("read_csv of a tar or xz file")
    else:
        with pa.input_stream(source) as stream:
            content = stream.read()
    return content


def _as_utf8(content: bytes | str, encoding: str | None) -> bytes:
    if isinstance(content, bytes) and encoding is None and content.isascii():
        return content  # Spares two copies of the file.
    try:
        text = content if isinstance(content, str) else content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        error.reason += f"; {_ENCODING_ADVICE}"
        raise
    return text.removeprefix("\ufeff").encode()


def _sniff(text: str, candidates: str) -> str | None:
    try:
        return csv.Sniffer().sniff(text[:_SAMPLE_CHARACTERS], candidates).delimiter
    except csv.Error:
        return None


def _sniff_separator(sample: str) -> str:
    first, _, rest = io.StringIO(sample, newline=None).read().partition("\n")
    candidates = "".join(each for each in _SEPARATORS if each in first)
    if len(candidates) > 1:
        return _sniff(f"{first}\n{rest}", candidates) or candidates[0]
    if not candidates and (below := _sniff(rest, _SEPARATORS[1:])):
        raise ValueError(
            f"the first line, {first!r:.80}, has one field, but those below are split by "
            f"{below!r}. {_TITLE_ADVICE}; if the file has one column, pass sep=','"
        )
    return candidates or ","


def _may_be_title(first: list[str], second: list[str]) -> bool:
    """A spreadsheet pads a title with separators. Only an index's name is commonly left blank."""
    if all(first[1:]):
        return False
    return not any(first[1:]) or (bool(second) and all(text[:1].isalpha() for text in second))


def _labels(first: list[str], has_header: bool, names: Any) -> list[Hashable]:
    if names is not None:
        if len(set(names)) != len(names):
            raise ValueError("Duplicate names are not allowed.")
        if len(names) != len(first):
            raise unsupported(f"read_csv with {len(names)} names for {len(first)} columns")
        return list(names)
    if not has_header:
        return list(range(len(first)))
    texts = [text or f"Unnamed: {i}" for i, text in enumerate(first)]
    taken, repeats = set(texts), dict.fromkeys(texts, 0)
    labels: list[Hashable] = []
    for text in texts:
        label = text
        while repeats[text] and label in taken:
            label = f"{text}.{repeats[text]}"
            repeats[text] += label in taken
        repeats[text] += 1
        taken.add(label)
        labels.append(label)
    return labels


def _kept(labels: list[Hashable], usecols: Any) -> list[int]:
    everything = list(range(len(labels)))
    if usecols is None:
        return everything
    if isinstance(usecols, str):
        raise ValueError("usecols must be a list of labels or positions, or a function")
    if callable(usecols):
        kept = [i for i in everything if usecols(labels[i])]
    else:
        kept = sorted({_position(labels, everything, key) for key in usecols})
    if not kept:
        raise unsupported("read_csv(usecols=no columns)")
    return kept


def _position(labels: list[Hashable], among: list[int], key: Any) -> int:
    """Takes a label, or a place in `among`."""
    if hasattr(key, "__index__") and -len(among) <= key < len(among):
        return among[int(key)]
    if key in labels and labels.index(key) in among:
        return labels.index(key)
    raise ValueError(f"the file has no column {key!r} among those read")


def _dtypes_by_position(labels: list[Hashable], kept: list[int], dtype: Any) -> dict[int, Any]:
    if not isinstance(dtype, Mapping):
        return {} if dtype is None else dict.fromkeys(kept, dtype)
    chosen = {i: dtype.get(labels[i], dtype.get(i)) for i in kept}
    return {i: to for i, to in chosen.items() if to is not None}
