"""Plots, which pandas draws from a copy of the data on the host."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

from colonnade._base import Base
from colonnade._lazy import pd


def _on_host(value: Any) -> Any:
    if isinstance(value, list) and any(isinstance(each, Base) for each in value):
        return [_on_host(each) for each in value]
    return value.to_pandas() if isinstance(value, Base) else value


def draw(source: Base, path: str, /, *args: Any, **kwargs: Any) -> Any:
    """Calls the method at `path`, such as "plot.bar"."""
    options = {name: _on_host(value) for name, value in kwargs.items()}
    return attrgetter(path)(_on_host(source))(*map(_on_host, args), **options)


class PlotAccessor:
    """`plot(...)`, and `plot.line(...)` and the other kinds."""

    __slots__ = ("_source",)

    def __init__(self, source: Base) -> None:
        self._source = source

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return draw(self._source, "plot", *args, **kwargs)

    def __dir__(self) -> list[str]:
        return [name for name in dir(pd.plotting.PlotAccessor) if not name.startswith("_")]

    def __getattr__(self, kind: str) -> Callable[..., Any]:
        if kind not in dir(self):
            raise AttributeError(f"there is no plot of the kind {kind!r}")
        return partial(draw, self._source, f"plot.{kind}")
