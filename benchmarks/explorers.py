"""Time each explorer's frame beside the same figure redrawn as `ipywidgets.interact` would.

    python -m benchmarks.explorers [--quick]

`interact` calls a function that builds the figure, which the inline backend saves as a PNG. That
repeats any simulation that an explorer does once, so a second peer only saves the figure again.
"""

import io
import random
import sys
import time
from statistics import median

from benchmarks.processes import compile_bytecode
from benchmarks.tables import print_table
from mle_course.explorers.kit.stage import new_figure, styled
from tests.lessons.masters import LESSONS, explorers


def visits(explorer, count):
    """Seeded positions of the controls. None repeats, since a cache would answer for it."""
    rng = random.Random(0)
    controls = explorer.controls.values()
    drawn = (tuple(rng.choice(control.options) for control in controls) for _ in range(20 * count))
    return [dict(zip(explorer.controls, v, strict=True)) for v in dict.fromkeys(drawn)][:count]


def milliseconds(draw, positions):
    times = []
    for values in positions:
        start = time.perf_counter()
        draw(**values)
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def measure(explorer, count):
    def build():
        figure = new_figure(explorer.height)
        return figure, explorer.build(figure)

    def save(figure, move, values):
        move(**values)
        figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")

    positions = visits(explorer, count)
    stage = explorer.stage()
    stage.frame(**explorer.start)
    ours = milliseconds(stage.frame, positions)
    with styled():
        kept = build()
        rebuilt = milliseconds(lambda **values: save(*build(), values), positions[: count // 4])
        saved = milliseconds(lambda **values: save(*kept, values), positions[: count // 4])
    return ours, rebuilt, saved


def main(quick):
    compile_bytecode()
    ratios = []

    def rows():
        for lesson in LESSONS[:2] if quick else LESSONS:
            for name, explorer in explorers(lesson).items():
                ours, rebuilt, saved = measure(explorer, 8 if quick else 24)
                ratios.append((rebuilt / ours, saved / ours))
                shown = [f"{ours:.1f}", f"{rebuilt:.0f}", *(f"{r:.0f}×" for r in ratios[-1])]
                yield f"{lesson[:2]} {name}", *shown

    print_table(["Explorer", "Frame, ms", "`interact`, ms", "Ratio", "Without rebuilding"], rows())
    for peer, found in zip(
        ("interact", "Without rebuilding"), zip(*ratios, strict=True), strict=True
    ):
        print(f"{peer}: median {median(found):.1f}×, least {min(found):.1f}×")


if __name__ == "__main__":
    main("--quick" in sys.argv)
