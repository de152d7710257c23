"""The course of this repository."""

from scenewords.course.loading import load_course
from tests.support.paths import ROOT

COURSE = load_course(ROOT)
EXERCISES = COURSE.exercises
LESSONS = list(COURSE.lessons)
TOTAL_POINTS = sum(exercise.points for exercise in EXERCISES.values())
