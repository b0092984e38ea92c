"""In a new kernel and a learner's folder, time each solved lesson, its first cell and its checks.

    python -m benchmarks.lessons [--quick]

Each check is timed with the master's answer and with a wrong one, which has to be diagnosed.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from jupyter_client.manager import run_kernel

from benchmarks.processes import compile_bytecode
from benchmarks.tables import print_table
from mle_course.learner import folder
from tests.conftest import REPO
from tests.lessons.masters import LESSONS, bank, cells, master, released, role


def measure(home, lesson):
    """Seconds for each code cell, and for each check."""
    checks = {cell.id: cell.source for cell in cells(released(lesson), "test")}
    with run_kernel(cwd=home / lesson, env=os.environ | {"PYTHONPATH": str(REPO)}) as kernel:

        def run(code, status="ok"):
            start = time.perf_counter()
            reply = kernel.execute_interactive(code, output_hook=lambda _: None, timeout=120)
            assert reply["content"]["status"] == status, code
            return time.perf_counter() - start

        code = cells(master(lesson), "given", "code", "answer", "test")
        solved = [run(checks.get(cell.id, cell.source)) for cell in code]
        checked = [
            seconds for cell, seconds in zip(code, solved, strict=True) if role(cell) == "test"
        ]
        for name, answers in bank(lesson).items():
            run(answers["wrong"][0]["code"])
            checked.append(run(checks[f"test_{name}"], status="error"))
    return solved, checked


def main(quick):
    compile_bytecode()
    every_check = []

    def rows(home):
        for lesson in LESSONS[:2] if quick else LESSONS:
            solved, checked = measure(home, lesson)
            every_check.extend(checked)
            yield lesson, f"{solved[0]:.2f}", f"{sum(solved):.1f}", f"{max(checked):.2f}"

    with tempfile.TemporaryDirectory() as home:
        folder.lay_out(Path(home))
        header = ["Lesson", "First cell, s", "Whole lesson, s", "Slowest check, s"]
        print_table(header, rows(Path(home)))
    middle, high = 1000 * np.percentile(every_check, [50, 95])
    print(f"{len(every_check)} checks: median {middle:.0f} ms, 95th percentile {high:.0f} ms")


if __name__ == "__main__":
    main("--quick" in sys.argv)
