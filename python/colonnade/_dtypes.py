"""Kinds of column, and their pandas and Arrow types."""

from functools import lru_cache
from typing import Any

from colonnade._core import Column, Type
from colonnade._lazy import np, pa, pd
from colonnade._unsupported import unsupported

INTEGERS = frozenset(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
FLOATS = frozenset({"float32", "float64"})
DECIMALS = frozenset({"decimal32", "decimal64", "decimal128"})
REALS = INTEGERS | FLOATS
NUMPY_KINDS = REALS | {"bool"}
NUMBERS = NUMPY_KINDS | DECIMALS
TIMES = frozenset({"timestamp", "duration"})
LISTS = frozenset({"list", "fixed_list"})
NESTED = LISTS | {"struct", "map"}


def value_type(column: Column) -> Type:
    return column.child(0).type if column.kind == "dictionary" else column.type


def family(of: Type) -> str:
    """Values can be equal only within a family."""
    kind = of.kind
    if kind in NUMBERS:
        return "number"
    if kind == "timestamp":
        return "zoned timestamp" if of.zone else kind
    return kind.removesuffix("32").removesuffix("64").removeprefix("fixed_")


def require_same_fields(left: Any, right: Any, method: str) -> None:
    """Takes pyarrow types. C compares structs by position, but Python compares dicts by name."""
    pairs = [(left.field(i), right.field(i)) for i in range(min(left.num_fields, right.num_fields))]
    for mine, theirs in pairs:
        if pa.types.is_struct(left) and pa.types.is_struct(right) and mine.name != theirs.name:
            raise unsupported(f"{method} between {left} and {right}, whose fields differ,")
        require_same_fields(mine.type, theirs.type, method)


def pandas_dtype(of: Any, has_nulls: bool) -> Any:
    """The dtype that a pyarrow type, other than a dictionary, takes in pandas."""
    kind = Type(of).kind
    if kind in FLOATS or (kind in NUMPY_KINDS and not has_nulls):
        return np.dtype(kind)
    if kind == "bool":
        return pd.BooleanDtype()
    if kind in INTEGERS:
        return pd.api.types.pandas_dtype(kind.replace("u", "U").replace("i", "I"))
    if kind == "string":
        return pd.StringDtype(na_value=np.nan)
    if kind in TIMES:
        return of.to_pandas_dtype()
    return np.dtype(object) if kind == "null" else pd.ArrowDtype(of)


def arrow_type(dtype: Any) -> Any:
    """The pyarrow type for anything that pandas takes as a dtype, other than a category."""
    if isinstance(dtype, pa.DataType):
        return dtype
    dtype = pd.api.types.pandas_dtype(dtype)
    if isinstance(dtype, pd.ArrowDtype):
        return dtype.pyarrow_dtype
    if isinstance(dtype, pd.StringDtype):
        return pa.large_string()
    if isinstance(dtype, pd.DatetimeTZDtype):
        return pa.array(pd.array([], dtype=dtype)).type
    plain = getattr(dtype, "numpy_dtype", dtype)
    if not isinstance(plain, np.dtype) or plain.kind not in "biufmM":
        raise unsupported(f"dtype={dtype}")
    return pa.from_numpy_dtype(plain)


def is_category(dtype: Any) -> bool:
    return dtype == "category" if isinstance(dtype, str) else isinstance(dtype, pd.CategoricalDtype)


@lru_cache(maxsize=256)
def common_number(kinds: frozenset[str]) -> str:
    return str(np.result_type(*kinds).name)


def common_type(types: list[Type], method: str) -> Type:
    """The type that pandas gives these when it puts them in one column."""
    known = [of for of in types if of.kind != "null"] or types
    kinds = {of.kind for of in known}
    if all(of == known[0] for of in known):
        return known[0]
    if kinds <= INTEGERS | FLOATS:
        return Type(common_number(frozenset(kinds)))
    if len({(of.kind, of.zone) for of in known}) == 1 and kinds <= TIMES:
        return max(known, key=lambda of: ("s", "ms", "us", "ns").index(of.unit or "s"))
    names = sorted({str(of.to_arrow()) for of in known})
    raise unsupported(f"{method} that mixes {' and '.join(names)} in one column")


@lru_cache(maxsize=64)
def selected_dtypes(dtypes: tuple[Any, ...], include: Any, exclude: Any) -> frozenset[Any]:
    """Those that `select_dtypes` keeps. pandas decides, on a frame without rows."""
    model = pd.DataFrame({i: pd.Series([], dtype=dtype) for i, dtype in enumerate(dtypes)})
    return frozenset(dtypes[i] for i in model.select_dtypes(include, exclude))
