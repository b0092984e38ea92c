"""The formulas and numbers of lesson 3, checked with SymPy and SciPy."""

import re

import numpy as np
import pytest
import sympy as sp
from scipy import constants, stats
from sympy.stats import Normal, density

from mle_course import datasets
from mle_course.explorers import normal as show
from tests.lessons.algebra import vanishes
from tests.lessons.prose import assert_numbers

mu = sp.Symbol("mu", real=True)
v, sigma = sp.symbols("v sigma", positive=True)
x = sp.symbols("x1:4", real=True)
n, mean = len(x), sum(x) / len(x)


def squares(centre):
    return sum((reading - centre) ** 2 for reading in x)


def loglik(readings, variance=v):
    bell = density(Normal("X", mu, sp.sqrt(variance)))
    return sum(sp.expand_log(sp.log(bell(reading)), force=True) for reading in readings)


def test_the_log_likelihood_and_the_score():
    ell, variance = loglik(x), squares(mean) / n
    assert vanishes(ell + n * (sp.log(2 * sp.pi) + sp.log(v)) / 2 + squares(mu) / (2 * v))
    assert vanishes(squares(mu) - squares(mean) - n * (mean - mu) ** 2)
    assert vanishes(ell.diff(mu) - n * (mean - mu) / v)
    assert vanishes(ell.diff(v) + n / (2 * v) - squares(mu) / (2 * v**2))
    assert vanishes(ell.diff(v).subs(mu, mean) - n * (variance - v) / (2 * v**2))


def test_the_hessian_anywhere_and_at_the_estimate():
    H, variance = sp.hessian(loglik(x), (mu, v)), squares(mean) / n
    mixed = -n * (mean - mu) / v**2
    stated = sp.Matrix([[-n / v, mixed], [mixed, n / (2 * v**2) - squares(mu) / v**3]])
    assert vanishes(H - stated)
    assert vanishes(H[0, 0] * H[1, 1] - H[0, 1] ** 2 - n**2 * (2 * variance - v) / (2 * v**4))
    excess = (H - sp.diag(-n / v, -n / (2 * v**2))).subs(mu, mean)
    assert all(vanishes(sp.expand(entry * v**3).subs(v, variance)) for entry in excess)


def test_a_known_mean():
    Q = sp.Symbol("Q", positive=True)
    ell = -n * sp.log(sigma) - Q / (2 * sigma**2)
    assert vanishes((loglik(x, sigma**2) - ell.subs(Q, squares(mu))).diff(sigma))
    assert vanishes(ell.diff(sigma) + n / sigma - Q / sigma**3)
    assert sp.solve(ell.diff(sigma), sigma) == [sp.sqrt(Q / n)]
    assert ell.diff(sigma, 2).subs(sigma, sp.sqrt(Q / n)) == -2 * n**2 / Q


def test_the_bias():
    def expected(polynomial):
        moments = [1, mu, mu**2 + v]
        terms = sp.Poly(polynomial, *x).terms()
        return sum(factor * sp.prod(moments[k] for k in powers) for powers, factor in terms)

    assert vanishes(expected(mean) - mu)
    assert vanishes(expected((mean - mu) ** 2) - v / n)
    assert vanishes(expected(squares(mu) / n) - v)
    assert vanishes(expected(squares(mean) / n) - (n - 1) * v / n)


def test_two_readings_and_equal_readings():
    gap = sp.Symbol("gap", positive=True)
    assert sp.solve(loglik([0, gap], sigma**2).subs(mu, gap / 2).diff(sigma), sigma) == [gap / 2]
    assert vanishes(loglik([mu] * n) + n * sp.log(2 * sp.pi * v) / 2)
    assert sp.limit(loglik([mu]), v, 0) == sp.oo
    assert sp.solve(loglik([7]).subs(mu, 5).diff(v), v) == [4]


def test_the_simulation_shows_the_bias():
    stage = show.many_samples.stage()
    for size in (2, 5, 50):
        for centre, expected in zip(show.CENTRES, (1 - 1 / size, 1), strict=True):
            stage.frame(n=size, centre=centre)
            averages = [float(number) for number in re.findall(r"-?\d\.\d+", stage.description)]
            assert averages == pytest.approx([0, expected], abs=0.02)


def test_the_numbers():
    table = datasets.load("michelson")
    speeds, light = table["speed_km_s"], constants.c / 1000
    centre, spread = stats.norm.fit(speeds)
    assert list(np.bincount(table["experiment"])[1:]) == [20] * 5
    assert stats.f_oneway(*(speeds[table["experiment"] == i] for i in range(1, 6))).pvalue < 0.01
    assert_numbers(
        "03_normal",
        computed={
            "100": speeds.size,
            "299,620": speeds.min(),
            "300,070": speeds.max(),
            "299,850": round(centre, -1),
            "80": round(spread, -1),
            "299,852.4": centre,
            "6,180": spread**2,
            "78.6": spread,
            "68": 100 * (stats.norm.cdf(1) - stats.norm.cdf(-1)),
            "67": np.sum(abs(speeds - centre) < spread),
            "299,792.458": light,
            "29": datasets.load("cavendish").size,
            "20,000": show.REPLICATES,
            "7.9": spread / 10,
            "59.9": centre - light,
            "7.6": (centre - light) / (spread / 10),
        },
        chosen="1879 1882 1977 1798 88 90 5.51 12 16",
    )
