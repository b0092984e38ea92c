"""Import, report and export beside `mle grade`, each as a whole process, on a synthetic class."""

import argparse
import csv
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.processes import compile_bytecode, timed
from benchmarks.tables import print_table
from mle_course.classroom.demo import create_demo

MLE = ("-m", "mle_course")
NBGRADER = ("-m", "nbgrader")
MOST_FOR_PEER = 200  # beyond it, the peer alone would outlast the rest of the benchmark


def term(lesson, count):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "course")
        expected = [f"{each.score:g}" for each in create_demo(root, lesson, count).students]
        steps = {
            "import": ("import", lesson, "synthetic-canvas.zip"),
            "grade": ("grade", lesson),
            "report": ("report", lesson),
            "export": ("export", "--to", "plain.csv"),
            "export --template": (
                "export",
                "--template",
                "synthetic-canvas.csv",
                "--to",
                "lms.csv",
            ),
        }
        run = partial(timed, folder=root, every=0.25)
        times = {f"mle {name}": run(*MLE, *words) for name, words in steps.items()}
        if count <= MOST_FOR_PEER:
            times["nbgrader export"] = run(*NBGRADER, "export", "--to=stock.csv")
        with (root / "lms.csv").open(newline="", encoding="utf-8") as file:
            marks = [row[4] for row in csv.reader(file)][2:]
        if marks != expected:
            sys.exit("The exported marks are not the expected ones.")
        for name, (wall, cpu, memory) in times.items():
            share = f"{wall / times['mle grade'].seconds:.0%}"
            yield f"{count:,}", f"`{name}`", f"{wall:.2f}", share, f"{cpu:.2f}", f"{memory:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="20 submissions only")
    parser.add_argument("--lesson", default="03_normal")
    args = parser.parse_args()
    compile_bytecode()

    runs = [timed(*MLE, "--help").seconds for _ in range(9)]
    print_table(
        ["Command", "Median of 9 runs (s)", "Slowest (s)"],
        [["`mle --help`", f"{statistics.median(runs):.3f}", f"{max(runs):.3f}"]],
    )
    print(f"Lesson {args.lesson}, from a Canvas zip. The exported marks are checked.")
    print_table(
        [
            "Submissions",
            "Command",
            "Seconds",
            "Share of `mle grade`",
            "CPU (s)",
            "Memory (MB)",
        ],
        (
            row
            for count in ([20] if args.quick else [200, 2000])
            for row in term(args.lesson, count)
        ),
    )


if __name__ == "__main__":
    main()
