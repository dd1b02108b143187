"""Windows."""

from __future__ import annotations

from colonnade._frame import Frame

__all__: list[str] = []


class FrameWindows(Frame):
    __slots__ = ()


class SeriesWindows(Frame):
    __slots__ = ()
