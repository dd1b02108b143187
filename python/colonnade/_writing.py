"""Writing."""

from __future__ import annotations

from colonnade._frame import Frame

__all__: list[str] = []


class FrameWriting(Frame):
    __slots__ = ()


class SeriesWriting(Frame):
    __slots__ = ()
