"""Which pairs of fits the likelihood-ratio test compares, and which it refuses."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

import mle_lib as ml
from tests.lib.catalogue import with_intercept

Y, T = np.array([1.0, 2, 4, 3, 7]), np.array([1.0, 2, 2, 5, 3])
X = with_intercept(np.arange(5), [0, 1, 0, 0, 1])
LINEAR, LOGISTIC, POISSON = ml.LinearRegression(), ml.LogisticRegression(), ml.PoissonRegression()
NOT_SPECIAL, DIFFERENT = "not a special case", "different data"


@pytest.mark.parametrize(
    ("full", "null", "words"),
    [
        (ml.Normal().fit(Y), ml.Exponential().fit(Y), NOT_SPECIAL),
        (ml.Gamma().fit(Y), ml.Weibull(shape=2).fit(Y), NOT_SPECIAL),
        (ml.Exponential().fit(Y), ml.Gamma().fit(Y), "fewer free parameters"),
        (ml.Gamma().fit(Y), ml.Exponential().fit(Y / 24), DIFFERENT),
        (ml.Weibull().fit(Y, observed=Y < 5), ml.Exponential().fit(Y), DIFFERENT),
        (LINEAR.fit(Y, X), ml.Poisson().fit(Y), NOT_SPECIAL),
        (ml.Gamma().fit(Y), POISSON.fit(Y, X[:, :1]), NOT_SPECIAL),
        (ml.LinearRegression(sigma2=1).fit(Y, X), LINEAR.fit(Y, X[:, :1]), NOT_SPECIAL),
        (ml.LinearRegression(sigma2=1).fit(Y, X), ml.Normal().fit(Y), NOT_SPECIAL),
        (ml.Normal().fit(Y), ml.LinearRegression(sigma2=99).fit(Y, X[:, 1:2]), NOT_SPECIAL),
        (LINEAR.fit(Y, X[:, 1:]), ml.Normal().fit(Y), NOT_SPECIAL),
        (LINEAR.fit(Y, X[:, 1:]), ml.Normal(mu=1).fit(Y), NOT_SPECIAL),
        (LINEAR.fit(Y * 1e-20, X[:, 1:]), ml.Normal(mu=1e-20).fit(Y * 1e-20), NOT_SPECIAL),
        (POISSON.fit(Y, X, offset=np.log(T)), ml.Poisson().fit(Y), NOT_SPECIAL),
        (POISSON.fit(Y, X), ml.Poisson().fit(Y, exposure=T), NOT_SPECIAL),
        (POISSON.fit(Y, X), ml.Poisson(theta=0).fit(Y), NOT_SPECIAL),
        (LOGISTIC.fit(Y, X, trials=8), LOGISTIC.fit(Y, X[:, :1], trials=20), DIFFERENT),
        (LOGISTIC.fit(Y, X, trials=8), ml.Binomial(20).fit(Y), DIFFERENT),
        (LOGISTIC.fit(Y, X, trials=8), ml.Binomial(20).fit(Y[::-1]), NOT_SPECIAL),
        (LINEAR.fit(Y, X), LINEAR.fit(Y[[2, 0, 4, 1, 3]], X[:, :2]), "same order"),
    ],
    ids=lambda value: getattr(getattr(value, "likelihood", None), "title", None),
)
def test_what_wilks_does_not_cover_is_refused(full, null, words):
    with pytest.raises(ValueError, match=words):
        ml.likelihood_ratio_test(full, null)


@pytest.mark.parametrize("y", [Y, Y[::-1]])
def test_a_null_that_treats_all_rows_alike_may_have_them_in_any_order(y):
    expected = 5 * np.log(5 * Y.var() / np.linalg.lstsq(X, Y)[1][0])
    for null in (ml.Normal().fit(y), LINEAR.fit(y, X[:, :1])):
        assert_allclose(ml.likelihood_ratio_test(LINEAR.fit(Y, X), null).statistic, expected)


def test_a_distribution_is_a_regression_on_an_intercept_or_on_nothing():
    def statistic(full, null):
        return ml.likelihood_ratio_test(full, null).statistic

    rates = sm.GLM(Y, X, sm.families.Poisson(), exposure=T).fit()
    shares = sm.GLM(np.column_stack([Y, 8 - Y]), X, sm.families.Binomial()).fit()
    full = POISSON.fit(Y, X, offset=np.log(T))
    assert_allclose(
        statistic(full, ml.Poisson().fit(Y, exposure=T)), rates.null_deviance - rates.deviance
    )
    assert_allclose(
        statistic(full, ml.Poisson(theta=2).fit(Y, exposure=T)),
        2 * (rates.llf - stats.poisson.logpmf(Y, 2 * T).sum()),
    )
    assert_allclose(
        statistic(LOGISTIC.fit(Y, X, trials=8), ml.Binomial(8, p=0.3).fit(Y)),
        2 * (shares.llf - stats.binom.logpmf(Y, 8, 0.3).sum()),
    )
    assert_allclose(
        statistic(LINEAR.fit(Y, X[:, 1:]), ml.Normal(mu=0).fit(Y)),
        5 * np.log(Y @ Y / np.linalg.lstsq(X[:, 1:], Y)[1][0]),
    )
