"""Time `mle_lib` beside SciPy and statsmodels: `python -m benchmarks.fits`."""

import argparse
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

import mle_lib as ml
from benchmarks.fits_cases import SEARCH_TOLERANCE, Case, cases
from benchmarks.processes import compile_bytecode, timed
from benchmarks.tables import print_table

REFITS = 1000
HEADER = ["Model", "mle_lib (ms)", "Peer (ms)", "Fastest peer", "Ratio", "Target"]
NOTE = f"""\
The last column of a single fit is the largest relative difference between the two sets of
estimates. Where the peer is one of `scipy.optimize`'s searches, it has the same function and
start (the mixture's is its own) and must agree to {SEARCH_TOLERANCE:g}, for which `minimize` needs
ftol=1e-13. `mle_lib` also checks that it has reached a single smooth peak; the peers do not.
"""
SIMULATION = """
import mle_lib as ml
ml.sampling_distribution(ml.{model}(), {truth}, n=1000, replicates={replicates}, rng=0)
"""


def fastest(calls: Mapping[str, Callable[[], Any]], budget: float) -> dict[str, float]:
    """Each call's best time. They take turns, so that a busy machine slows all alike."""
    best = dict.fromkeys(calls, np.inf)
    for _ in range(3):
        for name, call in calls.items():
            stop = time.perf_counter() + budget / 3
            while (start := time.perf_counter()) < stop:
                call()
                best[name] = min(best[name], time.perf_counter() - start)
    return best


def row(case: Case, times: dict[str, float], fits: int = 1, target: float = 0) -> list[str]:
    """Without a target of its own, a fit must be twice as fast as a peer that takes 0.1 ms."""
    ours = times.pop("ours")
    peer = min(times, key=times.__getitem__)
    ratio, target = times[peer] / ours, target or (2 if times[peer] / fits > 1e-4 else 1 / 3)
    verdict = f"{target:.2g}× " + ("met" if ratio >= target else "**missed**")
    return [
        case.name,
        f"{ours * 1e3:.3f}",
        f"{times[peer] * 1e3:.3f}",
        peer,
        f"{ratio:.2f}×",
        verdict,
    ]


def single(case: Case, n: int, budget: float, seed: int) -> list[str]:
    data = case.draw(np.random.default_rng(seed), n)
    estimates = np.hstack(list(case.ours(**data).params.values()))
    gaps = {}
    for name, peer in case.peers.items():
        theirs = np.ravel(peer(**data))
        ours = estimates[: len(theirs)]
        gaps[name] = np.max(abs(theirs - ours) / np.maximum(abs(ours), 0.2))
        if not gaps[name] <= case.tolerance:
            raise AssertionError(f"{case.name} and {name} differ by {gaps[name]:.0e}.")
    calls = {name: partial(f, **data) for name, f in ({"ours": case.ours} | case.peers).items()}
    cells = row(case, fastest(calls, budget))
    return [*cells, f"{gaps[cells[HEADER.index('Fastest peer')]]:.0e}"]


def refits(case: Case, count: int, budget: float, seed: int) -> list[str]:
    rng = np.random.default_rng(seed)
    samples = [case.draw(rng, 50) for _ in range(count)]

    def loop(fit: Callable[..., Any]) -> float:
        """The time for all the samples, scaled up from those that fit in the budget."""
        start, done = time.perf_counter(), 0
        while done < count and time.perf_counter() - start < 5 * budget:
            with suppress(ml.LikelihoodError):
                fit(**samples[done])
            done += 1
        return (time.perf_counter() - start) * count / done

    times = {name: loop(peer) for name, peer in case.peers.items()}
    if case.model:
        stacked = {key: np.array([sample[key] for sample in samples]) for key in samples[0]}
        times |= fastest(
            {"ours": partial(case.model.estimate, stacked.pop("x"), **stacked)}, budget
        )
    else:
        times["ours"] = loop(case.ours)
    return row(case, times, count, case.refit_target if case.model else 0)


def imports(repeats: int) -> None:
    def seconds(code: str) -> float:
        script = f"import time; t = time.perf_counter(); {code}; print(time.perf_counter() - t)"
        return float(subprocess.check_output([sys.executable, "-c", script]))

    codes = ["import mle_lib", "import mle_lib; mle_lib.Gamma().fit([1, 2])", "import scipy.stats"]
    times = np.min([[seconds(code) for code in codes] for _ in range(repeats)], axis=0)
    print("## Import (target: under half of scipy.stats)")
    rows = [
        [f"`{c}`", f"{t:.3f}", f"{t / times[-1]:.2f}"] for c, t in zip(codes, times, strict=True)
    ]
    print_table(["Code", "Seconds", "Share of scipy.stats"], rows)


def simulations(replicates: int) -> None:
    rows = []
    truths = {"Normal": {"mu": 0, "sigma2": 1}, "Weibull": {"shape": 2, "scale": 1}}
    for model, truth in truths.items():
        code = SIMULATION.format(model=model, truth=truth, replicates=replicates)
        seconds, _, peak = timed("-c", code, every=0.02)
        rows.append([model, f"{seconds:.1f}", f"{peak:.0f}"])
    print(f"## Simulating {replicates:,} samples of n = 1,000 (target: under 500 MB)")
    print_table(["Model", "Seconds", "Peak memory (MB)"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer repeats, refits and replicates")
    parser.add_argument("--only", default="", help="only the models whose name holds this")
    parser.add_argument("--seed", type=int, default=0, help="draw other data")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 100_000], metavar="N")
    args = parser.parse_args()
    compile_bytecode()
    warnings.simplefilter("ignore")  # the peers warn on some small samples
    chosen = [case for case in cases() if args.only in case.name]
    budget, count = (0.03, REFITS // 10) if args.quick else (0.2, REFITS)
    print(NOTE)
    for n in args.sizes:
        print(f"## One fit, n = {n:,}")
        print_table(
            [*HEADER, "Estimates differ by"],
            (single(case, n, budget, args.seed) for case in chosen),
        )
    print(f"## {count:,} refits, n = 50 (a loop longer than {5 * budget:g} s is scaled up)")
    print_table(HEADER, (refits(case, count, budget, args.seed) for case in chosen))
    if not args.only:
        imports(1 if args.quick else 5)
        simulations(2_000 if args.quick else 100_000)


if __name__ == "__main__":
    main()
