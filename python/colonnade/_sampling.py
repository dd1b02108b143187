"""Drawing rows at random. NumPy draws them as it does for pandas, so a seed gives pandas' rows."""

from __future__ import annotations

from typing import Any

from colonnade._lazy import np


def _generator(random_state: Any) -> Any:
    if random_state is None:
        return np.random
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return random_state
    return np.random.RandomState(random_state)


def _size(count: int, n: Any, frac: Any, replace: bool) -> int:
    if n is not None and frac is not None:
        raise ValueError("Please enter a value for `frac` OR `n`, not both")
    if frac is not None and frac > 1 and not replace:
        raise ValueError("Replace has to be set to `True` when upsampling with `frac` > 1.")
    if (n or frac or 0) < 0 or (n or 0) % 1:
        raise ValueError("Please provide a whole `n` >= 0, or a `frac` >= 0.")
    return round(frac * count) if frac is not None else 1 if n is None else int(n)


def _chances(weights: Any, count: int, size: int, replace: bool) -> Any:
    weights = np.array(weights, "float64")
    if weights.shape != (count,):
        raise ValueError("Weights and axis to be sampled must be of same length")
    weights[np.isnan(weights)] = 0
    if np.isinf(weights).any() or (weights < 0).any() or not weights.any():
        raise ValueError("Weights must be finite, not negative, and not all zero")
    weights /= weights.sum()
    if not replace and size * weights.max() > 1:
        raise ValueError("Weighted sampling cannot be achieved with replace=False")
    return weights


def drawn(count: int, n: Any, frac: Any, replace: bool, weights: Any, random_state: Any) -> Any:
    """Positions below `count`, as a NumPy array."""
    size = _size(count, n, frac, replace)
    chances = None if weights is None else _chances(weights, count, size, replace)
    return _generator(random_state).choice(count, size=size, replace=replace, p=chances)
