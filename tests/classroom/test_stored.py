"""A course as release 0.1.0 left it opens whole.

The zip was made by that release, and is never made again. It holds an instructor's own assignment
and one synthetic student: imported late, graded 5 of 6, and given 1.5 and a comment by hand.
"""

import shutil
from pathlib import Path

from mle_course.grading import results
from mle_course.grading.course import Course
from tests.classroom.helpers import rows
from tests.grading import courses

STUDENT = "synthetic-canvas-1"
EXPORTED = [STUDENT, "synthetic", "6.5", "ps1: 1 to mark, ps1: late"]


def test_its_marks_export_and_survive_a_regrade(tmp_path, monkeypatch, mle):
    shutil.unpack_archive(Path(__file__).with_name("course-0.1.0.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)
    mle("export", "--to", "grades.csv")
    assert rows("grades.csv")[1:] == [EXPORTED]
    assert results.load_all(tmp_path, "ps1")[STUDENT].cells[1].answer == "double = abs"

    assert "1 already graded" in mle("grade", "ps1")
    mle("grade", "ps1", "--force")
    mle("export", "--to", "again.csv")
    assert rows("again.csv")[1:] == [EXPORTED]
    assert "Say why." in courses.page(Course.open(), "ps1", STUDENT)
