"""Every distribution with typical parameters, and its counterpart in SciPy."""

from typing import Any, NamedTuple

import numpy as np
import pytest
from scipy import stats

import mle_lib as ml


class Entry(NamedTuple):
    model: Any
    truth: dict
    scipy: Any  # parameters by name → a frozen distribution
    powers: dict | None = None  # how each parameter follows the data's unit
    censored: bool = False

    def draw(self, shape, seed):
        """The data, and what accompanies them."""
        rng = np.random.default_rng(seed)
        x = self.scipy(**self.truth).rvs(shape, random_state=rng)
        if not self.censored:
            return x, {}
        ends = rng.uniform(1, 8, shape)
        return np.minimum(x, ends), {"observed": x <= ends}

    def holding(self, name):
        return self._replace(model=type(self.model)(**{name: self.truth[name]}))

    def scipy_loglik(self, x, observed=True, **params):
        frozen = self.scipy(**self.truth | params)
        density = frozen.logpmf(x) if hasattr(frozen, "pmf") else frozen.logpdf(x)
        return np.where(observed, density, frozen.logsf(x)).sum(-1)


SHAPE = {"shape": 1.7, "scale": 3.0}, {"shape": 0, "scale": 1}
LOCATION = {"loc": 5.0, "scale": 2.0}, {"loc": 1, "scale": 1}
EXPONENTIAL = Entry(
    ml.Exponential(), {"rate": 0.3}, lambda rate: stats.expon(0, 1 / rate), {"rate": -1}
)
WEIBULL = Entry(
    ml.Weibull(), SHAPE[0], lambda shape, scale: stats.weibull_min(shape, 0, scale), SHAPE[1]
)
FREE = [
    Entry(ml.Bernoulli(), {"p": 0.4}, stats.bernoulli),
    Entry(ml.Binomial(7), {"p": 0.3}, lambda p: stats.binom(7, p)),
    Entry(ml.Poisson(), {"theta": 2.5}, lambda theta: stats.poisson(theta)),
    Entry(ml.Geometric(), {"p": 0.3}, lambda p: stats.geom(p, loc=-1)),
    Entry(
        ml.NegativeBinomial(),
        {"mean": 6.0, "size": 1.5},
        lambda mean, size: stats.nbinom(size, size / (size + mean)),
    ),
    Entry(
        ml.Normal(),
        {"mu": 5.0, "sigma2": 4.0},
        lambda mu, sigma2: stats.norm(mu, sigma2**0.5),
        {"mu": 1, "sigma2": 2},
    ),
    Entry(ml.Uniform(), {"theta": 3.0}, lambda theta: stats.uniform(0, theta), {"theta": 1}),
    EXPONENTIAL,
    WEIBULL,
    Entry(ml.Gamma(), SHAPE[0], lambda shape, scale: stats.gamma(shape, 0, scale), SHAPE[1]),
    Entry(ml.Beta(), {"a": 2.0, "b": 5.0}, stats.beta),
    Entry(ml.Laplace(), LOCATION[0], stats.laplace, LOCATION[1]),
    Entry(ml.Cauchy(), LOCATION[0], stats.cauchy, LOCATION[1]),
]
BASE = [*FREE, EXPONENTIAL._replace(censored=True), WEIBULL._replace(censored=True)]
ALL = BASE + [entry.holding(name) for entry in BASE if len(entry.truth) > 1 for name in entry.truth]


def is_smooth(entry):
    model = entry.model
    return not (model.irregular or (isinstance(model, ml.Laplace) and "loc" in model.free))


def each(entries):
    ids = [f"{entry.model}{' censored' * entry.censored}" for entry in entries]
    return pytest.mark.parametrize("entry", entries, ids=ids)


def with_intercept(*columns):
    return np.column_stack([np.ones(len(columns[0])), *columns])


def gradient(f, point, step=1e-5):
    """Central differences, independent of the library's."""
    point = np.asarray(point, dtype=float)
    moves = np.diag(step * np.maximum(abs(point), 0.1))
    return np.array([(f(point + move) - f(point - move)) / (2 * move.sum()) for move in moves])
