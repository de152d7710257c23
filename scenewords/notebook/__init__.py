"""What the lessons are built from: a `Lesson`, figures (`draw`) and explorers (`explore`)."""

from scenewords.notebook import draw, explore
from scenewords.notebook.lessons.challenge import ChallengeLesson
from scenewords.notebook.lessons.classic import Lesson
from scenewords.notebook.lessons.diagnosis import DiagnosisLesson
from scenewords.notebook.lessons.dino import DinoLesson
from scenewords.notebook.lessons.infrared import InfraredLesson
from scenewords.notebook.lessons.landmarks import LandmarkLesson
from scenewords.notebook.lessons.project import ProjectLesson
from scenewords.notebook.lessons.recipe_comparison import LadderLesson

__all__ = [
    "ChallengeLesson",
    "DiagnosisLesson",
    "DinoLesson",
    "InfraredLesson",
    "LadderLesson",
    "LandmarkLesson",
    "Lesson",
    "ProjectLesson",
    "draw",
    "explore",
]
