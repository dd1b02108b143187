"""Scalars as pandas reads them beside a column."""

from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from colonnade._core import Scalar, Type
from colonnade._dtypes import DECIMALS, INTEGERS, TIMES
from colonnade._host import is_missing
from colonnade._lazy import np, pa, pd
from colonnade._unsupported import unsupported

PLAIN_KINDS = {bool: "bool", int: "int64", float: "float64", str: "string", bytes: "binary"}
INTEGER_RANGES = {
    kind: range(2**bits) if kind[0] == "u" else range(-(2 ** (bits - 1)), 2 ** (bits - 1))
    for kind in INTEGERS
    for bits in [int(kind.lstrip("uint"))]
}
_GREATEST_FLOAT32 = 3.4028234e38


def unboxed(value: Any) -> Any:
    """NumPy's numbers and text as Python's, and its times as pandas'."""
    if type(value) in PLAIN_KINDS or not isinstance(value, np.generic | np.ndarray):
        return value
    if value.dtype.kind in "mM":
        return (pd.Timestamp if value.dtype.kind == "M" else pd.Timedelta)(np.asarray(value)[()])
    return value.item()


@lru_cache(maxsize=64)
def _time_type(unit: str, zone: Any, is_duration: bool) -> Type:
    return Type(pa.duration(unit) if is_duration else pa.timestamp(unit, zone))


def scalar_of(value: Any) -> Scalar:
    """A value that is not missing, in its own type."""
    kind = PLAIN_KINDS.get(type(value))
    if kind == "int64" and value not in INTEGER_RANGES[kind]:
        fits = value in INTEGER_RANGES["uint64"]
        return Scalar(value, "uint64") if fits else Scalar(float(value), "float64")
    if kind:
        return Scalar(value, kind)
    if isinstance(value, Scalar):
        return value
    if isinstance(value, datetime | timedelta | pd.offsets.Tick):
        is_duration = not isinstance(value, datetime)
        time = pd.Timedelta(value) if is_duration else pd.Timestamp(value)
        of = _time_type(time.unit, None if is_duration else time.tz, is_duration)
        return Scalar(int(time.asm8.view("int64")), of)
    try:
        boxed = value if isinstance(value, pa.Scalar) else pa.scalar(value)
    except (pa.ArrowException, TypeError):
        raise unsupported(f"a value of type {type(value).__name__}") from None
    if isinstance(value, Decimal):
        sign, digits, exponent = value.as_tuple()
        stored = int("".join(map(str, digits))) * 10 ** (int(exponent) + boxed.type.scale)
        return Scalar(-stored if sign else stored, boxed.type)
    return Scalar(boxed.value if pa.types.is_temporal(boxed.type) else boxed.as_py(), boxed.type)


def _parsed_time(text: str, of: Type) -> Any:
    try:
        if of.kind == "duration":
            return pd.Timedelta(text)
        moment = pd.Timestamp(text)
    except ValueError:
        return text
    return moment.tz_localize(of.zone) if of.zone and moment.tz is None else moment


def scalar_beside(value: Any, of: Type) -> Scalar:
    """A value that is to be compared with values of this type, or put among them."""
    value, kind = unboxed(value), of.kind
    if isinstance(value, str) and (kind in TIMES or kind.startswith("date")):
        value = _parsed_time(value, of)
    if is_missing(value):
        return Scalar(None, "null")
    if type(value) in (int, float):
        if kind == "float32" and not _GREATEST_FLOAT32 < abs(value) < float("inf"):
            return Scalar(value, of)
        # The float 0.05 stands for the decimal 0.05, which it only nears.
        if kind in DECIMALS and type(value) is float and 1e-18 < abs(value) < 1e18:
            value = Decimal(repr(value))
    return scalar_of(value)
