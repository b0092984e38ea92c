"""The likelihood of a distribution, for one sample or for many samples at once."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Array, Values, chunks, column, total
from .errors import NotRegularError, PrecisionError, require, require_regular
from .likelihood import Likelihood
from .units import BEYOND, TINY, Units
from .validation import POSITIVE

if TYPE_CHECKING:
    from .distribution import Distribution


class SampleLikelihood(Likelihood):
    """A point holds the free parameters in working units, with shape (p, ...)."""

    x: Array
    extras: dict[str, Array]

    def __init__(self, model: "Distribution", x: Array, extras: dict[str, Array]) -> None:
        self.model, self.x, self.extras = model, x, extras
        self.n = x.shape[-1]
        self.free = {name: model.parameters[name] for name in model.free}
        self.ranges = {name: parameter.range for name, parameter in self.free.items()}
        self.irregular, self.default_information = model.irregular, model.default_information
        self.has_expected_information = "observed" not in extras
        low, high = model.support.check(x, "x")
        self.units = self._units(low, high)
        self.z = self.units.standardize(x)
        if self.units.rescaled:
            held = model.support.contains(self.z).all(-1)
            held &= (self.z.min(-1) >= TINY) | (model.support is not POSITIVE)
            require(held, PrecisionError, "The data span more magnitudes than float64 can hold.")
        self.known = self._working(model.known) if model.known else {}

    @property
    def title(self) -> str:  # type: ignore[override]
        return repr(self.model)

    @property
    def family(self) -> str:  # type: ignore[override]
        return type(self.model).__name__.replace("Bernoulli", "Binomial")

    @property
    def axes(self) -> Array:  # type: ignore[override]
        units = self.model.vector([self.units.unit(p) for p in self.model.parameters.values()])
        axes: Array = units[..., None] * np.eye(len(self.free))
        return axes

    def _units(self, low: Values, high: Values) -> Units:
        origin, spread, known = 0.0, None, self.model.known
        for name, parameter in self.model.parameters.items():
            if parameter.location and name in known:
                origin = known[name]
                spread = self.model._origin_and_spread(self.x, low, high)[1]
                spread = np.where(spread > 0, spread, abs(low / 2 - origin / 2))
            elif parameter.location:
                origin, spread = self.model._origin_and_spread(self.x, low, high)
            elif parameter.power:
                spread = high if spread is None else spread
                if name in known:
                    spread = np.maximum(spread, known[name] ** (1 / parameter.power))
        return Units() if spread is None else Units(origin, spread)

    def _working(self, values: Mapping[str, Values]) -> dict[str, Values]:
        return {
            name: self.units.to_working(name, self.model.parameters[name], np.float64(value))
            for name, value in values.items()
        }

    def _all(self, point: Array) -> dict[str, Values]:
        return self.known | dict(zip(self.free, point, strict=True))

    def _arguments(self, point: Array) -> dict[str, Values]:
        return {name: column(value) for name, value in self._all(point).items()}

    def _solve(self, method: Callable[..., tuple[Values, ...]], known: dict[str, Values]) -> Array:
        values = known
        if len(known) < len(self.model.parameters):
            found = method(self.z, **known, **self.extras)
            values = dict(zip(self.model.parameters, found, strict=True)) | known
        point = np.empty((len(self.free), *self.x.shape[:-1]))
        for i, name in enumerate(self.free):
            point[i] = values[name]
        return point

    def maximum(self, fixed: Mapping[int, Values], near: Array | None = None) -> Array:
        held = self._working({self.model.free[i]: v for i, v in fixed.items()}) if fixed else {}
        point = self._solve(self.model._estimate, self.known | held)
        for value, (name, allowed) in zip(point, self.ranges.items(), strict=True):
            require(allowed.contains(value), PrecisionError, f"The estimate of {name} is {BEYOND}")
        return point

    def estimates(self, method: Callable[..., tuple[Values, ...]] | None = None) -> Array:
        point = self._solve(method, self.known) if method else self.maximum({})
        return np.array(self.natural(point)).reshape(point.shape)

    def natural(self, point: Array) -> Values:
        return [
            self.units.to_natural(name, parameter, value)
            for (name, parameter), value in zip(self.free.items(), point, strict=True)
        ]

    def loglik(self, point: Array) -> Values:
        terms = self.model._logpdf(self.z, **self._arguments(point), **self.extras)
        densities = total(self.extras.get("observed", 1.0), self.z)  # each one has a unit 1/x
        return terms.sum(-1) - densities * self.units.exponent * np.log(2)

    def scores(self, point: Array) -> Array:
        return self.model.vector(self.model._score(self.z, **self._arguments(point), **self.extras))

    def information(self, point: Array, kind: str) -> Array:
        require_regular(self.irregular)
        arguments = self._arguments(point) | self.extras
        if kind == "observed":
            sign, rows = -1, self.model._hessian(self.z, **arguments)
        elif self.has_expected_information:
            sign, rows = 1, self.model._information(**arguments)
        else:
            raise NotRegularError(
                "The expected information of censored times depends on how the censoring came "
                "about, which the data do not say. Use the observed information."
            )
        return self.model.matrix([[sign * total(term, self.z) for term in row] for row in rows])

    def _root(self, point: Array, kind: str) -> Array:
        determinant = self.model._determinant(**self._all(point)) if len(point) == 2 else None
        if determinant is None:
            return super()._root(point, kind)
        # These are exponential families, whose two kinds of information agree at the estimate.
        (a, b), _ = self.model._information(**self._all(point))
        rest = np.sqrt(a / determinant)
        root = self.model.matrix([[1 / np.sqrt(a), 0.0], [-b / a * rest, rest]])
        return root / float(np.sqrt(self.x.shape[-1]))

    def exact(self, point: Array, index: int, tail: float) -> tuple[Values, Values] | None:
        arguments = self._all(point) | self.extras
        return self._naturally(
            index, self.model._exact(self.z, self.model.free[index], tail, **arguments)
        )

    def outer_peaks(self, drop: float) -> tuple[Values, Values] | None:
        return self._naturally(0, self.model._outer_peaks(self.z, drop, **self.known))

    def _naturally(self, index: int, ends: Values) -> tuple[Values, Values] | None:
        """Two working values of a parameter, if there are any, in the data's units."""
        if ends is None:
            return None
        name = self.model.free[index]
        low, high = (self.units.to_natural(name, self.free[name], end) for end in ends)
        return low, high

    def resampled(self, point: Array, count: int, rng: np.random.Generator, how: str) -> Array:
        if how == "model" and "observed" in self.extras:
            raise ValueError('The model does not say how times are censored; resample "cases".')
        n, tables = len(self.x), []
        for size in chunks(count, n):
            if how == "cases":
                rows = rng.integers(n, size=(size, n))
                x, extras = self.x[rows], {k: v[rows] for k, v in self.extras.items()}
            else:
                extras = self.extras
                x = self.model.sample((size, n), rng, **self.by_name(self.natural(point)), **extras)
            tables.append(list(self.model.estimate(x, failed="nan", **extras).values()))
        return np.concatenate(tables, axis=1)
