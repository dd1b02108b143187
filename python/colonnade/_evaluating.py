"""Evaluating."""

from __future__ import annotations

from colonnade._frame import Frame

__all__: list[str] = []


class FrameEvaluating(Frame):
    __slots__ = ()


class SeriesEvaluating(Frame):
    __slots__ = ()
