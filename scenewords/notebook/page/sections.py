"""The page's text, and the explorers of each section."""

from collections.abc import Callable
from typing import NamedTuple

from scenewords.notebook.explore import Explorer
from scenewords.notebook.page import explorers
from scenewords.notebook.page.state import PageState


class Panel(NamedTuple):
    """One explorer. `select_image`, if given, makes it show the example at an index."""

    title: str
    lesson: str
    create_explorer: Callable[[PageState], Explorer]
    select_image: Callable[[PageState, Explorer, int], None] | None = None


class Section(NamedTuple):
    fragment: str
    label: str
    title: str
    text: str
    panels: list[Panel]


SECTIONS = [
    Section(
        "vocabulary",
        "1 Words",
        "Patches become visual words",
        "The image is cut into small patches, and SIFT describes each by the directions of its "
        "edges. k-means groups the training images' descriptors into 200 clusters. Each cluster "
        "is a visual word: a small pattern that keeps coming up.",
        [
            Panel(
                "A patch, and its SIFT descriptor",
                "01_vocabulary",
                explorers.create_descriptor,
                explorers.select_image,
            ),
            Panel("The vocabulary", "01_vocabulary", explorers.create_vocabulary),
            Panel(
                "Step through k-means, in two dimensions", "01_vocabulary", explorers.create_kmeans
            ),
        ],
    ),
    Section(
        "histogram",
        "2 Histogram",
        "An image becomes a bag of words",
        "Every patch is replaced by its nearest word, and the words are counted. The histogram "
        "keeps what the image contains, and forgets where. Images of one class tend to use the "
        "same words.",
        [
            Panel(
                "The words of your image",
                "02_histograms",
                explorers.create_histogram,
                explorers.select_image,
            ),
            Panel("See which classes use a word", "02_histograms", explorers.create_word),
        ],
    ),
    Section(
        "classifiers",
        "3 Classifiers",
        "One classifier for each class",
        "Each class has a linear support vector machine (SVM), trained to tell its histograms "
        "from all the others. Each gives the image a score, and the highest score is the "
        "prediction. No image that you can choose here was used in training.",
        [
            Panel(
                "The scores of your image",
                "03_one_vs_all",
                explorers.create_scores,
                explorers.select_image,
            ),
            Panel("Change C, and watch the margin", "03_one_vs_all", explorers.create_margin),
        ],
    ),
    Section(
        "confusion",
        "4 Confusion",
        "Count the mistakes",
        "The confusion matrix counts the validation images by true class and predicted class, so "
        "mistakes lie off its diagonal. It opens at the cell of your image. A photograph of your "
        "own has no true class, and opens at the diagonal cell of its prediction.",
        [
            Panel(
                "The images of each cell",
                "04_confusion",
                explorers.create_confusion,
                explorers.select_cell,
            )
        ],
    ),
    Section(
        "tune",
        "5 Look and tune",
        "Why this prediction, and can it be better?",
        "A linear score is a sum over patches, so each patch's part in the prediction can be "
        "shown. Below that, change the hyperparameters and train the whole pipeline again. Every "
        "attempt is measured on the validation images.",
        [
            Panel(
                "What each patch of your image votes for",
                "04_confusion",
                explorers.create_decision,
                explorers.select_image,
            ),
            Panel("Train it yourself", "05_visualise_and_tune", explorers.create_playground),
        ],
    ),
    Section(
        "infrared",
        "Infrared",
        "A paper: city or countryside, in real time",
        "Infrared frames have little texture, so this paper describes patches by their grey "
        "levels, not by SIFT. It then searches for the few words that best separate the classes, "
        "adding one at a time and sometimes removing one.",
        [
            Panel("A patch, under five descriptors", "06_grey_patches", explorers.create_patch),
            Panel("Step through the search", "07_floating_search", explorers.create_search),
        ],
    ),
    Section(
        "landmarks",
        "Landmarks",
        "A paper: which building is this?",
        "With a large vocabulary, a little noise can change a keypoint's nearest word, so this "
        "paper shares each vote among several words. It then models each building by the mean and "
        "variance of each word's frequency, and keeps the words that vary least.",
        [
            Panel("Share a keypoint's vote", "08_soft_assignment", explorers.create_weights),
            Panel("See the words that are kept", "09_gaussian_scenes", explorers.create_kept),
        ],
    ),
    Section(
        "learned",
        "Neural network",
        "Replace SIFT with a neural network",
        "DINOv2 is a vision transformer that learned to describe patches without any labels. SIFT "
        "matches patches that have similar edges, whereas DINOv2 tends to match those that show "
        "the same kind of thing. The other steps stay as they are.",
        [
            Panel(
                "Where a word recurs",
                "12_learned_descriptors",
                explorers.create_word_maps,
                explorers.select_image,
            ),
            Panel(
                "The most similar patches",
                "12_learned_descriptors",
                explorers.create_similar_patches,
                explorers.select_image,
            ),
        ],
    ),
]
