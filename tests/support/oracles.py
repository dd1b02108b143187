"""What keys and aggregates mean, in plain Python and exact arithmetic."""

import math
from fractions import Fraction

import pyarrow as pa
from pyarrow import types

from colonnade import _core
from support import data

ANY_TYPE = ["count", "size", "first", "last"]
ORDERED = ["min", "max", "argmin", "argmax"]
NUMERIC = ["sum", "product", "sum_of_squares", "mean", "var", "std", "any", "all"]
IDENTITIES = {"sum": 0, "sum_of_squares": 0, "product": 1, "any": False, "all": True}


def is_nan(value):
    return isinstance(value, float) and math.isnan(value)


def is_missing(value, nan_is_null):
    return value is None or (nan_is_null and is_nan(value))


def key_of(value, nan_is_null=False, nulls_first=False):
    """Equal for equal keys, and ordered as keys are. Python compares mixed numbers exactly."""
    if is_missing(value, nan_is_null):
        return (0,) if nulls_first else (3,)
    if is_nan(value):
        return (2,)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return 1, tuple(key_of(part, nan_is_null, nulls_first) for part in value)
    return 1, value


def ops_for(type, tame=True):
    """For extreme values, leaves out float arithmetic whose overflow depends on the order."""
    type = data.value_type(type)
    if not tame and types.is_floating(type):
        return [*ANY_TYPE, *ORDERED, "any", "all"]
    if not tame and types.is_decimal(type):
        return [op for op in ops_for(type) if op != "product"]
    if types.is_nested(type) or types.is_null(type):
        return ANY_TYPE
    if types.is_temporal(type):
        sums = ["sum"] * types.is_duration(type)
        return ANY_TYPE + ORDERED + sums + ["mean"] * (not types.is_date(type))
    return ANY_TYPE + ORDERED + NUMERIC * (type not in data.TEXTS)


def result_type(op, type):
    type = data.value_type(type)
    if op in ("count", "size", "argmin", "argmax"):
        return pa.int64()
    if op in ("any", "all"):
        return pa.bool_()
    if op in ("min", "max", "first", "last") or types.is_temporal(type):
        return type
    if op in ("mean", "var", "std") or types.is_floating(type):
        return pa.float64()
    if types.is_decimal(type):
        return (
            pa.float64() if op == "product" else pa.decimal128(38, type.scale * (1 + (op != "sum")))
        )
    return pa.uint64() if types.is_unsigned_integer(type) else pa.int64()


class Near:
    """Equals a float that is within rounding of a value, when numbers of `size` went into it."""

    def __init__(self, value, size=0):
        self.value, self.slack = float(value), float(size) * 1e-12

    def __eq__(self, other):
        if other is None or is_nan(self.value):
            return is_nan(other)
        return math.isclose(other, self.value, rel_tol=1e-9, abs_tol=self.slack)

    def __repr__(self):
        return f"~{self.value}"


def arithmetic(op, type, values, population):
    finite = all(map(math.isfinite, values))
    numbers = [Fraction(v) if finite and not isinstance(v, int) else v for v in values]
    count, result = len(numbers), result_type(op, type)
    if op in ("var", "std"):
        if count == 1 and not population:
            return None
        if not finite:
            return Near(math.nan)
        spread = count * sum(x * x for x in numbers) - sum(numbers) ** 2
        variance = Fraction(spread, count * (count - (not population)))
        return Near(variance if op == "var" else math.sqrt(variance))
    if op == "sum_of_squares":
        numbers = [x * x for x in numbers]
    total = math.prod(numbers) if op == "product" else sum(numbers)
    if op == "mean":
        total = total / Fraction(count)
    if result == pa.float64():
        if finite and abs(total) >= 2**1024:
            return Near(math.inf if total > 0 else -math.inf)
        rounds = types.is_floating(data.value_type(type)) and finite and op != "product"
        return Near(total, sum(map(abs, numbers)) if rounds else 0)
    stored = int(total * Fraction(10) ** getattr(result, "scale", 0))
    low, high = data.stored_range(result)
    if not low <= stored <= high:
        raise OverflowError
    return data.from_stored(result, stored)


def aggregate(op, type, cells, nan_is_null=False, **options):
    """The aggregate of (row number, value) pairs."""
    present = [(row, value) for row, value in cells if not is_missing(value, nan_is_null)]
    values = [value for _, value in present]
    if op in ("count", "size"):
        return len(present if op == "count" else cells)
    if options.get("keep_nulls") and op in ("first", "last"):
        values = [value for _, value in cells]
    elif options.get("keep_nulls") and len(present) < len(cells):
        return None
    if len(values) < options.get("min_count", 0):
        return None
    if not values:
        return IDENTITIES.get(op) if options.get("or_identity") else None
    if op in ("first", "last"):
        return values[0 if op == "first" else -1]
    if op in ORDERED:
        best = (min if op.endswith("min") else max)(present, key=lambda cell: key_of(cell[1]))
        return best[0 if op.startswith("arg") else 1]
    if op in ("any", "all"):
        return (any if op == "any" else all)(values)
    return arithmetic(op, type, values, options.get("population"))


def random_options(rng):
    return {
        "population": rng.random() < 0.5,
        "or_identity": rng.random() < 0.5,
        "keep_nulls": rng.random() < 0.3,
        "min_count": rng.choice([0, 0, 1, 3]),
    }


def cells_of(array, groups, from_start):
    values = data.plain(array)
    return [
        None if rows is None else [(row - from_start * rows[0], values[row]) for row in rows]
        for rows in groups
    ]


class Answers:
    """What each (column, op, options) request gives for each group of row numbers.

    A group that is None gives null. With `from_start`, argmin counts from a group's first row.
    """

    def __init__(self, arrays, requests, groups, nan_is_null=False, from_start=False):
        self.requests, self.overflowing, self.expected = [], [], []
        columns = [cells_of(array, groups, from_start) for array in arrays]
        for column, op, options in requests:
            type = arrays[column].type
            request = (column, _core.Aggregate(op, **options))
            try:
                results = [
                    None if cells is None else aggregate(op, type, cells, nan_is_null, **options)
                    for cells in columns[column]
                ]
            except OverflowError:
                self.overflowing.append(request)
            else:
                self.requests.append(request)
                self.expected.append((f"{op} of {type}, {options}", result_type(op, type), results))

    def check(self, arrays, order=None):
        """`order` has the row of each group in `arrays`."""
        for array, (name, type, expected) in zip(arrays, self.expected, strict=True):
            array.validate(full=True)
            assert data.value_type(array.type) == type, name
            got = data.plain(array)
            got = got if order is None else [got[row] for row in order]
            if got != expected:
                assert list(map(key_of, got)) == list(map(key_of, expected)), name
