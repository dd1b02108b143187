"""The context in which new frames are made."""

import threading

from colonnade._core import Context

_lock = threading.Lock()
_current: Context | None = None


def get_context() -> Context:
    """Made on first use: on COLONNADE_DEVICE if set, else on a working GPU, else on the CPU."""
    global _current
    with _lock:
        if _current is None:
            _current = Context()
        return _current


def set_context(context: Context | None) -> None:
    """Frames that exist already keep their own context. None restores the default."""
    global _current
    if context is not None and not isinstance(context, Context):
        raise TypeError(f"expected a Context, not {type(context).__name__}")
    with _lock:
        _current = context
