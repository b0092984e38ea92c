"""Small helpers that let one formula serve a single sample and many samples at once.

Throughout the library the observations lie along the last axis.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Values: TypeAlias = Any  # a number or an array of numbers: the formulas broadcast
Seed: TypeAlias = int | np.random.Generator | None

CHUNK = 2**17  # values to work on at a time: a megabyte, which stays in the processor's cache
BLOCK = 8192
ONES = np.ones(1024)


def choose(condition: Values, yes: Values, no: Values) -> Values:
    """`np.where`, without its cost when there is only one condition."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, yes, no)
    return yes if condition else no


def everywhere(condition: Values) -> bool:
    """`np.all`, without its cost when there is only one condition."""
    return bool(condition.all() if isinstance(condition, np.ndarray) else condition)


def first(mask: Array) -> int | tuple[int, ...]:
    """The position of the first true entry."""
    position = tuple(int(i) for i in np.unravel_index(mask.argmax(), mask.shape))
    return position[0] if len(position) == 1 else position


def column(value: Values) -> Array:
    """One value per sample, shaped to combine with that sample's observations."""
    return np.asarray(value)[..., None]


def average(x: Array) -> Values:
    """The mean of each sample."""
    n = x.shape[-1]
    if n <= BLOCK:
        return x.sum(-1) / n
    # Short runs are added by vector instructions, in half the time, and their sums pairwise.
    rest = n % len(ONES)
    runs = x[..., rest:].reshape(*x.shape[:-1], -1, len(ONES))
    return (np.vecdot(runs, ONES).sum(-1) + x[..., :rest].sum(-1)) / n


def dot(a: Array, b: Array) -> Values:
    """Σ ab along the last axis.

    BLAS shares a long sum among threads, which on a busy machine takes ten times as long.
    """
    return np.vecdot(a, b) if a.shape[-1] <= BLOCK else np.einsum("...i,...i", a, b)


def blocks(n: int, size: int = BLOCK) -> list[slice]:
    """n observations in runs that by default stay in the processor's cache, and on one thread."""
    return [slice(start, start + size) for start in range(0, n, size)]


def gram(a: Array, b: Array) -> Values:
    """a bᵀ, for matrices with a few long rows."""
    if a.shape[1] <= BLOCK:
        return a @ b.T
    return sum(np.vecdot(a[:, None, i], b[:, i]) for i in blocks(a.shape[1]))


def eigen(matrix: Array) -> tuple[Array, Array]:
    """`np.linalg.eigh`, with a third of its overhead when there is only one matrix."""
    solver = scipy.linalg.lapack.dsyev if matrix.ndim == 2 else np.linalg.eigh
    values, vectors, *_ = solver(matrix)
    return values, vectors


def principal_axes(matrix: Array) -> tuple[Array, Array]:
    """Curvatures c, least first, and directions D with Dᵀ matrix D = diag(c).

    The matrix is first scaled to a diagonal of ±1, so that c does not depend on any units.
    """
    scale = np.sqrt(abs(matrix.diagonal(axis1=-2, axis2=-1)))[..., None]
    scale[scale == 0] = 1
    curvatures, directions = eigen(matrix / scale / scale.mT)
    return curvatures, directions / scale


def centred(x: Array) -> Values:
    """Each sample less its mean."""
    return x - column(average(x))


def variance(x: Array, mean: Values) -> Values:
    """The mean squared distance of each sample from `mean`."""
    squares, n = 0.0, x.shape[-1]
    for i in blocks(n, CHUNK):  # a second array as long as x would cost more than the sums
        deviation = x[..., i] - column(mean)  # centre first: Σx² − n·x̄² cancels
        squares += dot(deviation, deviation)
    return squares / n


def median(x: Array) -> Values:
    """The middle of each sample. One partial sort makes this quicker than `np.median`."""
    n = x.shape[-1]
    x = np.partition(x, n // 2)
    return x[..., : (n + 1) // 2].max(-1) / 2 + x[..., n // 2] / 2


def total(term: Values, x: Array) -> Values:
    """Σ term over each sample, where a term that is the same for all counts n times."""
    if isinstance(term, float):
        return term * x.shape[-1]
    return np.broadcast_arrays(term, x)[0].sum(-1)


def plain(value: Values) -> Values:
    """A Python float for a single number, and an array otherwise."""
    return value if isinstance(value, np.ndarray) and value.ndim else float(value)


def chunks(replicates: int, n: int) -> Iterator[int]:
    """Split `replicates` samples of size n into groups that fit in memory; yield their sizes."""
    size = max(1, CHUNK // n)
    for done in range(0, replicates, size):
        yield min(size, replicates - done)
