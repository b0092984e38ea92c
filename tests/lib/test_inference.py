"""Intervals, tests, the delta method and simulation, against SciPy, statsmodels and theory."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, stats

import mle_lib as ml
from tests.lib.catalogue import ALL, BASE, FREE, each

REGULAR = [entry for entry in ALL if not entry.model.irregular]
COUNTS = np.array([0, 2, 1, 5, 0, 3, 9, 1, 0, 4])
TIMES = np.array([3.0, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487])


@each(REGULAR)
def test_profile_ends_lie_where_wilks_puts_them(entry):
    x, extras = entry.draw(60, 0)
    fit = entry.model.fit(x, **extras)
    for name, estimate in fit.params.items():
        low, high = fit.interval(name, level=0.9)
        assert low < estimate < high
        for end in (low, high):
            top = entry.scipy_loglik(x, **extras, **fit.params | {name: end})
            for other in fit.params.keys() - {name}:

                def cost(value, fixed={name: end}, other=other):  # noqa: B006
                    return -entry.scipy_loglik(x, **extras, **fixed, **{other: value})

                span = fit.params[other] * np.array([0.3, 3])
                top = -optimize.minimize_scalar(cost, bounds=span, options={"xatol": 1e-8}).fun
            assert_allclose(2 * (fit.loglik - top), stats.chi2.ppf(0.9, 1), rtol=1e-6)
            assert_allclose(fit.profile(name, end), top, rtol=1e-8)


def test_profile_intervals_start_at_a_boundary_estimate():
    drop = stats.chi2.ppf(0.95, 1) / 2
    assert_allclose(ml.Poisson().fit([0] * 10).interval("theta"), [0, drop / 10])
    assert_allclose(ml.Bernoulli().fit([1] * 10).interval("p"), [np.exp(-drop / 10), 1])
    assert ml.NegativeBinomial().fit([2, 3, 3, 4, 3]).interval("size").high == np.inf


def test_exact_intervals():
    def exact(model, x, name):
        return model.fit(x).interval(name, method="exact")

    n, tails = len(TIMES), np.array([0.025, 0.975])
    assert_allclose(
        exact(ml.Normal(), TIMES, "mu"), stats.ttest_1samp(TIMES, 0).confidence_interval()
    )
    assert_allclose(
        exact(ml.Normal(), TIMES, "sigma2"), n * TIMES.var() / stats.chi2.isf(tails, n - 1)
    )
    assert_allclose(exact(ml.Binomial(9), COUNTS, "p"), stats.binomtest(25, 90).proportion_ci())
    assert_allclose(exact(ml.Poisson(), COUNTS, "theta"), stats.chi2.ppf(tails, [50, 52]) / 20)
    assert_allclose(
        exact(ml.Exponential(), TIMES, "rate"), stats.chi2.ppf(tails, 2 * n) / 2 / TIMES.sum()
    )
    low, high = exact(ml.Geometric(), COUNTS, "p")
    assert_allclose([stats.nbinom.cdf(25, 10, low), stats.nbinom.sf(24, 10, high)], 0.025)
    with pytest.raises(ml.NotRegularError, match="No exact interval"):
        exact(ml.Gamma(), TIMES, "shape")


def test_the_bootstrap_agrees_with_scipys_and_with_the_fitted_model():
    fit = ml.Exponential().fit(TIMES)
    ours = fit.interval("rate", method="bootstrap", replicates=20_000, rng=0)
    theirs = stats.bootstrap(
        [TIMES], lambda x, axis: 1 / x.mean(axis), method="percentile", random_state=1
    )
    assert_allclose(ours, theirs.confidence_interval, rtol=0.04)
    parametric = fit.interval(
        "rate", method="bootstrap", replicates=20_000, rng=0, resample="model"
    )
    assert_allclose(parametric, 12 * fit.params["rate"] / stats.gamma.isf([0.025, 0.975], 12), 0.02)
    assert ours == fit.interval("rate", method="bootstrap", replicates=20_000, rng=0)


def test_the_three_tests_match_their_closed_forms():
    fit, n, mean = ml.Poisson().fit(COUNTS), 10, 2.5
    expected = {
        ml.likelihood_ratio_test: 2 * n * (mean * np.log(mean / 2) - mean + 2),
        ml.wald_test: n * (mean - 2) ** 2 / mean,
        ml.score_test: n * (mean - 2) ** 2 / 2,
    }
    for test, statistic in expected.items():
        assert_allclose(test(fit, {"theta": 2})[:3], [statistic, 1, stats.chi2.sf(statistic, 1)])


def test_tests_allow_for_a_nuisance_parameter():
    fit, n = ml.Normal().fit(TIMES), len(TIMES)
    ratio = (TIMES.mean() - 50) ** 2 / TIMES.var()
    assert_allclose(ml.wald_test(fit, {"mu": 50}).statistic, n * ratio)
    assert_allclose(ml.score_test(fit, {"mu": 50}).statistic, n * ratio / (1 + ratio))
    for null in ({"mu": 50}, ml.Normal(mu=50).fit(TIMES)):
        assert_allclose(ml.likelihood_ratio_test(fit, null).statistic, n * np.log1p(ratio))


def test_a_null_on_the_boundary_halves_the_p_value():
    fit = ml.NegativeBinomial().fit(COUNTS)
    for null in (ml.Poisson().fit(COUNTS), {"size": np.inf}):
        result = ml.likelihood_ratio_test(fit, null)
        assert result.on_boundary
        assert_allclose(result.pvalue, stats.chi2.sf(result.statistic, 1) / 2)
    assert not ml.likelihood_ratio_test(fit, ml.Geometric().fit(COUNTS)).on_boundary
    assert (
        ml.likelihood_ratio_test(ml.NegativeBinomial().fit([3, 3, 4]), {"size": np.inf}).pvalue == 1
    )


def test_a_poisson_sandwich_uses_the_samples_variance():
    se = ml.Poisson().fit(COUNTS).standard_errors("sandwich")
    assert_allclose(se["theta"], np.sqrt(COUNTS.var() / 10))


@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
def test_the_delta_method(unit):
    fit = ml.Gamma().fit(TIMES * unit)
    mean = ml.delta_method(fit, lambda shape, scale: shape * scale, level=0.8)
    se = TIMES.mean() * unit / np.sqrt(12 * fit.params["shape"])
    assert_allclose(mean.interval, stats.norm.interval(0.8, TIMES.mean() * unit, se), rtol=1e-9)
    logs = ml.delta_method(fit, lambda shape, scale: np.log([shape, scale]))
    assert_allclose(logs.se, [fit.se[name] / fit.params[name] for name in fit.params], rtol=1e-8)


def test_the_delta_method_at_zero():
    fit = ml.Normal().fit([-0.3, 0.1, 0.2])
    for g in (lambda mu, sigma2: np.exp(mu) - 1, lambda mu, sigma2: np.exp(mu)):
        assert_allclose(ml.delta_method(fit, g).se, fit.se["mu"], rtol=1e-8)


def test_kaplan_meier_is_statsmodels():
    times, observed = [6, 6, 6, 7, 9, 10, 10, 13], [1, 1, 0, 1, 0, 1, 0, 1]
    theirs = sm.SurvfuncRight(np.array(times), np.array(observed))
    assert_allclose(ml.kaplan_meier(times, observed), [theirs.surv_times, theirs.surv_prob])


@each([entry for entry in FREE if not entry.model.irregular])
@pytest.mark.parametrize("method", ["wald", "profile"])
def test_large_sample_coverage_is_as_stated(entry, method):
    for name in entry.truth:
        result = ml.coverage(entry.model, entry.truth, name, 150, method, 0.8, 500, rng=0)
        assert abs(result.rate - 0.8) < 3.5 * result.se
        assert result.failed == 0


@pytest.mark.parametrize(
    ("model", "truth", "name", "method", "theory"),
    [
        (ml.Uniform(), {"theta": 2}, "theta", "exact", 0.95),
        (ml.Exponential(), {"rate": 2}, "rate", "exact", 0.95),
        (ml.Normal(), {"mu": 1, "sigma2": 2}, "sigma2", "exact", 0.95),
        (ml.Normal(), {"mu": 1, "sigma2": 2}, "mu", "wald", 1 - 2 * stats.t.sf(1.96 * 0.8**0.5, 4)),
    ],
)
def test_small_sample_coverage_agrees_with_theory(model, truth, name, method, theory):
    result = ml.coverage(model, truth, name, 5, method, replicates=40_000, rng=0)
    assert abs(result.rate - theory) < 3.5 * result.se


def test_resampling_never_covers_the_uniforms_limit():
    assert (
        ml.coverage(ml.Uniform(), {"theta": 1}, "theta", 20, "bootstrap", replicates=50, rng=0).rate
        == 0
    )


def test_a_sample_without_an_interval_is_a_miss():
    result = ml.coverage(ml.Poisson(), {"theta": 0.1}, "theta", 10, "wald", replicates=5000, rng=0)
    assert abs(result.failed / 5000 - np.exp(-1)) < 0.02
    assert not result.covered[np.isnan(result.low)].any()


@each([entry for entry in FREE if not entry.model.irregular])
def test_simulated_intervals_are_those_of_single_fits(entry):
    samples = entry.model.sample((8, 6), 0, **entry.truth)
    for name in entry.truth:
        result = ml.coverage(entry.model, entry.truth, name, 6, replicates=8, rng=0)
        one_by_one = [entry.model.fit(x).interval(name) for x in samples]
        assert_allclose(np.transpose([result.low, result.high]), one_by_one, rtol=1e-7)


def test_sampling_distributions_have_the_derived_moments():
    model, truth = ml.Uniform(), {"theta": 1}
    largest = ml.sampling_distribution(model, truth, 9, 50_001, rng=0)["theta"]
    doubled = ml.sampling_distribution(model, truth, 9, 50_001, 0, model.moments)["theta"]
    assert largest.shape == (50_001,)
    assert_allclose([largest.mean(), doubled.mean(), 27 * doubled.var()], [0.9, 1, 1], rtol=0.015)


@each(BASE)
def test_a_fit_shows_every_parameter_in_text_and_html(entry):
    x, extras = entry.draw(30, 0)
    fit = entry.model.fit(x, **extras)
    for name, value in fit.params.items():
        assert f"{value:.6g}" in next(
            line for line in repr(fit).splitlines() if line.split()[0] == name
        )
        assert f"<td>{name}</td><td>{value:.6g}</td>" in fit._repr_html_()


def test_exposures_scale_the_poisson_mean():
    exposure = np.arange(1.0, 11)
    fit = ml.Poisson().fit(COUNTS, exposure=exposure)
    assert_allclose([fit.params["theta"], fit.se["theta"]], [25 / 55, 5 / 55])
    assert_allclose(fit.loglik, stats.poisson.logpmf(COUNTS, exposure * 25 / 55).sum())
    assert_allclose(fit.bootstrap(4000, 0, "model")["theta"].std(), 5 / 55, rtol=0.05)
    with pytest.raises(ValueError, match="different data"):
        ml.likelihood_ratio_test(ml.NegativeBinomial().fit(COUNTS), fit)
