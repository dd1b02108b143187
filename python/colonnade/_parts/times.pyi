from typing import Any, NamedTuple

from colonnade._core import Column, Context

class TimeSpelling(NamedTuple):
    fraction_digits: int
    with_offset: bool
    without_offset: bool
    least_offset: int
    greatest_offset: int

def time_get(context: Context, column: Column, field: str) -> Column: ...
def time_round(
    context: Context,
    column: Column,
    rounding: str,
    *,
    nanoseconds: int = 0,
    months: int = 0,
    from_monday: bool = False,
    repeated: str = "fail",
    skipped: str = "fail",
) -> Column: ...
def time_add_months(
    context: Context,
    column: Column,
    months: Column,
    days: int = 0,
    *,
    repeated: str = "fail",
    skipped: str = "fail",
) -> Column: ...
def time_localize(
    context: Context,
    column: Column,
    zone: str | None,
    *,
    repeated: str = "fail",
    skipped: str = "fail",
) -> Column: ...
def time_convert(context: Context, column: Column, zone: str | None) -> Column: ...
def time_format(context: Context, column: Column, format: str) -> Column: ...
def time_parse(
    context: Context,
    column: Column,
    format: str,
    type: Any,
    *,
    null_on_error: bool = False,
    repeated: str = "fail",
    skipped: str = "fail",
) -> tuple[Column, TimeSpelling]: ...
