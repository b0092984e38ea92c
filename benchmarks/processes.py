"""Timing a whole process, from its start to its end."""

import compileall
import os
import site
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from mle_course.grading.sandbox.paths import PACKAGES


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # 0 unless it was watched


def compile_bytecode():
    """Without it, a process spends part of its time compiling, and nbgrader most of all."""
    for folder in (*site.getsitepackages(), *PACKAGES):
        compileall.compile_dir(folder, quiet=2, workers=0)


def timed(*arguments, folder=None, every=None):
    """Run Python with these arguments. With `every`, sample its memory at that many seconds."""
    scripts = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": scripts, "PYTHONPATH": str(PACKAGES[0].parent)}
    peak, cpu, began = 0, _cpu_of_children(), time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=env, stdout=log, stderr=log
        )
        while every and process.poll() is None:
            peak = max(peak, _memory(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(every)
        if process.wait():
            log.seek(0)
            sys.exit(log.read().decode(errors="replace")[-3000:])
    return Usage(time.perf_counter() - began, _cpu_of_children() - cpu, peak / 1e6)


def _cpu_of_children():
    times = os.times()
    return times.children_user + times.children_system


def _memory(pid):
    """The proportional set size of a process and all it started: a shared page counts once."""
    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                info = each.memory_full_info()
                total += getattr(info, "pss", info.rss)
    return total
