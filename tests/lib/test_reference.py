"""Fits to real data against values computed to 50 digits, and NIST's certified ones."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mle_lib as ml
from tests.lib.catalogue import with_intercept

OTHER_NAMES = {"poisson": {"rate": "theta"}}
COLUMNS = {"horse": "deaths", "michelson": "speed_km_s", "randu": "x", "faithful": "waiting_min"}
DISTRIBUTIONS = {
    "poisson": ml.Poisson,
    "negative binomial": ml.NegativeBinomial,
    "geometric": ml.Geometric,
    "cauchy": ml.Cauchy,
    "laplace": ml.Laplace,
    "uniform": ml.Uniform,
    "exponential": ml.Exponential,
    "gamma": ml.Gamma,
    "weibull": ml.Weibull,
    "beta": ml.Beta,
}


def summary(fit, rename=None):
    """The fit under the reference's names."""
    names = rename or {k: k for k in fit.params}
    result = {"params": {k: fit.params[v] for k, v in names.items()}, "loglik": fit.loglik}
    if not fit.likelihood.irregular:
        result["se"] = {k: fit.se[v] for k, v in names.items()}
    return result | {"n": fit.n}


def derived(fit, functions):
    """The fit in the reference's parameters, through the delta method."""
    results = {name: ml.delta_method(fit, g) for name, g in functions.items()}
    return {
        "params": {name: result.estimate for name, result in results.items()},
        "se": {name: result.se for name, result in results.items()},
        "loglik": fit.loglik,
        "n": fit.n,
    }


def normal(x):
    fit = ml.Normal().fit(x)
    sd = {"mean": lambda mu, sigma2: mu, "sd_mle": lambda mu, sigma2: sigma2**0.5}
    return derived(fit, sd) | {"sd_n_minus_1": (fit.params["sigma2"] * fit.n / (fit.n - 1)) ** 0.5}


def mixture(x, equal):
    functions = {"w1": lambda weights, **_: weights[0]}
    for j in (0, 1):
        functions[f"mean{j + 1}"] = lambda means, j=j, **_: means[j]
        functions["sd" if equal else f"sd{j + 1}"] = lambda variances, j=j, **_: variances[j] ** 0.5
    return derived(ml.NormalMixture(2, equal_variances=equal).fit(x), functions)


def weibull_regression(table):
    def loglik(intercept, control, log_sigma):
        log_time = np.log(table["weeks"])
        z = (log_time - intercept - control * (table["group"] == "control")) / np.exp(log_sigma)
        return table["relapsed"] * (z - log_sigma - log_time) - np.exp(z)

    return summary(ml.maximize(loglik, {"intercept": 0, "control": 0, "log_sigma": 0}))


def regression(name, table):
    if name == "challenger_logit":
        X = with_intercept(table["temperature_f"])
        fit = ml.LogisticRegression().fit(table["any_damage"], X)
    elif name == "bliss_logit":
        X = with_intercept(table["log10_dose"])
        fit = ml.LogisticRegression().fit(table["killed"], X, trials=table["exposed"])
    elif name == "doctors_poisson":
        a, smoker = (table["age_mid"] - 30) / 10, table["smoker"]
        X = with_intercept(a, a**2, smoker, smoker * a)
        fit = ml.PoissonRegression().fit(table["deaths"], X, offset=np.log(table["person_years"]))
    else:
        X = with_intercept(*(table[column] for column in table.dtype.names[1:]))
        fit = ml.LinearRegression().fit(table["y"], X)
        se = fit.se["coef"]
        return {
            "coef": fit.coef,
            "se_mle": se,
            "se_n_minus_p": se * (fit.n / (fit.n - len(se))) ** 0.5,
            "sigma_mle": fit.params["sigma2"] ** 0.5,
        }
    return {"coef": fit.coef, "se": fit.se["coef"], "loglik": fit.loglik}


def computed(case, root):
    name, description = case["id"], case["model"]
    if name == "sas_censored_weibull":
        return summary(ml.Weibull().fit(case["data"]["time"], observed=case["data"]["event"]))
    table = np.genfromtxt(
        root / case["data"], delimiter=",", names=True, dtype=None, encoding="utf-8"
    )
    if "coef" in case["computed"]:
        return regression(name, table)
    if name == "leukaemia_weibull_regression":
        return weibull_regression(table)
    if name.startswith("leukaemia"):
        rows = table[table["group"] == "6-MP"] if "6mp" in name else table
        model = DISTRIBUTIONS[name.split("_")[-1]]()
        return summary(model.fit(rows["weeks"], observed=rows["relapsed"]))
    if name == "horse_kicks_200":
        table = table[table["in_ten_corps"] == 1]
    x = table[COLUMNS.get(name.split("_")[0], table.dtype.names[0])]
    if description == "normal":
        return normal(x)
    if description.startswith("two normals"):
        return mixture(x, equal="equal" in name)
    (kind,) = (kind for kind in DISTRIBUTIONS if description.startswith(kind))
    return summary(DISTRIBUTIONS[kind]().fit(x), OTHER_NAMES.get(kind))


@pytest.fixture(scope="module")
def cases(reference_root):
    return json.loads((reference_root / "reference/expected.json").read_text("utf-8"))["results"]


def test_every_reference_fit(cases, reference_root):
    assert len(cases) >= 48
    for case in cases:
        got = computed(case, reference_root)
        for key, expected in case["computed"].items():
            if key == "sd_n_minus_1_after_rounding_data_to_float64":
                key, tolerance = "sd_n_minus_1", 1e-13
            elif case["id"] in ("nist_Longley", "nist_Norris"):
                tolerance = 1e-9
            else:
                tolerance = 1e-5 if key == "se" else 1e-7
            actual = got[key]
            if isinstance(expected, dict):
                actual, expected = [actual[name] for name in expected], list(expected.values())
            wanted = np.array(expected, dtype=float)
            assert_allclose(actual, wanted, rtol=tolerance, err_msg=f"{case['id']}: {key}")


def test_nist_means_are_right_to_thirteen_digits(cases, reference_root):
    certified = [c for c in cases if c["id"].startswith("nist") and c["model"] == "normal"]
    assert len(certified) == 9
    for case in certified:
        mean = computed(case, reference_root)["params"]["mean"]
        assert mean == pytest.approx(float(case["published"]["values"]["mean"]), rel=1e-13, abs=0)
