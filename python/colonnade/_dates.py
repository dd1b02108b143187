"""Dates."""

from __future__ import annotations

from colonnade._frame import Frame

__all__: list[str] = []


class FrameDates(Frame):
    __slots__ = ()


class SeriesDates(Frame):
    __slots__ = ()
