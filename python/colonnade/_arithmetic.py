"""The rules of arithmetic, of bit operations and of NumPy's functions."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._compare import comparison
from colonnade._core import Scalar
from colonnade._dtypes import DECIMALS, FLOATS, INTEGERS, NESTED, NUMBERS, NUMPY_KINDS, TIMES
from colonnade._host import is_missing
from colonnade._lazy import pd
from colonnade._literals import INTEGER_RANGES, scalar_of, unboxed
from colonnade._terms import Fallback, Term, raising
from colonnade._unsupported import unsupported

_SIGNED = {kind for kind in INTEGERS if kind[0] == "i"}
_NARROW = {"bool", "int8", "uint8", "int16", "uint16"}
_ON_BOOLEANS = {"add": "or", "multiply": "and"}


def _operand(value: Any, op: str, other: Term) -> Term:
    """As in NumPy, a Python number takes the type of the column beside it where it can."""
    if isinstance(value, Term):
        return value
    value, kind = unboxed(value), other.kind
    if type(value) is int and kind in INTEGERS and op != "divide":
        if value not in INTEGER_RANGES[kind]:
            raise OverflowError(f"Python integer {value} out of bounds for {kind}")
        return other.beside(Scalar(value, kind))
    if type(value) in (int, float):
        return other.beside(Scalar(value, kind) if kind in FLOATS else scalar_of(value))
    if value is None or (value is pd.NaT and kind not in TIMES):
        raise TypeError(f"unsupported operand types for {op}: {kind} and {value}")
    if is_missing(value):
        same_type = value is pd.NaT and op not in ("add", "multiply")
        return other.beside(Scalar(None, other.type if same_type else "null"))
    return other.beside(scalar_of(value))


def _operands(op: str, left: Any, right: Any) -> tuple[Term, Term]:
    if isinstance(left, Term):
        return left, _operand(right, op, left)
    return _operand(left, op, right), right


def _is_calendar_offset(value: Any) -> bool:
    return isinstance(value, pd.offsets.BaseOffset) and not isinstance(value, pd.offsets.Tick)


def _moved_by_offset(times: Term, offset: Any) -> Term:
    return times.beside(cl._dates.offset_by(times.series(), offset)._data_at(0))


def arithmetic(op: str, left: Any, right: Any) -> Term:
    """One side may be a scalar."""
    times, offset = (left, right) if isinstance(left, Term) else (right, left)
    if times.kind not in NUMBERS and _is_calendar_offset(offset):
        if op != "add" and (op != "subtract" or offset is left):
            raise TypeError(f"cannot {op} with a {type(offset).__name__}")
        return _moved_by_offset(times, offset if op == "add" else -offset)
    x, y = _operands(op, left, right)
    kinds = {x.kind, y.kind}
    if not kinds <= NUMBERS:
        return _on_other_kinds(op, x, y, kinds)
    if kinds == {"bool"} and op != "modulo":
        if op in _ON_BOOLEANS:
            return x.apply(_ON_BOOLEANS[op], y)
        if op == "subtract":
            raise TypeError("booleans cannot be subtracted; use the ^ operator")
        raise unsupported(f"the operator '{op}' on booleans")
    if "uint64" in kinds and kinds & _SIGNED:
        x, y = x.cast("float64"), y.cast("float64")
    return _power(x, y, right) if op == "power" else x.apply(op, y)


def _on_other_kinds(op: str, x: Term, y: Term, kinds: set[str]) -> Term:
    if kinds <= {"string", "null"} and op == "add" and "string" in kinds:
        if "null" in kinds:
            return x.beside(Scalar(None, (y if x.kind == "null" else x).type))
        parts = [_computed_text(side) for side in (x, y)]
        return x.beside(core.text_concatenate(parts[0].context, parts, ""))
    if kinds & NESTED or ("string" in kinds and op in ("multiply", "modulo") and kinds & INTEGERS):
        raise unsupported(f"the operator '{op}' on {x.kind} and {y.kind}")
    if "dictionary" in kinds or {"duration", "bool"} == kinds:
        raise TypeError(f"cannot {op} {x.kind} and {y.kind}")
    if x.kind == "duration" and y.kind in NUMBERS:
        if op == "modulo":
            return x.apply("subtract", x.apply("divide", y).apply("multiply", y))
        op = "divide" if op == "floor_divide" else op  # As NumPy has it.
    return x.apply(op, y)


def _computed_text(side: Term) -> core.Column:
    if isinstance(side.expression, Scalar):
        return core.column_from_scalar(side.table.context, side.expression, 1)
    return side.computed()


def _power(x: Term, y: Term, exponent: Any) -> Term:
    if x.kind in FLOATS and type(exponent) is float and exponent == 0.5:
        return x.apply("sqrt")
    result = x.apply("power", y)
    known = type(exponent) in (int, float) and exponent != 0
    if not known and (x.may_be_null or y.may_be_null):  # 1 ** missing and missing ** 0 are 1.
        is_one = comparison("equal", x, 1).apply("or", comparison("equal", y, 0))
        result = is_one.apply("if_else", x.beside(1).cast(result.type), result)
    if y.kind not in _SIGNED or x.kind in FLOATS | DECIMALS:
        return result
    error = ValueError("Integers to negative integer powers are not allowed.")
    return result.unless(Fallback((y.apply("less", 0),), raising(error), on_failure=True))


def logic(op: str, left: Any, right: Any) -> Term:
    """The operators &, | and ^."""
    x, y = _operands(op, left, right)
    kinds = {x.kind, y.kind}
    if not kinds <= INTEGERS | {"bool", "null"}:
        raise TypeError(f"unsupported operand types for '{op}': {x.kind} and {y.kind}")
    result = x.apply(op, y)
    return result.cast("bool") if "bool" in kinds and kinds & INTEGERS else result


def _require(x: Term, allowed: frozenset[str], name: str) -> None:
    if x.kind not in allowed and x.kind != "null":
        raise TypeError(f"bad operand type for {name}: {x.kind}")


def signed(op: str, x: Term) -> Term:
    """The operators "negate", "abs" and "positive"."""
    _require(x, NUMBERS | {"duration"}, op)
    if x.kind == "bool":
        return x.apply("not") if op == "negate" else x
    return x if op == "positive" else x.apply(op)


def inverted(x: Term) -> Term:
    _require(x, INTEGERS | {"bool"}, "~")
    return x.apply("not")


def rounded(x: Term, digits: int) -> Term:
    if x.kind not in NUMBERS or x.kind == "bool":
        return x
    result = x.apply("round_even", digits=digits)
    return result.cast(x.type) if x.kind in DECIMALS else result


# NumPy's functions


def _as_float(x: Term) -> Term:
    _require(x, NUMBERS, "a NumPy function")
    return x if x.kind in FLOATS else x.cast("float32" if x.kind in _NARROW else "float64")


def _on_floats(op: str, left: Any, *right: Any) -> Term:
    if not right:
        return _as_float(left).apply(op)
    x, y = _operands(op, *(_as_float(v) if isinstance(v, Term) else v for v in (left, *right)))
    return x.apply(op, y)


def _on_numbers(op: str, x: Term) -> Term:
    _require(x, NUMBERS, op)
    return x if x.kind == "bool" else x.apply(op)


def _direct(op: str, left: Any, right: Any) -> Term:
    x, y = _operands(op, left, right)
    return x.apply(op, y)


def _extreme(op: str, skips_missing: bool, left: Any, right: Any) -> Term:
    x, y = _operands(op, left, right)
    result = x.without_nan().apply(op, y.without_nan())
    if skips_missing:
        return result
    return x.is_missing().apply("or", y.is_missing()).apply("if_else", None, result)


def _truth(value: Any, other: Any) -> Term:
    if not isinstance(value, Term):
        return other.beside(bool(value))  # type: ignore[no-any-return]
    return value if value.kind == "bool" else comparison("not_equal", value, 0)


def _on_truth(op: str, left: Any, right: Any) -> Term:
    return _truth(left, right).apply(op, _truth(right, left))


def _size_is(op: str, x: Term) -> Term:
    if x.kind in FLOATS:
        return comparison(op, x.apply("abs"), math.inf)
    _require(x, NUMPY_KINDS | TIMES, "isfinite or isinf")
    return x.is_present() if op == "less" else x.beside(False)


_FLOAT_FUNCTIONS = """sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan
    sinh cosh tanh arcsinh arccosh arctanh arctan2 hypot copysign""".split()  # noqa: SIM905

# Those that are not operators.
UFUNCS: dict[str, Callable[..., Term]] = {
    **{name: partial(_on_floats, name.replace("arc", "a")) for name in _FLOAT_FUNCTIONS},
    **{f"logical_{op}": partial(_on_truth, op) for op in ("and", "or", "xor")},
    "logical_not": lambda x: _truth(x, x).apply("not"),
    "fabs": partial(_on_floats, "abs"),
    "rint": partial(_on_floats, "round_even"),
    "float_power": lambda x, y: arithmetic(
        "power", *(v.cast("float64") if isinstance(v, Term) else v for v in (x, y))
    ),
    "floor": partial(_on_numbers, "floor"),
    "ceil": partial(_on_numbers, "ceil"),
    "trunc": partial(_on_numbers, "truncate"),
    "sign": partial(_on_numbers, "sign"),
    "negative": partial(signed, "negate"),
    "positive": partial(signed, "positive"),
    "absolute": partial(signed, "abs"),
    "invert": inverted,
    "square": lambda x: arithmetic("multiply", x, x),
    "reciprocal": lambda x: _direct("divide" if x.kind in FLOATS else "quotient", 1, x),
    "deg2rad": lambda x: arithmetic("multiply", _as_float(x), math.pi / 180),
    "radians": lambda x: arithmetic("multiply", _as_float(x), math.pi / 180),
    "rad2deg": lambda x: arithmetic("multiply", _as_float(x), 180 / math.pi),
    "degrees": lambda x: arithmetic("multiply", _as_float(x), 180 / math.pi),
    "fmod": partial(_direct, "remainder"),
    "left_shift": partial(_direct, "shift_left"),
    "right_shift": partial(_direct, "shift_right"),
    "minimum": partial(_extreme, "least", False),
    "maximum": partial(_extreme, "greatest", False),
    "fmin": partial(_extreme, "least", True),
    "fmax": partial(_extreme, "greatest", True),
    "isnan": lambda x: _as_float(x).is_missing() if x.kind not in TIMES else x.is_missing(),
    "isnat": Term.is_missing,
    "isfinite": partial(_size_is, "less"),
    "isinf": partial(_size_is, "equal"),
}
