"""Running `mle` and `nbgrader` in a course, each as a process of its own."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.conftest import REPO
from tests.grading.courses import CONFINED


def start(course, module, *arguments, **environment):
    """Start `python -m module` in the course, with this environment's commands on PATH."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = {"PYTHONPATH": str(REPO), "PATH": path, "PYTHONUTF8": "1", "OMP_NUM_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, "-m", module, *arguments],
        cwd=course.root,
        env=os.environ | settings | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def start_grading(course, *arguments, **environment):
    flags = [] if CONFINED else ["--unconfined"]
    return start(course, "mle_course", "grade", *arguments, *flags, **environment)


def finish(process, status=0):
    """What the command printed, once it has ended with this status."""
    try:
        said = process.communicate(timeout=1500)[0]
    finally:
        process.kill()
    assert process.returncode == status, said
    return said


def _alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until_ended(processes):
    deadline = time.monotonic() + 120
    while any(map(_alive, processes)):
        assert time.monotonic() < deadline, "a process has outlived its turn"
        time.sleep(0.05)
