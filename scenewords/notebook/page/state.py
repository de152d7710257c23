"""What the page's panels share. Each value is computed when it is first read."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from scenewords.course.registry import Course
from scenewords.notebook.lessons.dino import DescribedImages
from scenewords.notebook.lessons.image_set import NO_LABEL, Images
from scenewords.notebook.page.lessons import BuildingLesson, RoadLesson, SceneLesson
from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.images.source import ImageSource
from scenewords.vision.pipeline.dataset_validation import MIN_SIDE
from scenewords.vision.studies.landmarks import FoldAssignments

WORD_COUNT = 200
COMPARED_WORD_COUNT = 50
SVM_C = 100
EXAMPLE_COUNT = 10
ROADS_PER_CLASS = 60
BUILDINGS_PER_CLASS = 10
DESCRIBED_IMAGE_COUNT = 45  # The network is slow.


class PageState:
    """`examples` are the images that can be selected: validation images, then any photograph."""

    def __init__(self, course: Course, data: Dataset | str | None) -> None:
        self.course = course
        self.lesson = SceneLesson(course, data)
        validation = self.lesson.validation
        per_class = max(1, EXAMPLE_COUNT // len(self.lesson.classes))
        images = validation.first(per_class)
        images = images[np.linspace(0, len(images) - 1, min(len(images), EXAMPLE_COUNT), dtype=int)]
        self._pixels = [images.read_colour(index) for index in range(len(images))]
        self._labels = images.labels.tolist()
        self.examples = self._create_examples(self._pixels, self._labels)

    def set_photograph(self, source: ImageSource) -> None:
        """Make `source` the last example. Reduce it to the others' size, which the words suit."""
        max_side = max(max(pixels.shape[:2]) for pixels in self._pixels)
        pixels = source.read(max_side, colour=True)
        height, width = pixels.shape[:2]
        if min(height, width) < MIN_SIDE:
            raise ScenewordsError(
                f"{source.name} is {width} x {height} pixels at the training images' size. "
                f"Each side must be at least {MIN_SIDE}."
            )
        self.examples = self._create_examples([*self._pixels, pixels], [*self._labels, NO_LABEL])

    @cached_property
    def words(self) -> Floats:
        self.lesson.require_exercises("squared_distances", "sample_descriptors", "kmeans")
        return self.lesson.vocabulary(self.lesson.train, words=WORD_COUNT)

    @cached_property
    def patches(self) -> Array:
        """Each word's nearest training patches."""
        return self.lesson.patches(self.words, colour=True)

    @cached_property
    def train_histograms(self) -> Floats:
        return self.lesson.histograms(self.lesson.train, self.words)

    @cached_property
    def svms(self) -> tuple[Floats, Floats]:
        """The weights and the biases."""
        lesson = self.lesson
        histograms = self.train_histograms
        lesson.require_exercises("train_one_vs_all", "predict_classes")
        labels = lesson.train.labels
        return lesson.code.train_one_vs_all(histograms, labels, len(lesson.classes), SVM_C)

    @cached_property
    def vocabularies(self) -> dict[str, Floats]:
        """The words of each descriptor of `described_train`."""
        code = self.lesson.code
        vocabularies = {}
        for name, described in self.described_train.items():
            rng = np.random.default_rng(0)
            points = code.sample_descriptors(described.descriptors, 100, rng)
            vocabularies[name] = code.kmeans(points, COMPARED_WORD_COUNT, rng, 10)
        return vocabularies

    @cached_property
    def roads(self) -> RoadLesson:
        return RoadLesson(self.course, per_class=ROADS_PER_CLASS)

    @cached_property
    def buildings(self) -> BuildingLesson:
        return BuildingLesson(self.course, per_class=BUILDINGS_PER_CLASS)

    @cached_property
    def building_fold(self) -> FoldAssignments:
        return self.buildings.folds()[0]

    @cached_property
    def described_train(self) -> dict[str, DescribedImages]:
        per_class = max(1, DESCRIBED_IMAGE_COUNT // len(self.lesson.classes))
        return self.describe_images(self.lesson.train.first(per_class))

    def predict_labels(self, images: Images) -> Indices:
        weights, biases = self.svms
        histograms = self.lesson.histograms(images, self.words)
        return self.lesson.code.predict_classes(histograms, weights, biases)

    def describe_images(self, images: Images) -> dict[str, DescribedImages]:
        learned = self.lesson.describe_images(images, descriptor="dino")
        return {"SIFT": self.lesson.describe_images(images, descriptor="sift"), "learned": learned}

    def _create_examples(self, pixels: list[Array], labels: list[int]) -> Images:
        """Return decoded images as `Images`, so that no redraw decodes a large file."""
        dataset = replace(
            self.lesson.validation.dataset,
            image_sources=[ImageSource.from_image(image) for image in pixels],
            labels=np.array(labels),
            copy_ids=np.arange(len(labels)),
            listed_groups=None,
            is_test=None,
        )
        return Images.from_dataset(dataset)
