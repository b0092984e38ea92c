"""The likelihood of a regression, in coordinates that make its columns orthonormal."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Array, Values, dot, eigen, gram
from .design import orthonormal, separated
from .errors import ConvergenceError, NoMaximumError, require
from .likelihood import Likelihood, newton_along
from .optimize import Climb, newton
from .validation import REAL

if TYPE_CHECKING:
    from .regression import Regression


class RegressionLikelihood(Likelihood):
    x: Array  # the responses y; z holds them in working units

    def __init__(
        self,
        model: "Regression",
        y: Array,
        columns: Array,
        offset: Values,
        extras: dict[str, Values],
    ) -> None:
        self.model, self.x, self.offset, self.extras = model, y, offset, extras
        self.title, self.family, self.n, self.p = repr(model), model.family, len(y), len(columns)
        self.ranges, self.lengths = {"coef": REAL}, {"coef": self.p}
        self.basis = orthonormal(columns)
        self.rows, self.axes = self.basis.rows, self.basis.axes
        self.z, self.origin = y, np.zeros(self.p)

    def arguments(self, point: Array) -> dict[str, Values]:
        """η, and whatever else the model's formulas take."""
        return {"eta": point[: self.p] @ self.rows + self.offset, **self.extras}

    def fitted(self, point: Array) -> Array:
        return self._responses(self.model._mean(**self.arguments(point)))

    def _responses(self, z: Array) -> Array:
        """From working units to those of y."""
        return z

    def loglik(self, point: Array) -> Values:
        return self.model._logpdf(self.z, **self.arguments(point)).sum()

    def scores(self, point: Array) -> Array:
        return self.model._scores(self.z, self.rows, **self.arguments(point))

    def information(self, point: Array, kind: str) -> Array:
        y = self.z if kind == "observed" else None
        return self.model._information(y, self.rows, **self.arguments(point))

    def _slopes(self, point: Array) -> tuple[Values, Values, Values]:
        """Newton's method on these is iteratively reweighted least squares (IRLS)."""
        value, residuals, weights = self.model._slopes(self.x, **self.arguments(point))
        return value, dot(self.rows, residuals), gram(self.rows * weights, self.rows)

    def climb(self) -> tuple[Array, list[Array]]:
        """The maximum, and the path to it."""
        start = dot(self.rows, self.model._guess(self.x, **self.extras) - self.offset)
        climb = newton(self._slopes, start)
        bends, turn = eigen(climb.information if climb.converged else np.zeros((1, 1)))
        # Coefficients on their way to infinity leave almost no curvature in that direction.
        if bends[0] > 1e-6 * max(1, bends[-1]):
            return climb.point, climb.path
        require(
            not separated(self.rows, self.model._side(self.x, **self.extras)),
            NoMaximumError,
            "There is separation: some combination of the columns of X picks out rows whose y are "
            "all 0, or all as high as y can be. The likelihood keeps rising as coefficients run "
            "off to infinity, so it has no maximum. (Rows that differ by under 1e-10 of a column's "
            "range count as tied, so look for a wild value too.)",
        )
        # A few rows with extreme weights did it instead, so turn the basis to suit the weights.
        _converged(climb)
        turn /= np.sqrt(bends.clip(1e-14 * bends[-1]))
        self.rows, self.axes = turn.T @ self.rows, self.axes @ turn
        path = [np.linalg.solve(turn, point) for point in climb.path]
        return _converged(newton(self._slopes, path[-1])), path

    def maximum(self, fixed: Mapping[int, Values], near: Array) -> Array:
        base, directions = self.subspace(fixed, near)
        # Start as near to the old η as the constraint allows, weighing each row as the fit does.
        weighted = directions.T @ self.information(near, "expected")
        base = base + directions @ np.linalg.solve(weighted @ directions, weighted @ (near - base))
        return newton_along(self._slopes, base, directions)

    def resampled(self, point: Array, count: int, rng: np.random.Generator, how: str) -> Array:
        X, n = self.basis.rows.T, len(self.x)
        given = {"offset": np.broadcast_to(self.offset, n), **self.extras}

        def refit() -> Values:
            if how == "cases":
                i = rng.integers(n, size=n)
                fit = self.model.fit(self.x[i], X[i], **{k: v[i] for k, v in given.items()})
            else:
                y = self._responses(self.model._sample(rng, **self.arguments(point)))
                fit = self.model.fit(y, X, **given)
            return np.hstack(list((fit.params | {"coef": self.basis.axes @ fit.coef}).values()))

        return self.refitted(count, refit)


def _converged(climb: Climb) -> Array:
    require(climb.converged, ConvergenceError, "The search for the coefficients did not converge.")
    return climb.point
