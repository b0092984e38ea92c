"""Bad input, boundaries, and data near the limits of float64."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import mle_lib as ml
from tests.lib.catalogue import FREE, each

NARROW = np.array([-2.0, -1, 0, 1, 3])


@each(FREE)
@pytest.mark.parametrize(
    ("x", "words"),
    [
        ([], "empty"),
        ([0.5, np.nan], "position [01] of x is (nan|0.5)"),
        ([np.inf], "position 0 of x is inf"),
        ([1, "two"], "position 1 of x is 'two'"),
        ([1, None], "position 1 of x is None"),
        ([[1, 1], [1, 1]], r"shape \(2, 2\)"),
        (1, r"shape \(\)"),
        (np.ma.array([1, 1], mask=[1, 0]), "position 0 of x is nan"),
    ],
)
def test_bad_samples_are_named(entry, x, words):
    with pytest.raises(ValueError, match=words):
        entry.model.fit(x)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ml.Poisson().fit([1, -2]), "position 1 of x is -2, but must be a count"),
        (lambda: ml.Poisson().fit([1, 2.5]), "position 1 of x is 2.5"),
        (lambda: ml.Poisson().estimate([[1, 2], [3, -1]]), r"position \(1, 1\)"),
        (lambda: ml.Bernoulli().fit([0, 2]), "is 2, but must be 0 or 1"),
        (lambda: ml.Uniform().fit([1, -1]), "position 1 of x is -1"),
        (lambda: ml.Gamma().fit([1, 0]), "position 1 of x is 0"),
        (lambda: ml.Beta().fit([0.5, 1]), "position 1 of x is 1"),
        (lambda: ml.Normal(sigma2=0), "sigma2 is 0"),
        (lambda: ml.Weibull().fit([1, 2], observed=[1, 2]), "position 1 of observed is 2"),
        (lambda: ml.Weibull().fit([1, 2], observed=[1]), "observed has shape"),
        (lambda: ml.Poisson().fit([1]).interval("theta", level=95), "level is 95"),
        (lambda: ml.Poisson().fit([1]).interval("rate"), "one of: theta"),
        (lambda: ml.Cauchy().moments([1, 2, 3]), "no mean"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_censoring_is_never_silently_ignored():
    with pytest.raises(TypeError, match="does not take 'observed'"):
        ml.Gamma().fit([1, 2], observed=[1, 0])


@pytest.mark.parametrize(
    ("model", "x", "params"),
    [
        (ml.Poisson(), [0, 0], {"theta": 0}),
        (ml.Bernoulli(), [1, 1], {"p": 1}),
        (ml.Binomial(4), [0, 0], {"p": 0}),
        (ml.Geometric(), [0, 0], {"p": 1}),
        (ml.NegativeBinomial(), [0, 0], {"mean": 0, "size": np.inf}),
        (ml.NegativeBinomial(), [0, 0, 0, 0, 0, 1, 1, 2, 2], {"mean": 2 / 3, "size": np.inf}),
    ],
)
def test_boundary_estimates_are_flagged_and_have_no_standard_error(model, x, params):
    fit = model.fit(x)
    assert fit.params == params
    assert fit.at_boundary
    assert "boundary" in repr(fit)
    with pytest.raises(ml.NotRegularError, match="boundary"):
        fit.standard_errors()


@pytest.mark.parametrize(
    ("model", "x", "extras", "words"),
    [
        (ml.Normal(), [3], {}, "constant"),
        (ml.Normal(mu=3), [3, 3], {}, "constant"),
        (ml.Uniform(), [0, 0], {}, "Every value is 0"),
        (ml.Exponential(), [0, 0], {}, "Every time is 0"),
        (ml.Exponential(), [1, 2], {"observed": [0, 0]}, "censored"),
        (ml.Weibull(), [1, 2, 5], {"observed": [0, 0, 1]}, "no time is longer"),
        (ml.Cauchy(), [1, 1, 2, 5], {}, "Half or more"),
        (ml.Cauchy(), [1, 2], {}, "Half or more"),
        (ml.NegativeBinomial(mean=2), [0, 0], {}, "size → 0"),
    ],
)
def test_no_maximum(model, x, extras, words):
    with pytest.raises(ml.NoMaximumError, match=words):
        model.fit(x, **extras)


@pytest.mark.parametrize(
    "model", [ml.Normal(), ml.Gamma(), ml.Weibull(), ml.Beta(), ml.Laplace(), ml.Cauchy()], ids=repr
)
def test_constant_data_whose_mean_is_rounded_have_no_maximum(model):
    for value in (0.1, 0.7, 1 / 3, 1e-30):
        for n in (3, 7, 1001, 9001):
            with pytest.raises(ml.NoMaximumError, match="constant"):
                model.fit([value] * n)


def test_the_failed_sample_of_a_batch_is_named_or_given_nan():
    samples = [[1, 3], [2, 2], [0, 4]]
    with pytest.raises(ml.NoMaximumError, match="Sample 1"):
        ml.Normal().estimate(samples)
    assert_allclose(ml.Normal().estimate(samples, failed="nan")["sigma2"], [1, np.nan, 4])


def test_the_uniform_teaches_why_it_has_no_information():
    fit = ml.Uniform().fit([1, 2])
    for ask in (
        lambda: fit.se,
        lambda: fit.interval("theta", method="wald"),
        lambda: ml.Uniform().information(theta=1),
        lambda: ml.coverage(ml.Uniform(), {"theta": 1}, "theta", 5, "wald", replicates=20, rng=0),
        lambda: ml.likelihood_ratio_test(fit, {"theta": 3}),
    ):
        with pytest.raises(ml.NotRegularError, match="support depends on θ"):
            ask()
    assert list(ml.Uniform().loglik([1, 2], theta=[1.9, 2])) == [-np.inf, -2 * np.log(2)]


@pytest.mark.parametrize("model", [ml.Gamma(), ml.Weibull()], ids=repr)
def test_data_that_differ_only_by_rounding_are_refused(model):
    with pytest.raises(ml.PrecisionError, match="too narrow"):
        model.fit(1e15 + NARROW)


def log_beta(x, a, b):
    return (a - 1) * mp.log(x) + (b - 1) * mp.log1p(-x) - mp.log(mp.beta(a, b))


def log_gamma(x, shape, scale):
    return (shape - 1) * mp.log(x) - x / scale - mp.loggamma(shape) - shape * mp.log(scale)


def log_weibull(x, shape, scale):
    return mp.log(shape / x) + shape * mp.log(x / scale) - (x / scale) ** shape


def log_negative_binomial(x, mean, size):
    ways = mp.loggamma(x + size) - mp.loggamma(size) - mp.loggamma(x + 1)
    return ways + x * mp.log(mean / (mean + size)) + size * mp.log(size / (mean + size))


def log_cauchy(x, loc, scale):
    return -mp.log(mp.pi * scale * (1 + ((x - loc) / scale) ** 2))


@pytest.mark.parametrize(
    ("model", "logpdf", "x"),
    [
        (ml.Beta(), log_beta, [1e-15, 3e-15, 4e-15, 9e-15]),
        (ml.Beta(), log_beta, 1 - np.array([1e-13, 3e-13, 4e-13, 9e-13])),
        (ml.Beta(), log_beta, [1e-200, 1e-40, 0.5, 1 - 1e-15]),
        (ml.Beta(), log_beta, 0.01 + 1e-9 * NARROW),
        (ml.Gamma(), log_gamma, [1e-200, 1e-30, 1, 1e9]),
        (ml.Gamma(), log_gamma, 1e5 + NARROW),
        (ml.Weibull(), log_weibull, 1e9 + NARROW),
        (ml.Weibull(), log_weibull, [1e-100, 1e-3, 5, 1e80]),
        (ml.NegativeBinomial(), log_negative_binomial, [0, 0, 0, 0, 10**9]),
        (ml.NegativeBinomial(), log_negative_binomial, [10**6 - 1001, 10**6 + 1001]),
        (ml.NegativeBinomial(), log_negative_binomial, 10**12 + 10**7 * NARROW),
        (ml.Cauchy(), log_cauchy, [-1e200, 1, 2, 4, 7, 1e300]),
        (ml.Cauchy(), log_cauchy, [0, 1, 1000, 1002]),
    ],
)
def test_extreme_fits_agree_with_mpmath(model, logpdf, x):
    fit = model.fit(x)
    with mp.workdps(60):
        estimates = [mp.mpf(value) for value in fit.params.values()]

        def loglik(u, v):  # by relative changes
            return sum(logpdf(mp.mpf(float(i)), estimates[0] * u, estimates[1] * v) for i in x)

        def slope(*orders):
            return mp.diff(loglik, (1, 1), orders)

        cov = -(mp.matrix([[slope(2, 0), slope(1, 1)], [slope(1, 1), slope(0, 2)]]) ** -1)
        assert mp.norm(cov * mp.matrix([slope(1, 0), slope(0, 1)])) < 1e-7
        se = [float(abs(estimates[i]) * mp.sqrt(cov[i, i])) for i in (0, 1)]
        assert_allclose(list(fit.se.values()), se, rtol=1e-5)
        assert_allclose(fit.loglik, float(loglik(1, 1)), rtol=1e-7)


def test_the_cauchy_location_is_the_highest_of_its_peaks():
    rng, grid = np.random.default_rng(0), np.linspace(-40, 40, 4001)
    for n in (1, 2, 3, 4, 8, 20):
        samples = rng.uniform(-1, 1, (60, n)) * rng.choice([1, 3, 10, 40], (60, 1))
        loc = ml.Cauchy(scale=1).estimate(samples)["loc"]
        found = stats.cauchy.logpdf(samples - loc[:, None]).sum(-1)
        searched = -np.log(np.pi * (1 + (samples[..., None] - grid) ** 2)).sum(1).min(-1)
        assert (found >= searched - 1e-10).all()
