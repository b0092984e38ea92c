"""With its scale known, the Cauchy's ℓ may peak near every observation. This finds the peaks."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .arrays import CHUNK, Array, Values, blocks, choose, column, dot, median
from .errors import ConvergenceError, require, require_resolvable
from .optimize import newton


def weights(x: Array, loc: Values, scale: Values) -> tuple[Array, Array]:
    """z = (x − loc) / scale, and w = 1 / (1 + z²)."""
    z = (x - loc) / scale
    return z, 1 / (1 + z * z)


def penalty(z: Array) -> Values:
    """log(1 + z²), even where z² overflows."""
    penalty = np.log(1 + z * z)
    return penalty if np.isfinite(penalty.sum()) else 2 * np.log(np.hypot(1, z))


def _loc_slopes(x: Array, point: Array) -> tuple[Values, Array, Array]:
    """ℓ, ℓ′ and −ℓ″ when the scale is 1."""
    z, w = weights(x, column(point[0]), 1.0)
    return -penalty(z).sum(-1), np.array([2 * dot(z, w)]), np.array([[2 * dot(w, 2 * w - 1)]])


def peaks(x: Array, scale: Values, drop: float = 0.0) -> Array:
    """Of each sample, the first peak within `drop` of the top, the top, and the last."""
    row, loc, height = _search((x / column(scale)).reshape(-1, x.shape[-1]), drop)
    order = np.lexsort((np.isnan(loc) * 1e-9 - height, row))
    top = order[np.unique(row[order], return_index=True)[1]]
    found = np.tile(loc[top], (3, 1))
    near = height >= height[top][row] - drop
    np.fmin.at(found[0], row[near], loc[near])
    np.fmax.at(found[2], row[near], loc[near])
    found = found.reshape(3, *x.shape[:-1])
    require(~np.isnan(found[1]), ConvergenceError, "The search for loc did not converge.")
    require_resolvable(abs(found[1]) < 1e12)
    return np.asarray(found * scale)


def _search(x: Array, drop: float) -> tuple[Array, Array, Array]:
    """The row, loc and ℓ of each peak that could be within `drop` of its row's top, at scale 1.

    Climb from the median, and cut the rest of the line into pieces. Drop each piece in which ℓ
    could not come near the best value seen even if every observation were at its nearest, and
    halve the others. Then climb from the small pieces that are left.
    """
    n = x.shape[-1]

    def in_chunks(f: Callable[..., Values], row: Array, *columns: Array) -> Array:
        parts = blocks(len(row), max(1, CHUNK // n))
        return np.hstack([f(x[row[i]], *(c[i] for c in columns)) for i in parts])

    def ceiling(x: Array, low: Array, high: Array) -> Values:
        return -penalty(x - x.clip(column(low), column(high))).sum(-1)

    def climb(x: Array, start: Array) -> Array:
        x, start = (x[0], start) if len(x) == 1 else (x, start[None])
        top = newton(partial(_loc_slopes, x), start)
        bend = top.information[0, 0]
        return np.reshape([choose(top.converged, top.point[0], np.nan), top.loglik, bend], (3, -1))

    found = climb(x, median(x))
    loc, best, bend = found.copy()
    # |ℓ‴| < 3n, so nothing is higher within −ℓ″/n of a peak.
    reach = column(np.fmax(bend / n, 0.05)) * [1, 1.3, 1.8, 2.7, 5, 12, np.inf]
    edges = column(np.nan_to_num(loc)) + np.array([-reach[:, ::-1], reach])
    edges = edges.clip(column(x.min(-1)), column(x.max(-1)))
    low, high = edges[..., :-1].ravel(), edges[..., 1:].ravel()
    row = np.tile(np.arange(len(x)).repeat(6), 2)
    while True:
        keep = (low < high) & (in_chunks(ceiling, row, low, high) >= best[row] - drop)
        row, low, high = row[keep], low[keep], high[keep]
        wide = high - low > 0.125 + 1e-14 * abs(low)
        if not wide.any():
            break
        middle = (low / 2 + high / 2)[wide]
        np.maximum.at(best, row[wide], in_chunks(ceiling, row[wide], middle, middle))
        row = np.concatenate([row[~wide], row[wide], row[wide]])
        low = np.concatenate([low[~wide], low[wide], middle])
        high = np.concatenate([high[~wide], middle, high[wide]])
    if row.size:
        found = np.hstack([found, in_chunks(climb, row, low / 2 + high / 2)])
    return np.concatenate([np.arange(len(x)), row]), found[0], found[1]
