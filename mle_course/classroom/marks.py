"""Where each student stands: the gradebook's marks, if they are of the work handed in."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mle_course.classroom import owners, submissions
from mle_course.grading import grader, results
from mle_course.grading.course import Course
from mle_course.grading.master import Master
from mle_course.grading.results import Result
from mle_course.grading.timestamps import TIMESTAMP

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

CellKey = tuple[str, str]  # a notebook's name and a grade_id


@dataclass
class Standing:
    """One student's submission. It has no `score` exactly when it has a `cause`."""

    student: str
    name: str
    late: bool
    notes: list[str]  # choices that the import made
    result: Result | None  # stock nbgrader leaves none
    score: float | None = None
    cause: str | None = None
    cells: dict[CellKey, float | None] = field(default_factory=dict)  # None awaits a person
    penalty: float = 0.0
    to_confirm: int = 0  # manual marks that were given before the last regrade

    @property
    def waiting(self) -> int:
        """How many answers have no mark yet."""
        return sum(score is None for score in self.cells.values())


@dataclass(frozen=True)
class Marks:
    """A class's marks on one lesson."""

    master: Master
    points: dict[CellKey, float]
    standings: list[Standing]
    missing: dict[str, str]  # the course's other students: their names, by id

    @property
    def lesson(self) -> str:
        return self.master.lesson

    @property
    def maximum(self) -> float:
        return sum(self.points.values())


def read(course: Course, lessons: list[str]) -> list[Marks]:
    """The marks as they stand, once any grader at work has finished."""
    with course.lock(), course.gradebook() as book:
        roster = {
            student.id: " ".join(filter(None, (student.first_name, student.last_name)))
            for student in book.students
        }
        return [_read(course, book, Master.load(course, lesson), roster) for lesson in lessons]


def _read(course: Course, book: "Gradebook", master: Master, roster: dict[str, str]) -> Marks:
    from nbgrader.api import Assignment, Grade, SubmittedAssignment, SubmittedNotebook

    lesson = master.lesson
    assignment = book.db.query(Assignment).filter_by(name=lesson).one_or_none()
    cells = {
        cell.id: ((notebook.name, cell.name), cell.max_score)
        for notebook in (assignment.notebooks if assignment else [])
        for cell in notebook.grade_cells + notebook.task_cells
    }
    # One query: nbgrader's own totals run several for each student.
    query = (
        book.db.query(SubmittedAssignment.student_id, SubmittedNotebook.late_submission_penalty)
        .add_columns(Grade.cell_id, Grade.score, Grade.auto_score, Grade.manual_score)
        .add_columns(Grade.needs_manual_grade)
        .select_from(Grade)
        .join(SubmittedNotebook)
        .join(SubmittedAssignment)
        .filter(Grade.cell_id.in_(cells))
    )
    grades = defaultdict(list)
    for student, *row in query:
        grades[student].append(row)
    stored = results.load_all(course.root, lesson)
    outdated = grader.outdated(course, lesson, stored.values()) if stored else set()
    standings = []
    for student in sorted(course.students(lesson), key=owners.folded):
        origin = submissions.origin(course, lesson, student)
        name, result = roster.get(student) or origin.name, stored.get(student)
        standing = Standing(student, name, origin.late, origin.notes, result)
        standings.append(standing)
        if result is not None and result.cause is not None:
            standing.cause = result.cause
        elif student not in grades:
            standing.cause = f"It has not been graded yet. Run `mle grade {lesson}`."
        elif student in outdated or not _is_autograded(course, lesson, student):
            standing.cause = (
                f"It or the lesson has changed since grading. Run `mle grade {lesson}`."
            )
        else:
            total, penalties = 0.0, {}
            for penalty, cell, score, auto, manual, unconfirmed in grades[student]:
                key = cells[cell][0]
                standing.cells[key] = None if auto is None and manual is None else score
                standing.to_confirm += manual is not None and unconfirmed
                penalties[key[0]] = penalty or 0.0
                total += score
            standing.penalty = sum(penalties.values())
            standing.score = max(0.0, total - standing.penalty)
    present = {standing.student for standing in standings}
    missing = {
        student: name
        for student, name in roster.items()
        # Moodle numbers a student afresh in each assignment.
        if student not in present and (owners.lms_number(student) or ("",))[0] != owners.MOODLE
    }
    return Marks(master, dict(cells.values()), standings, missing)


def _is_autograded(course: Course, lesson: str, student: str) -> bool:
    """Whether autograded/ is of the latest submission, by the timestamp as nbgrader judges it."""
    ours, theirs = (course.folder(step, lesson, student) for step in ("autograded", "submitted"))
    stamps = [folder / TIMESTAMP for folder in (ours, theirs)]
    return ours.is_dir() and len({each.read_bytes() for each in stamps if each.is_file()}) < 2
