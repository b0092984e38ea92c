"""The formulas and numbers of lesson 6, checked with SymPy and SciPy."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from mle_course import datasets
from mle_course.explorers import information as show
from tests.lessons.algebra import vanishes
from tests.lessons.masters import declared
from tests.lessons.prose import assert_numbers

theta, x, mean, n, p, v = sp.symbols("theta x mean n p v", positive=True)
exponential = sp.exp(-x / theta) / theta


def expect(quantity, density=exponential, end=sp.oo):
    return sp.integrate(sp.expand(quantity * density), (x, 0, end))


def assert_equal(*pairs):
    for got, stated in pairs:
        assert vanishes(got - stated)


def test_the_exponential():
    ell = n * sp.expand_log(sp.log(exponential)).subs(x, mean)
    s = (ell / n).diff(theta).subs(mean, x)
    assert_equal(
        (expect(x), theta),
        (expect((x - theta) ** 2), theta**2),
        (ell, -n * sp.log(theta) - n * mean / theta),
        (ell.diff(theta), n * (mean - theta) / theta**2),
        (ell.diff(theta, 2), n / theta**2 - 2 * n * mean / theta**3),
        (-ell.diff(theta, 2).subs(theta, mean), n / mean**2),
        (expect(s), 0),
        (expect(s**2), 1 / theta**2),
        (expect(-s.diff(theta)), 1 / theta**2),
        (expect(x * s), 1),
        (ell.subs(theta, 1 / v), n * sp.log(v) - n * v * mean),
        (-ell.subs(theta, 1 / v).diff(v, 2), n / v**2),
    )


@pytest.mark.parametrize("size", [3, 12, 100])
def test_the_estimated_rate(size):
    rate = stats.invgamma(size, scale=size * 2.5)
    assert rate.mean() == pytest.approx(size / (size - 1) * 2.5)
    assert size / 2.5**2 * rate.var() == pytest.approx(size**3 / (size - 1) ** 2 / (size - 2))


@pytest.mark.parametrize("size", [2, 5])
def test_one_more_time_keeps_the_total_gamma(size):
    def total(count, y):
        return v**count * y ** (count - 1) * sp.exp(-v * y) / sp.factorial(count - 1)

    y = sp.Symbol("y", positive=True)
    assert_equal((expect(total(1, y - x), total(size - 1, x), y), total(size, y)))


def test_the_scaled_median_is_unbiased():
    middle = stats.beta(6, 6).expect(stats.expon.ppf)
    assert show.expected_median(11) == pytest.approx(middle)


@pytest.mark.parametrize("chance", [0.2, 0.7])
def test_the_geometric(chance):
    score = sp.diff(sp.log(p) + x * sp.log(1 - p), p)
    assert_equal((score, 1 / p - x / (1 - p)), (-score.diff(p), 1 / p**2 + x / (1 - p) ** 2))
    model, s = stats.geom(chance, loc=-1), sp.lambdify(x, score.subs(p, chance))
    information = model.expect(lambda k: s(k) ** 2)
    assert model.mean() == pytest.approx((1 - chance) / chance)
    assert information == pytest.approx(1 / (chance**2 * (1 - chance)))
    assert chance**-4 / information == pytest.approx(model.var())


def test_the_matrices():
    a, b, c, mu = sp.symbols("a b c mu", real=True)
    curvature = -sp.hessian(-sp.log(v) / 2 - (x - mu) ** 2 / (2 * v), (mu, v))
    expected = curvature.expand().xreplace({x**2: mu**2 + v, x: mu}).expand()
    assert expected == sp.diag(1 / v, 1 / (2 * v**2))
    assert_equal(
        (curvature[0, 1], (x - mu) / v**2),
        (curvature[1, 1], (x - mu) ** 2 / v**3 - 1 / (2 * v**2)),
        (sp.Matrix([[a, b], [b, c]]).inv()[0, 0], 1 / (a - b**2 / c)),
    )
    assert stats.chi2(7, scale=3 / 7).var() == pytest.approx(2 * 3**2 / 7)


def test_the_uniform():
    s, maximum = sp.diff(-sp.log(theta), theta), n * x ** (n - 1) / theta**n
    first, second = (expect(((n + 1) / n * x) ** k, maximum, theta) for k in (1, 2))
    assert_equal(
        (expect(s, 1 / theta, theta), -1 / theta),
        (expect(s**2, 1 / theta, theta), 1 / theta**2),
        (expect(-s.diff(theta), 1 / theta, theta), -1 / theta**2),
        (first, theta),
        (second - first**2, theta**2 / (n * (n + 2))),
    )


def test_the_shrunken_mean():
    factor = n / (n + 1)
    variance = factor**2 * theta**2 / n
    assert_equal(
        (variance, n * theta**2 / (n + 1) ** 2),
        (variance, (factor * expect(x)).diff(theta) ** 2 / (n / theta**2)),
        (variance + (factor * theta - theta) ** 2, theta**2 / (n + 1)),
    )


def test_the_numbers():
    hours, other = (datasets.load(f"aircondit_{which}")["hours"] for which in ("9th", "7th"))
    fitted = stats.expon(*stats.expon.fit(hours, floc=0))
    se, gap = fitted.std() / np.sqrt(hours.size), hours.mean() - other.mean()
    assert stats.kstest(hours, fitted.cdf).pvalue > 0.2
    assert (round(gap), round(gap / np.hypot(se, other.mean() / np.sqrt(24)), 1)) == (44, 1.3)
    answer = np.hypot(se, stats.expon.fit(other, floc=0)[1] / np.sqrt(other.size))
    trial = declared("06_information")["difference_se"].trial()
    assert "is right" in trial.run({"difference_se": answer}).message
    median = stats.expon.median()
    assert_numbers(
        "06_information",
        computed={
            "108": fitted.mean(),
            "108.1": fitted.mean(),
            "487": hours.max(),
            "12": hours.size,
            "31.2": se,
            "29": 100 * se / fitted.mean(),
            "100": (stats.expon.std() / 0.1) ** 2,
            "0.48": (2 * stats.expon.pdf(median) * median) ** 2,
            "1.43": 12 * stats.invgamma(12, scale=12).var(),
            "1.04": 100 * stats.invgamma(100, scale=100).var(),
        },
        chosen="720 10 90 1963",
    )
