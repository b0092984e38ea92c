"""The regressions against statsmodels, and on designs that are awkward or have no maximum."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import mle_lib as ml
from tests.lib.catalogue import gradient, with_intercept

LINEAR, LOGISTIC, POISSON = ml.LinearRegression(), ml.LogisticRegression(), ml.PoissonRegression()
KINDS = ["linear", "logistic", "binomial", "poisson"]
every_kind = pytest.mark.parametrize("kind", KINDS)


def problem(kind, n=80, seed=0):
    rng = np.random.default_rng(seed)
    X, extras = (
        with_intercept(rng.normal(2, 1, n), rng.random(n)),
        {"offset": rng.normal(0, 0.3, n)},
    )
    model = {"linear": LINEAR, "poisson": POISSON}.get(kind, LOGISTIC)
    if kind == "binomial":
        extras["trials"] = rng.integers(1, 9, n)
    noise = {"sigma2": 2} if kind == "linear" else {}
    return model, model.sample(X, rng, coef=[-0.5, 0.5, -0.6], **extras, **noise), X, extras


def statsmodels_fit(kind, y, X, extras, **options):
    families = {"linear": sm.families.Gaussian, "poisson": sm.families.Poisson}
    if kind == "binomial":
        y = np.column_stack([y, extras["trials"] - y])
    return sm.GLM(y, X, families.get(kind, sm.families.Binomial)(), extras["offset"]).fit(
        tol=1e-13, **options
    )


@every_kind
@pytest.mark.parametrize("n", [80, 9000])
def test_fits_are_statsmodels(kind, n):
    model, y, X, extras = problem(kind, n)
    fit = model.fit(y, X, **extras)
    theirs = statsmodels_fit(kind, y, X, extras, scale=fit.params.get("sigma2"))
    assert_allclose([fit.coef, fit.se["coef"]], [theirs.params, theirs.bse], rtol=1e-6)
    assert_allclose(
        [fit.loglik, model.loglik(y, X, **fit.params, **extras)], theirs.llf, rtol=1e-10
    )
    assert_allclose(fit.fitted, theirs.fittedvalues * extras.get("trials", 1), atol=1e-8)
    assert_allclose(fit.predict(X, **extras), y - fit.residuals, atol=1e-10)
    robust = statsmodels_fit(kind, y, X, extras, cov_type="HC0")
    assert_allclose(fit.standard_errors("sandwich")["coef"], robust.bse, rtol=1e-6)


@every_kind
def test_derivatives(kind):
    model, y, X, extras = problem(kind)
    fit = model.fit(y, X, **extras)

    def at(method):
        return lambda v: method(
            y, X, **dict(zip(fit.params, [v[:3], v[-1]], strict=False)), **extras
        )

    estimate = np.hstack(list(fit.params.values()))
    assert abs(at(model.score)(estimate)).max() < 1e-7
    assert_allclose(
        at(model.score)(estimate + 0.1), gradient(at(model.loglik), estimate + 0.1), 1e-6
    )
    assert_allclose(
        at(model.hessian)(estimate + 0.1), gradient(at(model.score), estimate + 0.1), 1e-6
    )
    for information in (fit.information(), model.information(X, **fit.params, **extras)):
        assert_allclose(information, -at(model.hessian)(estimate), atol=1e-8)
    nearby = estimate + np.random.default_rng(0).normal(0, 1e-3, (30, len(estimate)))
    assert max(map(at(model.loglik), nearby)) < fit.loglik


@every_kind
def test_order_units_and_origin_change_nothing(kind):
    model, y, X, extras = problem(kind)
    fit, units = model.fit(y, X, **extras), np.array([3, 1e-150, 1e150])
    other = model.fit(y[::-1], (X * units)[::-1], **{k: v[::-1] for k, v in extras.items()})
    assert_allclose(other.coef * units, fit.coef, rtol=1e-9)
    assert_allclose(other.se["coef"] * units, fit.se["coef"], rtol=1e-9)
    assert_allclose(other.interval("coef") * units, fit.interval("coef"), rtol=1e-7)
    assert_allclose(
        model.fit(y, X + np.array([0, 1e7, 0]), **extras).coef[1:], fit.coef[1:], rtol=1e-7
    )


@every_kind
def test_profiles_and_tests_hold_a_coefficient_as_an_offset_would(kind):
    model, y, X, extras = problem(kind)
    fit = model.fit(y, X, **extras)
    for end in fit.interval("coef[2]"):
        small = model.fit(y, X[:, :2], **extras | {"offset": extras["offset"] + end * X[:, 2]})
        for null in (small, {"coef[2]": end}):
            assert_allclose(ml.likelihood_ratio_test(fit, null).pvalue, 0.05, rtol=1e-6)
    with pytest.raises(ml.NotRegularError, match="not a special case"):
        ml.likelihood_ratio_test(fit, model.fit(y, X[:, :2] ** 2, **extras))


def test_joint_tests_are_statsmodels():
    model, y, X, extras = problem("poisson")
    fit, null = model.fit(y, X, **extras), {"coef[1]": 0, "coef[2]": 0}
    wald = statsmodels_fit("poisson", y, X, extras).wald_test(np.eye(3)[1:], scalar=True)
    score = statsmodels_fit("poisson", y, X[:, :1], extras).score_test(exog_extra=X[:, 1:])
    assert_allclose(ml.wald_test(fit, null).statistic, wald.statistic, rtol=1e-6)
    assert_allclose(ml.score_test(fit, null).statistic, score[0], rtol=1e-6)


@every_kind
@pytest.mark.parametrize("resample", ["cases", "model"])
def test_the_bootstrap_spreads_like_the_standard_errors(kind, resample):
    model, y, X, extras = problem(kind, 300)
    fit = model.fit(y, X, **extras)
    assert_allclose(fit.bootstrap(200, 1, resample)["coef"].std(0), fit.se["coef"], rtol=0.25)


def test_the_history_climbs_to_the_estimate():
    model, y, X, extras = problem("poisson")
    fit = model.fit(y, X, **extras)
    heights = [step.loglik for step in fit.history]
    assert heights[0] < heights[-1] == fit.loglik
    assert (np.diff(heights) > -1e-10).all()


@every_kind
def test_collinear_columns_are_refused(kind):
    model, y, X, extras = problem(kind)
    for column in (X[:, 1], 0.1 * X[:, 1] - 0.7 * X[:, 2] + 1e6, 0 * y, 0 * y + 3):
        with pytest.raises(ml.NoMaximumError, match="collinear"):
            model.fit(y, np.column_stack([X, column]), **extras)
    with pytest.raises(ml.NoMaximumError, match="collinear"):
        model.fit([0, 1], X[:2])


@pytest.mark.parametrize(
    ("model", "x", "y"),
    [
        (LOGISTIC, [1, 2, 3, 3, 4, 5], [0, 0, 0, 1, 1, 1]),
        (LOGISTIC, [1, 2, 3], [1, 1, 1]),
        (LOGISTIC, 1.7e9 + np.arange(6), [0, 0, 0, 1, 1, 1]),
        (LOGISTIC, [0] * 3000 + [1], [0, 1] * 1500 + [1]),
        (POISSON, [1, 2, 3], [0, 0, 0]),
        (POISSON, [0, 0, 1, 1], [10**12, 3 * 10**12, 0, 0]),
    ],
)
def test_separation(model, x, y):
    with pytest.raises(ml.NoMaximumError, match="separation"):
        model.fit(y, with_intercept(x))


@pytest.mark.parametrize("far", [1e3, 1e6, 1e8])
def test_a_far_point_that_is_predicted_perfectly_changes_nothing(far):
    x, y = [1, 2, 3, 4, 5, 6], [0, 0, 1, 0, 1, 1]
    plain, fit = (
        LOGISTIC.fit(y, with_intercept(x)),
        LOGISTIC.fit([*y, 1], with_intercept([*x, far])),
    )
    assert_allclose([fit.coef, fit.se["coef"]], [plain.coef, plain.se["coef"]], rtol=1e-6)


def test_an_exact_line_has_no_maximum_unless_the_variance_is_known():
    X = with_intercept([0.1, 0.2, 0.7, 1.3])
    for coef in ([0.3, 0.7], [0, 0], [1e9, 1], [1e200, 3e200]):
        with pytest.raises(ml.NoMaximumError, match="exactly"):
            LINEAR.fit(X @ coef, X)
    assert_allclose(ml.LinearRegression(sigma2=1).fit(X @ [0.3, 0.7], X).coef, [0.3, 0.7])


def test_the_units_of_y():
    _, y, X, _ = problem("linear")
    fit = LINEAR.fit(y, X)
    for unit in (1e-140, 1e140):
        scaled = LINEAR.fit(y * unit, X)
        assert_allclose(scaled.se["coef"] / unit, fit.se["coef"])
        assert_allclose(scaled.se["sigma2"] / unit**2, fit.se["sigma2"])
    for unit in (1e-200, 1e200):
        with pytest.raises(ml.PrecisionError, match="sigma2"):
            LINEAR.fit(y * unit, X)


@pytest.mark.parametrize(
    ("y", "X", "extras", "words"),
    [
        ([0, 1], [1, 2], {}, "column_stack"),
        ([0, 1, 1], [[1], [1]], {}, "3 values, but X has 2 rows"),
        ([0, 1], [[1, 2], [1, np.nan]], {}, r"position \(1, 1\) of X is nan"),
        ([0, 2], [[1], [1]], {}, "position 1 of y is 2, but must be 0 or 1, unless"),
        ([0, 4], [[1], [1]], {"trials": 3}, "position 1 of y is 4, more than its trials"),
        ([0, 1], [[1], [1]], {"offset": [0, -np.inf]}, "position 1 of offset is -inf"),
    ],
)
def test_bad_input_is_named(y, X, extras, words):
    with pytest.raises(ValueError, match=words):
        LOGISTIC.fit(y, X, **extras)


@every_kind
def test_the_callers_arrays_are_left_alone(kind):
    model, y, X, extras = problem(kind)
    for design in (X.copy(), np.asfortranarray(X)):
        responses = y.astype(float)
        model.fit(responses, design, **extras)
        assert (design == X).all()
        assert (responses == y).all()
