"""The formulas and numbers of lesson 5, checked with SymPy and SciPy."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from mle_course import datasets
from mle_course.explorers import bias_consistency as show
from tests.lessons.algebra import vanishes
from tests.lessons.masters import answered, declared
from tests.lessons.prose import assert_numbers

LESSON = "05_bias_consistency"
theta, t, n, v, v0 = sp.symbols("theta t n v v0", positive=True)
mu = sp.Symbol("mu", real=True)


def moments_of_the_maximum(cdf):
    """The density, mean and mean squared error of the largest of n values."""
    density = sp.powsimp(sp.expand_power_base(sp.diff(cdf**n, t)))
    first, second = (sp.integrate(sp.powsimp(t**k * density), (t, 0, theta)) for k in (1, 2))
    return density, first, second - 2 * theta * first + theta**2


@pytest.mark.parametrize("size", [2, 3, 5])
def test_the_mean_of_the_variance_estimate(size):
    x = sp.symbols(f"x:{size}")
    mean = sum(x) / size
    squares = sum((value - mean) ** 2 for value in x)
    assert sp.expand(squares - sum((value - mu) ** 2 for value in x) + size * (mean - mu) ** 2) == 0
    raw = [1, mu, mu**2 + v]
    expected = sum(c * sp.prod(raw[k] for k in powers) for powers, c in sp.Poly(squares, x).terms())
    assert sp.expand(expected) == (size - 1) * v


def test_the_uniform_maximum_and_its_rival():
    density, mean, mse = moments_of_the_maximum(t / theta)
    assert vanishes(
        density - n * t ** (n - 1) / theta**n,
        mean - n * theta / (n + 1),
        mse + 2 * theta * mean - theta**2 - n * theta**2 / (n + 2),
        mse - (n / (n + 2) - 2 * n / (n + 1) + 1) * theta**2,
        mse - 2 * theta**2 / ((n + 1) * (n + 2)),
    )
    rival = 4 * sp.integrate((t - theta / 2) ** 2 / theta, (t, 0, theta)) / n
    assert vanishes(rival - theta**2 / (3 * n), rival / mse - 1 - (n - 1) * (n - 2) / (6 * n))


def test_the_chance_that_the_maximum_breaks_a_tolerance():
    assert stats.beta(7, 1, scale=3).cdf(3 - 0.4) == pytest.approx((1 - 0.4 / 3) ** 7)


@pytest.mark.parametrize("size", [10, 1000])
def test_a_rare_accident_leaves_a_bias_of_one(size):
    accident = stats.rv_discrete(values=([0, size], [1 - 1 / size, 1 / size]))
    assert accident.mean() == pytest.approx(1)


def test_the_disc():
    density, mean, mse = moments_of_the_maximum(t**2 / theta**2)
    assert vanishes(
        density - 2 * n * t ** (2 * n - 1) / theta ** (2 * n),
        mean - theta + theta / (2 * n + 1),
        mse - theta**2 / ((n + 1) * (2 * n + 1)),
    )


@pytest.mark.parametrize("candidate", [0.7, 3.0, 4.6])
def test_the_divergences_and_the_curves_that_show_them(candidate):
    def divergence(truth, other, density="logpdf"):
        return truth.expect(lambda x: getattr(truth, density)(x) - getattr(other, density)(x))

    poisson = divergence(stats.poisson(3), stats.poisson(candidate), "logpmf")
    assert poisson == pytest.approx(3 * np.log(3 / candidate) - 3 + candidate)
    assert show.HEIGHTS["Poisson"](candidate, 3) == pytest.approx(-poisson)
    normal = divergence(stats.norm(0, np.sqrt(3)), stats.norm(0, np.sqrt(candidate)))
    assert normal == pytest.approx((np.log(candidate / 3) - 1 + 3 / candidate) / 2)
    two_peaks = divergence(stats.norm(1), stats.norm((candidate - 2) ** 2))
    assert show.HEIGHTS[show.TWO_PEAKS](np.array([candidate, 4 - candidate]), 1) == pytest.approx(
        -two_peaks
    )
    uniform = divergence(stats.uniform(0, 3), stats.uniform(0, 3 + candidate))
    assert uniform == pytest.approx(np.log((3 + candidate) / 3))
    assert show.HEIGHTS["Uniform"](3 + candidate, 3) == pytest.approx(-uniform)


def test_the_joint_estimate_is_the_average_of_the_rows_estimates():
    rows, means = [(1, 2, 6), (10, 13, 13)], sp.symbols("mu:2", real=True)
    squares = sum((x - mean) ** 2 for row, mean in zip(rows, means, strict=True) for x in row)
    ell = -3 * sp.log(2 * sp.pi * v) - squares / (2 * v)
    (best,) = sp.solve([ell.diff(each) for each in (*means, v)], dict=True)
    assert [best[mean] for mean in means] == [3, 12]
    assert float(best[v]) == pytest.approx(np.var(rows, axis=1).mean())


def test_michelsons_variances():
    speeds = datasets.load("michelson")["speed_km_s"].reshape(5, 20)
    squares = sum(np.sum((row - stats.norm.fit(row)[0]) ** 2) for row in speeds)
    trial = declared(LESSON)["light_variances"].trial()
    assert "is right" in trial.run({"light_variances": (squares / 100, squares / 95)}).message


def test_the_numbers():
    weighings = answered(LESSON, "")["weighings"]
    daily = weighings.var(axis=1)
    law, grid = stats.chi2(2, scale=4 / 3), np.linspace(0, 20, 9)
    assert law.pdf(grid) == pytest.approx(stats.expon(scale=8 / 3).pdf(grid))
    assert stats.kstest(daily, law.cdf).pvalue > 0.05
    assert daily.mean() < 3 < 1.5 * daily.mean()
    experiments = datasets.load("michelson")["experiment"].reshape(5, -1)
    assert (experiments.T == [1, 2, 3, 4, 5]).all()
    maximum = stats.beta(20, 1)
    assert_numbers(
        LESSON,
        computed={
            "250": len(weighings),
            "750": weighings.size,
            "2.69": daily.mean(),
            "2.67": law.mean(),
            "4.04": weighings.var(axis=1, ddof=1).mean(),
            "78": 100 * law.cdf(4),
            "12": 1 / stats.uniform.var(),
            "20": experiments.shape[1],
            "3.85": 4 * stats.uniform.var() / 20 / (maximum.var() + (1 - maximum.mean()) ** 2),
        },
        chosen="90 4,000 1879 1882 1977",
    )
