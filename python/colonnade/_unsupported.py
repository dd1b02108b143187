"""Refusing, by name, what pandas has and Colonnade lacks."""

import importlib
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, ClassVar, NoReturn

# pandas' defaults for arguments that no method here acts on. Any not listed default to None.
_DEFAULTS: dict[str, Any] = {
    "allow_duplicates": False,
    "axis": 0,
    "cache": True,
    "col_fill": "",
    "col_level": 0,
    "compression": "infer",
    "dayfirst": False,
    "indicator": False,
    "inplace": False,
    "left_index": False,
    "origin": "unix",
    "right_index": False,
    "skip_blank_lines": True,
    "sort_remaining": True,
    "verify_integrity": False,
    "yearfirst": False,
}


UNSET: Any = object()  # For an argument whose None has a meaning.


class MissingAttributeError(NotImplementedError, AttributeError):
    """Also an AttributeError, so that `hasattr` answers False."""


def unsupported(what: str) -> NotImplementedError:
    return NotImplementedError(f"{what} is not supported")


def only_defaults(method: str, **given_and_default: tuple[Any, Any]) -> None:
    for name, (given, default) in given_and_default.items():
        if type(given) is not type(default) or given != default:
            raise unsupported(f"{method}({name}={given!r:.60})")


def refuse_others(method: str, others: Mapping[str, Any]) -> None:
    """Checks the keyword arguments that a method's signature does not name."""
    for name, given in others.items():
        only_defaults(method, **{name: (given, _DEFAULTS.get(name))})


def is_column_axis(axis: Any) -> bool:
    if axis not in (0, 1, "index", "rows", "columns"):
        raise ValueError(f"No axis named {axis}")
    return axis in (1, "columns")


def require_row_axis(method: str, axis: Any) -> None:
    if axis is None or is_column_axis(axis):
        raise unsupported(f"{method}(axis={axis!r})")


def missing_attribute(owner: str, name: str, pandas_path: str | None) -> AttributeError:
    """The error for a missing attribute of what stands for `pandas.<pandas_path>`."""
    if pandas_path is not None and not name.startswith("_"):
        pandas = importlib.import_module("pandas")
        if name in dir(attrgetter(pandas_path)(pandas) if pandas_path else pandas):
            return MissingAttributeError(f"{owner}.{name} is not supported")
    return AttributeError(f"{owner!r} has no attribute {name!r}")


def refusing(name: str) -> Callable[..., NoReturn]:
    """A special method that raises. Python never looks for those through `__getattr__`."""

    def method(self: object, *args: Any, **kwargs: Any) -> NoReturn:
        raise unsupported(f"{type(self).__name__}.{name}")

    return method


class Partial:
    """A class with part of a pandas class's attributes. The others raise NotImplementedError."""

    __slots__ = ()
    _pandas_path: ClassVar[str | None] = None  # Where pandas has the class, if that is public.
    _pandas_names: ClassVar[str] = ""  # Otherwise, the attributes that are missing here.

    def __getattr__(self, name: str) -> Any:
        if hasattr(type(self), name):  # A property raised AttributeError: show its own message.
            return object.__getattribute__(self, name)
        if name in self._pandas_names.split():
            raise MissingAttributeError(f"{type(self).__name__}.{name} is not supported")
        raise missing_attribute(type(self).__name__, name, self._pandas_path)
