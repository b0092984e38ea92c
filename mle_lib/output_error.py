"""Fit a model that is simulated, such as a differential equation, to its measured output.

With Normal noise, ℓ is highest where the sum of squared residuals r is least. If S holds the
sensitivities, the score is Sᵀr/σ² and the information SᵀS/σ²: Fisher scoring is Gauss–Newton.
"""

from collections.abc import Callable
from copy import copy

import numpy as np
from numpy.typing import ArrayLike

from . import differences, validation
from .arrays import Array, Values, dot, gram
from .custom import CustomLikelihood
from .differences import Curvature
from .errors import EXACT_FIT, NoMaximumError, require
from .fit import Fit
from .formula import Bounds, Formula, Start
from .special import LOG_2PI, log_normal
from .validation import POSITIVE


@np.errstate(all="ignore")
def sensitivities(simulate: Callable[..., ArrayLike], params: Start) -> Array:
    """The derivative of each output of `simulate(**params)` by each parameter, shape (n, p)."""
    formula = Formula(simulate, params, None)
    return differences.jacobian(formula, formula.start)


@np.errstate(all="ignore")
def fit_output_error(
    simulate: Callable[..., ArrayLike],
    y: ArrayLike,
    start: Start,
    bounds: Bounds = None,
    sigma2: float | None = None,
) -> "OutputErrorFit":
    """Fit y = simulate(**params) + Normal noise, whose variance is estimated unless given."""
    likelihood = OutputError(Formula(simulate, start, bounds), validation.sample(y, "y"), sigma2)
    return OutputErrorFit(likelihood, *likelihood.peak(likelihood.start))


class OutputError(CustomLikelihood):
    """An unknown σ² is the last coordinate. The search keeps it at its best, the mean of r²."""

    title, family = "Output error", "Normal"
    default_information = "expected"
    has_expected_information = True
    tolerances = 1e-11, 1e-14  # Gauss–Newton converges more slowly than Newton
    x: Array
    _latest: tuple[Array, tuple[Array, Values]] | None = None  # outputs, and their misfit

    def __init__(self, formula: Formula, y: Array, sigma2: float | None) -> None:
        if formula.first.shape != y.shape:
            raise ValueError(f"simulate gave shape {formula.first.shape}, but y has {y.shape}.")
        if "sigma2" in formula.ranges:
            raise ValueError("sigma2 is the variance of the noise; leave it out of start.")
        super().__init__(formula, len(y))
        self.x, self.p = y, len(formula.start)
        self.known = None if sigma2 is None else validation.number(sigma2, "sigma2", POSITIVE)
        self.rounding = 1e-11 * np.ptp(y) + 1e-15 * abs(y).max()  # a residual that counts as 0
        if sigma2 is None:
            self.ranges = formula.ranges | {"sigma2": POSITIVE}
            # The search never moves σ² itself, so it needs no bound at 0.
            start = np.append(formula.start, self.misfit(formula.first)[1] / len(y))
            self._place(start, np.append(formula.low, -np.inf), np.append(formula.high, np.inf))

    def outputs(self, theta: Array) -> Array:
        outputs: Array = self.formula(theta[: self.p] * self.unit[: self.p])
        return outputs

    def sigma2(self, point: Array) -> Values:
        return self.known or point[-1] * self.unit[-1]

    def misfit(self, outputs: Array) -> tuple[Array, Values]:
        """r and Σ r². A step of the search asks for them three times."""
        if self._latest is None or self._latest[0] is not outputs:
            r = self.x - outputs
            self._latest = outputs, (r, dot(self.counted(r), r))
        return self._latest[1]

    def terms(self, point: Array) -> Values:
        return log_normal(self.x - self.outputs(point), self.sigma2(point))

    def loglik(self, point: Array) -> float:
        sigma2, squares = self.sigma2(point), self.misfit(self.outputs(point))[1]
        value = -float(len(self.x) * (LOG_2PI + np.log(sigma2)) + squares / sigma2) / 2
        return value if value == value else -np.inf

    def information(self, point: Array, kind: str) -> Array:
        if kind == "observed":
            return super().information(point, kind)
        return self._slopes(point, np.ones(len(point), bool), 0.0, rough=False).information

    def _slopes(
        self, point: Array, free: Array, value: float, rough: bool, like: Curvature | None = None
    ) -> Curvature:
        n, p, sigma2 = len(self.x), self.p, self.sigma2(point)
        r, squares = self.misfit(self.outputs(point))
        jacobian = differences.rough_jacobian if rough else differences.jacobian
        s = jacobian(self.outputs, point[:p]).T
        score, information = np.zeros(len(point)), np.zeros((len(point), len(point)))
        score[:p] = dot(s, self.counted(r)) / sigma2
        information[:p, :p] = gram(self.counted(s), s) / sigma2
        if not self.known:
            score[p] = (squares / sigma2 - n) / (2 * point[p])
            information[p, p] = n / (2 * point[p] ** 2)
        if not free.all():
            score, information = score[free], information[free][:, free]
        return Curvature(score, information, True)

    def _complete(self, point: Array, free: Array) -> Array:
        if self.known or not free[-1]:
            return point
        sigma2 = self.misfit(self.outputs(point))[1] / len(self.x)
        require(not sigma2**0.5 <= self.rounding, NoMaximumError, EXACT_FIT)
        point[-1] = sigma2 / self.unit[-1]
        return point

    def _redrawn(self, point: Array, rng: np.random.Generator, how: str) -> CustomLikelihood:
        self._latest = None  # a copy has other data
        if how == "cases":
            return super()._redrawn(point, rng, how)
        other = copy(self)
        other.x = rng.normal(self.outputs(point), np.sqrt(self.sigma2(point)))
        return other


class OutputErrorFit(Fit):
    """A fit whose standard errors are the Cramér–Rao bounds."""

    likelihood: OutputError

    @property
    def fitted(self) -> Array:
        return self.likelihood.outputs(self.point).copy()

    @property
    def residuals(self) -> Values:
        return self.likelihood.x - self.fitted

    @property
    @np.errstate(all="ignore")
    def sensitivities(self) -> Array:
        """The derivative of each output by each of the model's parameters, shape (n, p)."""
        theta = self.likelihood.natural(self.point)[: self.likelihood.p]
        return differences.jacobian(self.likelihood.formula, theta)
