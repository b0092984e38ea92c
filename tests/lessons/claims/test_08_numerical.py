"""The formulas and numbers of lesson 8, checked with SymPy, mpmath and SciPy."""

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import optimize, special, stats
from statsmodels.tools.numdiff import approx_hess
from sympy.stats import Beta, Cauchy, Gamma, density

from mle_course import datasets
from mle_course.explorers import numerical as show
from tests.lessons.masters import answered, declared, solution
from tests.lessons.prose import assert_numbers

LESSON = "08_numerical"
TIMES = datasets.load("newcomb")["deviation_ns"].astype(float)
YIELDS = datasets.load("gasoline_yield")["yield_fraction"]

mu, u = sp.symbols("mu u", real=True)
gamma, k, beta, a, b, theta = sp.symbols("gamma k beta a b theta", positive=True)
x = sp.symbols("x1:4", positive=True)
n = len(x)
POINT = dict(
    zip(
        [mu, u, gamma, k, beta, a, b, *x],
        [-0.3, 0.4, 1.7, 2.6, 0.8, 1.9, 3.4, 0.1, 0.35, 0.8],
        strict=True,
    )
)


def agree(left, right):
    """Equal at a point where no value is special."""
    return abs(sp.N(sp.sympify(left - right).subs(POINT))) < 1e-11


def loglik(variable):
    return sum(sp.log(density(variable)(value)) for value in x)


def cauchy(centre, values=TIMES, scale=3):
    return stats.cauchy.logpdf(values, np.asarray(centre)[..., None], scale).sum(-1)


def derivative(centre, order):
    def ell(at):
        return -mpmath.fsum(mpmath.log(9 + (value - at) ** 2) for value in TIMES)

    return float(mpmath.diff(ell, centre, order))


def peaks(values, scale):
    grid = np.linspace(-60, 60, 6001)
    heights = cauchy(grid, values, scale)
    found = 1 + np.flatnonzero((heights[1:-1] > heights[:-2]) & (heights[1:-1] > heights[2:]))
    return grid[found[np.argsort(-heights[found])]]


@pytest.fixture(scope="module")
def peak():
    return optimize.brentq(derivative, 26, 28, args=(1,), xtol=1e-14)


def test_the_cauchy_derivatives():
    f, d = density(Cauchy("X", mu, gamma)), [value - mu for value in x]
    ell = loglik(Cauchy("X", mu, gamma))
    assert agree(f(x[0]), gamma / (sp.pi * (gamma**2 + d[0] ** 2)))
    assert agree(ell, n * sp.log(gamma / sp.pi) - sum(sp.log(gamma**2 + di**2) for di in d))
    score = sum(2 * di / (gamma**2 + di**2) for di in d)
    assert agree(ell.diff(mu), score)
    assert agree(ell.diff(mu, 2), sum(2 * (di**2 - gamma**2) / (gamma**2 + di**2) ** 2 for di in d))
    assert sp.degree(sp.numer(sp.together(score)), mu) == 2 * n - 1
    assert stats.cauchy.cdf(1) - stats.cauchy.cdf(-1) == pytest.approx(0.5)


def test_the_cauchy_information():
    f, at = density(Cauchy("X", mu, gamma))(x[0]), mu + gamma * sp.tan(u)
    assert agree(sp.log(f).diff(mu).subs(x[0], at), sp.sin(2 * u) / gamma)
    assert agree(f.subs(x[0], at) * at.diff(u), 1 / sp.pi)
    integral = sp.integrate(sp.sin(2 * u) ** 2, (u, -sp.pi / 2, sp.pi / 2))
    assert agree(integral / gamma**2 / sp.pi, 1 / (2 * gamma**2))


def test_the_rates_of_convergence():
    e, J, third, M = sp.symbols("e J third M")
    score = -J * e + third * e**2 / 2
    newton, scoring = e - score / score.diff(e), e + score / M
    assert [newton.diff(e, order).subs(e, 0) for order in range(3)] == [0, 0, third / -J]
    assert scoring.diff(e).subs(e, 0) == 1 - J / M


def test_the_gamma_profile():
    ell, mean, logs = loglik(Gamma("X", k, beta)), sum(x) / n, sum(map(sp.log, x))
    assert agree(ell, (k - 1) * logs - n * mean / beta - n * k * sp.log(beta) - n * sp.loggamma(k))
    assert agree(ell.diff(beta), n * mean / beta**2 - n * k / beta)
    assert agree(ell.diff(beta).subs(beta, mean / k), 0)
    profile, c = ell.subs(beta, mean / k), sp.log(mean) - logs / n
    assert agree(profile, n * (k * sp.log(k) - k - sp.loggamma(k) - c * k) - logs)
    first, second = n * (sp.log(k) - sp.digamma(k) - c), n * (1 / k - sp.trigamma(k))
    assert agree(profile.diff(k), first)
    assert agree(profile.diff(k, 2), second)
    by_log = profile.subs(k, sp.exp(u))
    assert agree(by_log.diff(u).subs(u, sp.log(k)), k * first)
    assert agree(by_log.diff(u, 2).subs(u, sp.log(k)), k * first + k**2 * second)
    assert stats.gamma(3, scale=5).stats() == (3 * 5, 3 * 5**2)
    shapes = np.geomspace(1e-6, 1e6, 200)
    falling = np.log(shapes) - special.digamma(shapes)
    assert np.all(np.diff(falling) < 0) and falling[0] > 1e5 and 0 < falling[-1] < 1e-5
    assert np.all((shapes * falling > 0.5) & (shapes * falling < 1))


def test_the_gamma_solution_survives_one_huge_value():
    sample = np.append(np.random.default_rng(0).gamma(2, 1, 3000), 6000)
    shape, _, scale = stats.gamma.fit(sample, floc=0)
    assert sample.mean() ** 2 / sample.var() < shape / 100
    gamma_mle = answered(LESSON, solution(LESSON, "gamma_mle"))["gamma_mle"]
    assert gamma_mle(sample) == pytest.approx((shape, scale))


def test_the_beta_solutions():
    ell = loglik(Beta("X", a, b))
    names = {"a": a, "b": b, "n": n, "U": sp.log(sp.prod(x))}
    names["V"] = sum(sp.log(1 - value) for value in x)
    for name, expected in {
        "beta_loglik": [ell + names["U"] + names["V"]],
        "beta_score": [ell.diff(a), ell.diff(b)],
        "beta_hessian": sp.hessian(ell, (a, b)),
    }.items():
        answer = sp.Matrix(sp.flatten([answered(LESSON, solution(LESSON, name))[name]]))
        answer = answer.xreplace({symbol: names[str(symbol)] for symbol in answer.free_symbols})
        assert all(agree(got, want) for got, want in zip(answer, expected, strict=True))
    fitted = stats.beta.fit(YIELDS, floc=0, fscale=1)[:2]
    assert declared(LESSON)["yield_beta"].reference() == pytest.approx(fitted)


def test_the_difference_formula_is_of_second_order():
    h = sp.Symbol("h")
    ell = a**4 * b**3
    for (p, q), exact in [((0, h), ell.diff(a, b)), ((h, 0), ell.diff(a, 2))]:
        corners = sum(
            s * t * ell.xreplace({a: a + s * h + t * p, b: b + t * q})
            for s in (1, -1)
            for t in (1, -1)
        )
        assert min(sp.Poly(corners / (4 * h**2) - exact, h).monoms()) == (2,)


def test_newton_runs_away_on_the_uniform():
    ell = -n * sp.log(theta)
    assert (ell.diff(theta), ell.diff(theta, 2)) == (-n / theta, n / theta**2)
    assert theta - ell.diff(theta) / ell.diff(theta, 2) == 2 * theta


def test_what_the_first_explorer_shows(peak):
    stage = show.follow_the_parabola.stage()

    def arrives(start, steps, method):
        stage.frame(start=start, steps=steps, method=method)
        return f"is μ = {peak:.6f}." in stage.description

    assert arrives(24, 4, "Newton") and not arrives(24, 3, "Newton")
    assert arrives(33, 6, "Newton with halving") and not arrives(33, 6, "Newton")
    assert derivative(20, 2) > 0 and not arrives(20, 6, "Newton with halving")
    for start in (20, 33):
        arrives(start, 6, "Fisher scoring")
        assert "is μ = 27.286" in stage.description
    assert len(peaks(TIMES, 3)) == 1


def test_the_peaks_of_five_values():
    five = TIMES[5:10]
    assert {-44, -2} < set(five)
    assert [len(peaks(five, scale)) for scale in (1, 3, 10)] == [5, 4, 1]
    stage = show.many_peaks.stage()
    stage.frame(start=34, scale=3)
    assert stage.description.startswith("Peaks: 4. The climb ends at μ = 26.4")


def test_the_highest_peak_is_never_reached_by_the_first_run():
    exercise, rng = declared(LESSON)["highest_peak"], np.random.default_rng(0)
    for _ in range(20):
        for search, starts in exercise.cases(rng):
            (unfinished,) = (run for run in map(search, starts) if not run.success)
            assert 3 < abs(exercise.reference(search, starts) - unfinished.x) < 7


def test_bfgs_started_at_the_peak_reports_the_identity():
    def run(start):
        return optimize.minimize(lambda z: -cauchy(z[0], TIMES, np.exp(z[1])), start, jac="3-point")

    first = run([27, np.log(3)])
    assert first.success
    assert np.array_equal(run(first.x).hess_inv, np.eye(2))


def test_every_observation_is_a_start_that_reaches_the_reported_peak():
    def objective(z):
        return np.sum(np.log(np.exp(2 * z[1]) + (TIMES - z[0]) ** 2) - z[1])

    for start in np.unique(TIMES):
        end = optimize.minimize(objective, [start, np.log(3)], jac="3-point").x
        assert [end[0], np.exp(end[1])] == pytest.approx([27.28, 2.94], abs=0.005)


def test_the_numbers(peak):
    observed, expected = -derivative(peak, 2), TIMES.size / 18
    both = optimize.minimize(lambda p: -cauchy(p[0], TIMES, p[1]), [27, 3], jac="3-point").x
    covariance = np.linalg.inv(-approx_hess(both, lambda p: cauchy(p[0], TIMES, p[1])))
    tame, c = TIMES[TIMES > 0], np.log(YIELDS.mean() / stats.gmean(YIELDS))

    def landing(k):
        return k - (np.log(k) - special.digamma(k) - c) / (1 / k - special.polygamma(1, k))

    assert_numbers(
        LESSON,
        computed={
            "66": TIMES.size,
            "64": tame.size,
            "16": tame.min(),
            "40": tame.max(),
            "44": TIMES.min(),
            "26.21": TIMES.mean(),
            "27.75": tame.mean(),
            "1.31": TIMES.std() / np.sqrt(TIMES.size),
            "3.244": observed,
            "3.667": expected,
            "0.12": 1 - observed / expected,
            "32": YIELDS.size,
            "5.8": optimize.brentq(landing, 4, 8),
            "2.94": stats.gamma.fit(YIELDS, floc=0)[0],
            "27.28": both[0],
            "0.55": np.sqrt(covariance[0, 0]),
            "16.6": peaks(TIMES[5:10], 3)[0],
            "26.4": peaks(TIMES[5:10], 3)[1],
        },
        chosen="1882 1977 1956 90 24,800 24 33 20 34 10 0.5 0.1 30 33.02",
    )
    # The Cauchy scale happens to print like the Gamma shape.
    assert f"{both[1]:.2f}" == "2.94"
