"""Reshaping."""

from __future__ import annotations

from colonnade._frame import Frame

__all__: list[str] = []


class FrameReshaping(Frame):
    __slots__ = ()


class SeriesReshaping(Frame):
    __slots__ = ()
