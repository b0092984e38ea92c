"""Inputs on which fitting libraries commonly crash or are silently wrong."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mle_lib as ml
from tests.lib.catalogue import with_intercept
from tests.lib.test_reference import mixture

MODELS = {
    "poisson_regression": ml.PoissonRegression(),
    "logistic": ml.LogisticRegression(),
    "poisson": ml.Poisson(),
    "nbinom": ml.NegativeBinomial(),
    "gamma": ml.Gamma(),
    "weibull": ml.Weibull(),
    "cauchy_local": ml.Cauchy(scale=1),
    "cauchy": ml.Cauchy(),
    "beta": ml.Beta(),
    "normal": ml.Normal(),
    "mixture": ml.NormalMixture(2),
}
SPREAD = [ml.Normal(), ml.Gamma(), ml.Weibull(), ml.Cauchy(), ml.Laplace(), ml.NormalMixture(2)]
REGRESSIONS = [ml.LinearRegression(), ml.LogisticRegression(), ml.PoissonRegression()]
REFUSED = {
    "poisson_regression_zero_group": (ml.NoMaximumError, "separation"),
    "logistic_complete_separation": (ml.NoMaximumError, "separation"),
    "weibull_all_censored": (ml.NoMaximumError, "censored"),
    "mixture_collapse": (ml.NoMaximumError, "collapsed"),
    "normal_huge_scale": (ml.PrecisionError, "sigma2 is beyond the range of float64"),
    "normal_tiny_scale": (ml.PrecisionError, "sigma2 is beyond the range of float64"),
}
ANSWERED = [
    "poisson_all_zero",
    "logistic_huge_offset",
    "nbinom_underdispersed",
    "gamma_huge_shape",
    "gamma_huger_shape",
    "weibull_tiny_scale",
    "weibull_huge_scale",
    "weibull_left_skewed",
    "cauchy_local_maxima",
    "cauchy_huge_offset",
    "beta_concentrated",
]


@pytest.fixture(scope="module")
def cases(reference_root):
    text = (reference_root / "reference/hard_cases.json").read_text("utf-8")
    return {case["id"]: case for case in json.loads(text)["cases"]}


def fit_case(case):
    model = next(model for prefix, model in MODELS.items() if case["id"].startswith(prefix))
    data = case["input"]
    if "y" in data:
        return model.fit(data["y"], with_intercept(data["x"]))
    return (
        model.fit(data["time"], observed=data["event"]) if "time" in data else model.fit(data["x"])
    )


def test_no_case_is_left_out(cases):
    assert set(cases) == {*REFUSED, *ANSWERED, "constant_data", "nan_input", "mixture_small_units"}


@pytest.mark.parametrize("name", ANSWERED)
def test_right_answer(cases, name):
    fit, right = fit_case(cases[name]), cases[name]["right"]
    assert fit.at_boundary == (right["status"] == "boundary")
    assert_allclose(fit.loglik, float(right["loglik"]), rtol=1e-7)
    if "coef" in right:
        assert_allclose(fit.coef, np.array(right["coef"], float), rtol=1e-7)
        assert_allclose(fit.se["coef"], np.array(right["se"], float), rtol=1e-5)
        return
    for key, value in right["params"].items():
        # Relative to 10¹², any location near the data would pass.
        tolerance = 1e-15 if name == "cauchy_huge_offset" and key == "loc" else 1e-7
        assert_allclose(fit.params[key.replace("rate", "theta")], float(value), rtol=tolerance)
    for key, value in right.get("se", {}).items():
        assert_allclose(fit.se[key], float(value), rtol=1e-5)


@pytest.mark.parametrize("name", REFUSED)
def test_clear_error(cases, name):
    kind, words = REFUSED[name]
    with pytest.raises(kind, match=words):
        fit_case(cases[name])


@pytest.mark.parametrize("model", SPREAD, ids=repr)
def test_constant_data(cases, model):
    with pytest.raises(ml.NoMaximumError, match="constant"):
        model.fit(cases["constant_data"]["input"]["x"])


@pytest.mark.parametrize("model", SPREAD + REGRESSIONS, ids=repr)
def test_nan(cases, model):
    data = cases["nan_input"]["input"]
    design = [with_intercept(data["x"])] if model in REGRESSIONS else []
    with pytest.raises(ValueError, match=r"position 2 of [xy] is nan"):
        model.fit(np.array(data["y"], float), *design)


def test_mixture_in_small_units(cases):
    case = cases["mixture_small_units"]
    got = mixture(case["input"]["x"], equal=False)
    assert_allclose(got["loglik"], float(case["right"]["loglik"]), rtol=1e-7)
    for key, value in case["right"]["params"].items():
        assert_allclose(got["params"][key], float(value), rtol=1e-7)
