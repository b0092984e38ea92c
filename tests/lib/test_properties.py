"""What must hold for every distribution, with each parameter free or known."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import mle_lib as ml
from tests.lib.catalogue import ALL, BASE, FREE, each, gradient, is_smooth

SEEDS = range(5)
SMOOTH = [entry for entry in ALL if is_smooth(entry)]


def values(result):
    return np.array(list(result.values()))


@each(ALL)
def test_loglik_is_scipys(entry):
    x, extras = entry.draw(40, 0)
    expected = entry.scipy_loglik(x, **extras)
    assert_allclose(entry.model.loglik(x, **extras, **entry.truth), expected, rtol=1e-12)
    fit = entry.model.fit(x, **extras)
    top = entry.scipy_loglik(x, **extras, **fit.params)
    assert_allclose([fit.loglik, fit.aic], [top, 2 * len(fit.params) - 2 * top], rtol=1e-12)
    assert_allclose(fit.bic, np.log(40) * len(fit.params) - 2 * top, rtol=1e-12)


@each(SMOOTH)
def test_score_is_zero_at_the_estimate(entry):
    for seed in SEEDS:
        x, extras = entry.draw(40, seed)
        fit = entry.model.fit(x, **extras)
        assert abs(entry.model.score(x, **extras, **fit.params) * values(fit.se)).max() < 1e-8


@each(SMOOTH)
def test_derivatives_match_numerical_ones(entry):
    model, (x, extras) = entry.model, entry.draw(40, 1)

    def at(method):
        return lambda point: method(x, **extras, **dict(zip(model.free, point, strict=True)))

    point = [1.2 * entry.truth[name] for name in model.free]
    assert_allclose(at(model.score)(point), gradient(at(model.loglik), point), rtol=1e-6)
    assert_allclose(at(model.hessian)(point), gradient(at(model.score), point), rtol=1e-6)
    fit = model.fit(x, **extras)
    observed = -at(model.hessian)(values(fit.params))
    assert_allclose(fit.information(), observed, rtol=1e-9, atol=1e-9)
    assert_allclose(fit.cov, np.linalg.inv(observed), rtol=1e-9, atol=1e-9)


@each([entry for entry in FREE if not entry.model.irregular])
def test_information_is_the_variance_of_the_score(entry):
    frozen = entry.scipy(**entry.truth)
    if hasattr(frozen, "pmf"):
        x = np.arange(min(frozen.support()[1], 500) + 1)
        weights = frozen.pmf(x)
    else:
        t = np.linspace(-25, 25, 5000)  # equal steps in log-odds reach far into both tails
        x, weights = frozen.ppf(stats.logistic.cdf(t)), stats.logistic.pdf(t) * (t[1] - t[0])
    scores = entry.model.score(x[:, None], **entry.truth)
    assert_allclose(weights @ scores, 0, atol=1e-5)
    assert_allclose(entry.model.information(**entry.truth), weights * scores.T @ scores, 1e-4, 1e-6)


@each(ALL)
def test_no_other_point_is_better(entry):
    for seed in SEEDS:
        x, extras = entry.draw(15, seed)
        fit, rng = entry.model.fit(x, **extras), np.random.default_rng(seed)
        reach = np.geomspace(1e-5, 1, 200)
        moved = {k: v * np.exp(reach * rng.normal(size=200)) for k, v in fit.params.items()}
        assert entry.model.loglik(x, **extras, **moved).max() <= fit.loglik + 1e-11


@each(ALL)
def test_order_does_not_matter(entry):
    x, extras = entry.draw(41, 2)
    order = np.random.default_rng(0).permutation(41)
    shuffled = entry.model.fit(x[order], **{k: v[order] for k, v in extras.items()})
    assert_allclose(
        values(shuffled.params), values(entry.model.fit(x, **extras).params), rtol=1e-10
    )


@each([entry for entry in ALL if entry.powers])
@pytest.mark.parametrize("unit", [1e-140, 1e-9, 0.3, 1e14, 1e140])
def test_scaling_is_equivariant(entry, unit):
    x, extras = entry.draw(30, 3)
    factor = {name: unit**power for name, power in entry.powers.items()}
    model = type(entry.model)(**{k: v * factor[k] for k, v in entry.model.known.items()})
    fit, scaled = entry.model.fit(x, **extras), model.fit(x * unit, **extras)
    events = np.sum(extras.get("observed", np.ones(30)))
    assert_allclose(scaled.loglik, fit.loglik - events * np.log(unit), rtol=1e-11)
    for name in model.free:
        assert_allclose(scaled.params[name] / factor[name], fit.params[name], rtol=1e-9)
        assert_allclose(
            np.divide(scaled.interval(name), factor[name]), fit.interval(name), rtol=1e-7
        )
        if not model.irregular:
            assert_allclose(scaled.se[name] / factor[name], fit.se[name], rtol=1e-8)


@pytest.mark.parametrize(
    "model", [ml.Normal(), ml.Laplace(), ml.Cauchy(), ml.Cauchy(scale=1)], ids=repr
)
def test_a_far_origin_moves_only_the_location(model):
    x = np.random.default_rng(0).integers(-400, 400, 25) / 64
    near, far = model.fit(x), model.fit(x + 2.0**40)
    assert_allclose(values(far.params)[0] - 2.0**40, values(near.params)[0], atol=2.0**-12)
    assert_allclose([far.loglik, *values(far.se)], [near.loglik, *values(near.se)], rtol=1e-9)


@each(ALL)
def test_a_batch_equals_a_loop(entry):
    x, extras = entry.draw((3, 4, 12), 4)
    batch = entry.model.estimate(x, **extras)
    for i in np.ndindex(3, 4):
        one = entry.model.fit(x[i], **{k: v[i] for k, v in extras.items()})
        assert_allclose([batch[name][i] for name in one.params], values(one.params), rtol=1e-9)


@each(BASE)
def test_a_long_sample_equals_the_short_one_that_it_repeats(entry):
    x, extras = entry.draw(101, 5)
    long = entry.model.fit(np.tile(x, 99), **{k: np.tile(v, 99) for k, v in extras.items()})
    assert_allclose(values(long.params), values(entry.model.fit(x, **extras).params), rtol=1e-9)


@pytest.mark.parametrize("n", [8193, 9216, 300_001])
def test_long_samples_lose_no_value_and_no_digit(n):
    x = np.random.default_rng(n).normal(40, 2, (2, n))
    found = ml.Normal().estimate(x)
    assert_allclose(found["mu"], [math.fsum(row) / n for row in x], rtol=1e-15)
    assert_allclose(found["sigma2"], x.var(-1), rtol=1e-13)


@each(FREE)
def test_samples_follow_the_distribution(entry):
    x, frozen = entry.model.sample(20_000, 0, **entry.truth), entry.scipy(**entry.truth)
    cuts = frozen.ppf(np.linspace(0.05, 0.95, 10))
    assert_allclose((x[:, None] <= cuts).mean(0), frozen.cdf(cuts), atol=0.012)
    assert (x == entry.model.sample(20_000, np.random.default_rng(0), **entry.truth)).all()


@each([entry for entry in ALL if not isinstance(entry.model, ml.Weibull | ml.Cauchy)])
def test_moment_estimates_match_the_moments(entry):
    x, _ = entry.draw(200, 6)
    estimates = entry.model.moments(x)
    frozen = entry.scipy(**entry.truth | estimates)
    if entry.model.known.keys() & {"mu", "loc", "mean"}:
        assert_allclose(frozen.var(), np.mean((x - frozen.mean()) ** 2))
    else:
        assert_allclose(frozen.mean(), x.mean())
    if len(estimates) == 2:
        assert_allclose(frozen.var(), x.var())


@each(
    [entry for entry in FREE if not isinstance(entry.model, ml.Beta | ml.Bernoulli | ml.Binomial)]
)
def test_containers_and_small_integers_change_nothing(entry):
    x = [200, 3, 255, 17, 90, 250, 1]
    expected = entry.model.fit(np.array(x, float)).params
    for same in (
        x,
        tuple(x),
        np.array(x, np.uint8),
        pd.Series(x, index=range(9, 2, -1)),
        pd.array(x),
    ):
        assert entry.model.fit(same).params == expected


@each(FREE)
def test_a_fit_neither_changes_nor_follows_the_callers_array(entry):
    x = entry.draw(20, 7)[0].astype(float)
    original = x.copy()
    fit = entry.model.fit(x)
    assert (x == original).all()
    x[:] = x[0]
    assert fit.loglik == entry.model.fit(original).loglik
