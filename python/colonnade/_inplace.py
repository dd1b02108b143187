"""pandas' `inplace` argument."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

Result = TypeVar("Result")
# In place, these return the object itself, and the others None.
_RETURN_SELF = ("fillna", "ffill", "bfill", "where", "mask", "clip", "replace")


def with_inplace(method: Callable[..., Result]) -> Callable[..., Result]:
    """Gives `inplace` to a method that returns a new object."""

    @wraps(method)
    def wrapper(self: Any, *args: Any, inplace: bool = False, **kwargs: Any) -> Any:
        if inplace is not False and type(inplace).__name__ != "bool":
            raise ValueError(f'For argument "inplace" expected type bool, received {inplace!r}')
        result: Any = method(self, *args, **kwargs)
        if not inplace:
            return result
        if type(self) is not type(result):
            raise TypeError(f"Cannot {method.__name__} inplace on a {type(self).__name__}")
        self._become(result)
        return self if method.__name__ in _RETURN_SELF else None

    return wrapper
