"""What all models of independent, identically distributed observations share."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from . import validation
from .arrays import Array, Seed, Values, column, plain, total
from .errors import nan_where_failed, require_regular
from .fit import Fit
from .sample_likelihood import SampleLikelihood
from .units import Parameter, origin_and_spread
from .validation import NOT_NAN, REAL, Range


class Distribution:
    """A family of distributions. A parameter given to the constructor is known and held fixed.

    A model declares its `parameters` and `support` and writes its formulas; checking the input,
    known parameters, units and inference are handled for it. The formulas take every parameter
    by name, and the first four are those of a single observation:

    - `_logpdf(x, ...)`: log f(x).
    - `_score(x, ...)`, `_hessian(x, ...)`: its first and second derivatives, as (nested) lists.
    - `_information(...)`: minus the expected Hessian.
    - `_sample(rng, n, ...)`: random values.
    - `_estimate(x, ...)`, `_moments(x, ...)`: a tuple of all parameters for each sample along the
      last axis of x. They are passed the known parameters only.
    """

    parameters: ClassVar[dict[str, Parameter]]
    extras: ClassVar[dict[str, Range]] = {}  # what may accompany each observation
    special_cases: ClassVar[dict[str, dict[str, float]]] = {}  # other models that this one nests
    support: Range = REAL
    irregular = ""
    default_information = "observed"

    _logpdf: Callable[..., Values]
    _score: Callable[..., list[Values]]
    _hessian: Callable[..., list[list[Values]]]
    _information: Callable[..., list[list[Values]]]
    _sample: Callable[..., Values]
    _estimate: Callable[..., tuple[Values, ...]]

    def __init__(self, **known: float | None) -> None:
        validation.refuse_unknown(self, known, self.parameters)
        self.known = {
            name: validation.number(value, name, self.parameters[name].range)
            for name, value in known.items()
            if value is not None
        }
        self.free = tuple(name for name in self.parameters if name not in self.known)

    def __repr__(self) -> str:
        known = ", ".join(f"{name}={value:g}" for name, value in self.known.items())
        return f"{type(self).__name__}({known})"

    @np.errstate(all="ignore")
    def fit(self, x: ArrayLike, **extras: ArrayLike | None) -> Fit:
        """The maximum likelihood fit to one sample."""
        likelihood = self.likelihood(*self._data(x, extras, many=False))
        return Fit(likelihood, likelihood.maximum({}))

    @np.errstate(all="ignore")
    def estimate(
        self, samples: ArrayLike, *, failed: str = "raise", **extras: ArrayLike | None
    ) -> dict[str, Values]:
        """The estimates from many samples at once: shape (..., n) gives arrays of shape (...).

        A sample with no estimate raises an error, or with `failed="nan"` gives NaN.
        """
        x, given = self._data(samples, extras)
        if validation.one_of(failed, "failed", ("raise", "nan")) == "raise":
            return dict(zip(self.free, self.likelihood(x, given).estimates(), strict=True))
        self.support.check(x, "x")
        flat = x.reshape(-1, x.shape[-1])
        given = {name: values.reshape(flat.shape) for name, values in given.items()}

        def compute(rows: Array) -> Array:
            return self.likelihood(flat[rows], {k: v[rows] for k, v in given.items()}).estimates()

        table = nan_where_failed(compute, len(self.free), len(flat))
        return dict(zip(self.free, table.reshape(len(table), *x.shape[:-1]), strict=True))

    @np.errstate(all="ignore")
    def moments(self, samples: ArrayLike) -> dict[str, Values]:
        """The method-of-moments estimates, shaped like those of `estimate`."""
        likelihood = self.likelihood(validation.sample(samples, many=True), {})
        return dict(zip(self.free, likelihood.estimates(self._moments), strict=True))

    @np.errstate(all="ignore")
    def logpdf(self, x: ArrayLike, **params: ArrayLike | None) -> Values:
        """The log density (or log probability) of each value; −∞ where it is impossible."""
        array = validation.checked(x, "x", REAL)
        extras = self._extras(x, array.shape, self._take_extras(params))
        return plain(self._log_density(array, self._values(params, strict=False), extras))

    @np.errstate(all="ignore")
    def loglik(self, x: ArrayLike, **params: ArrayLike | None) -> Values:
        """ℓ = Σ log f(xᵢ), with every constant. Arrays of parameters give an array of ℓ."""
        x, extras = self._data(x, self._take_extras(params))
        (self.support if self.support.whole else REAL).check(x, "x")
        columns = {name: column(v) for name, v in self._values(params, strict=False).items()}
        return plain(self._log_density(x, columns, extras).sum(-1))

    @np.errstate(all="ignore")
    def score(self, x: ArrayLike, **params: ArrayLike | None) -> Array:
        """The gradient of ℓ by the free parameters, shape (..., p)."""
        x, arguments = self._smooth_arguments(x, params)
        return self.vector([total(term, x) for term in self._score(x, **arguments)])

    @np.errstate(all="ignore")
    def hessian(self, x: ArrayLike, **params: ArrayLike | None) -> Array:
        """The second derivatives of ℓ by the free parameters, shape (..., p, p)."""
        x, arguments = self._smooth_arguments(x, params)
        return self.matrix([[total(t, x) for t in row] for row in self._hessian(x, **arguments)])

    @np.errstate(all="ignore")
    def information(self, **params: ArrayLike) -> Array:
        """The Fisher information I(θ) of one uncensored observation, shape (..., p, p)."""
        require_regular(self.irregular)
        return self.matrix(self._information(**self._values(params)))

    def sample(self, n: int | tuple[int, ...], rng: Seed = None, **params: ArrayLike) -> Array:
        """n random values, or an array of shape n. `rng` is a seed or a Generator."""
        exposure = {k: params.pop(k) for k in ["exposure"] if k in params and k in self.extras}
        extras = {k: validation.checked(v, k, self.extras[k]) for k, v in exposure.items()}
        values = self._values(params)
        return np.asarray(self._sample(np.random.default_rng(rng), n, **values, **extras))

    def likelihood(self, x: Array, extras: dict[str, Array]) -> SampleLikelihood:
        """This model bound to the samples along the last axis of the float array x."""
        if "observed" in extras and extras["observed"].all():
            extras = {}
        return SampleLikelihood(self, x, extras)

    def vector(self, entries: list[Values]) -> Array:
        """Stack the entries that belong to free parameters along a new last axis."""
        free = [name in self.free for name in self.parameters]
        return np.stack(np.broadcast_arrays(*entries), axis=-1)[..., free]

    def matrix(self, rows: list[list[Values]]) -> Array:
        return self.vector([self.vector(row) for row in rows])

    def _moments(self, *args: Any, **kwargs: Any) -> tuple[Values, ...]:
        """Where the two methods agree, a model need not say so."""
        return self._estimate(*args, **kwargs)

    def _exact(self, *args: Any, **kwargs: Any) -> tuple[Values, Values] | None:
        """Given (x, name, tail) and the fitted parameters, the exact interval if there is one."""
        return None

    def _outer_peaks(self, *args: Any, **kwargs: Any) -> Values:
        """Given (x, drop) and the known parameters, the `outer_peaks` if ℓ can have several."""
        return None

    def _determinant(self, *args: Any, **kwargs: Any) -> Values:
        """det I(θ), for a model whose two estimates can be almost perfectly correlated."""
        return None

    def _origin_and_spread(self, x: Array, low: Values, high: Values) -> tuple[Values, Values]:
        return origin_and_spread(low, high)

    def _log_density(self, x: Array, values: dict[str, Array], extras: dict[str, Array]) -> Values:
        # A time censored before any event could happen is certain; other strays are impossible.
        outside = np.where(extras.get("observed", 1), -np.inf, 0.0)
        result = np.where(self.support.contains(x), self._logpdf(x, **values, **extras), outside)
        for name, value in values.items():
            result = np.where(self.parameters[name].range.contains(value), result, -np.inf)
        return result

    def _smooth_arguments(self, x: ArrayLike, params: dict[str, Any]) -> tuple[Array, Any]:
        require_regular(self.irregular)
        x, extras = self._data(x, self._take_extras(params))
        self.support.check(x, "x")
        return x, {name: column(value) for name, value in self._values(params).items()} | extras

    def _values(self, params: Mapping[str, Any], strict: bool = True) -> dict[str, Array]:
        """All the parameters, known and given."""
        validation.refuse_unknown(self, params, self.parameters)
        values = {}
        for name, parameter in self.parameters.items():
            value = params.get(name, self.known.get(name))
            if value is None:
                raise TypeError(f"{self} needs a value for {name}.")
            values[name] = validation.checked(value, name, parameter.range if strict else NOT_NAN)
            if name in self.known and np.any(values[name] != self.known[name]):
                raise TypeError(f"{self} holds {name} fixed, so it cannot take another value.")
        return values

    def _data(
        self, x: ArrayLike, given: Mapping[str, Any], many: bool = True
    ) -> tuple[Array, dict[str, Array]]:
        """The observations and what accompanies them, as float arrays of one shape."""
        array = validation.sample(x, many=many)
        return array, self._extras(x, array.shape, given) if given else {}

    def _take_extras(self, params: dict[str, Any]) -> dict[str, Any]:
        return {name: params.pop(name) for name in self.extras if name in params}

    def _extras(
        self, x: object, shape: tuple[int, ...], given: Mapping[str, Any]
    ) -> dict[str, Array]:
        validation.same_index(x=x, **given)
        return validation.extras(self, given, self.extras, shape)
