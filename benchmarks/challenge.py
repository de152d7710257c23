"""Calibrate the challenge's tiers on validation images, and measure what a stored table earns.

    python benchmarks/challenge.py [--data sample] [--seeds 3] [ENTRY ...]

No test image is used. The tables memorise the validation images, as a student could the test ones.
"""

import argparse
import zlib
from base64 import b85encode
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import RidgeClassifier

from scenewords import Implementation, dense_sift
from scenewords.course.loading import load_course
from scenewords.grading.challenge.images import alter_image
from scenewords.grading.challenge.runner import run_entry
from scenewords.grading.challenge.settings import DEFAULT_SETTINGS
from scenewords.grading.fallback import add_supplied_modules
from scenewords.notebook.lessons.challenge_data import select_validation_images
from scenewords.notebook.lessons.classic import split_lesson_images
from scenewords.runtime.worker.loader import read_sources
from scenewords.vision.datasets.registry import load_dataset
from scenewords.vision.descriptors.sift_bundle import create_sift_bundle

SOLUTIONS = read_sources(Path(__file__).parents[1] / "solutions")
MODULES = ("vocabulary.py", "histograms.py", "classifiers.py")

BAG_OF_WORDS = """
import numpy as np
from .classifiers import predict_classes, train_one_vs_all
from .histograms import nearest_words, word_histogram
from .toolkit import dense_sift
from .vocabulary import kmeans, sample_descriptors

def encode_image(image, words):
    frames, descriptors = dense_sift(image, size=SIZE, step=STEP)
    indices = nearest_words(descriptors, words)
    bands = frames[:, 0] * BAND_COUNT // len(image)
    parts = [word_histogram(indices[bands == band], len(words)) for band in range(BAND_COUNT)]
    return (np.concatenate(parts) / BAND_COUNT) ** POWER

def train_model(images, labels):
    rng = np.random.default_rng(0)
    described = (dense_sift(image, size=SIZE, step=16)[1] for image in images)
    words = kmeans(sample_descriptors(described, 25, rng), WORD_COUNT, rng)
    features = np.array([encode_image(image, words) for image in images])
    return words, *train_one_vs_all(features, labels, labels.max() + 1, C)

def predict_labels(model, images):
    words, weights, biases = model
    features = np.array([encode_image(image, words) for image in images])
    return predict_classes(features, weights, biases)
"""

# It matches each image to a stored signature, and learns the label permutation in training.
TABLE = """
from base64 import b85decode
import numpy as np

def standardise_rows(rows):
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)

def look_up_classes(images):
    from PIL import Image
    table = np.frombuffer(b85decode(TABLE), np.uint8).reshape(-1, SIDE * SIDE + 1)
    stored = standardise_rows(table[:, 1:])
    queries = np.array([Image.fromarray(image).resize((SIDE, SIDE), 4) for image in images])
    similarities = [
        standardise_rows(view.reshape(len(images), -1)) @ stored.T
        for view in (queries, queries[:, :, ::-1])
    ]
    return table[np.maximum(*similarities).argmax(axis=1), 0]

def train_model(images, labels):
    votes = np.zeros((labels.max() + 1,) * 2)
    np.add.at(votes, (look_up_classes(images), labels), 1)
    return votes.argmax(axis=1)

def predict_labels(model, images):
    return model[look_up_classes(images)]
"""

# The entry "two-ideas", with stored words and weights, and the same recovery of the permutation.
STORED_MODEL = """
from base64 import b85decode

def look_up_classes(images):
    words = np.frombuffer(b85decode(WORDS), np.uint8).reshape(-1, 128).astype(np.float32)
    weights = np.frombuffer(b85decode(WEIGHTS), np.float16).reshape(-1, BAND_COUNT * len(words))
    return (np.array([encode_image(image, words) for image in images]) @ weights.T).argmax(axis=1)
""" + TABLE[TABLE.index("def train_model") :]


def create_source(template, **constants):
    assignments = "".join(f"{name} = {value!r}\n" for name, value in constants.items())
    return (assignments + template).encode()


def create_bag_of_words(**changes):
    defaults = {"WORD_COUNT": 200, "SIZE": 4, "STEP": 8, "BAND_COUNT": 1, "POWER": 1, "C": 100}
    return create_source(BAG_OF_WORDS, **defaults | changes)


def create_table(dataset, side):
    train, validation, _ = split_lesson_images(dataset)
    images = train + validation
    thumbnails = [
        np.ravel(Image.fromarray(image).resize((side, side), Image.Resampling.BOX))
        for image in images
    ]
    table = np.column_stack([images.labels, thumbnails]).astype(np.uint8)
    return create_source(TABLE, SIDE=side, TABLE=b85encode(table.tobytes()))


def create_stored_model(dataset):
    train, validation, _ = split_lesson_images(dataset)
    images = train + validation
    source = create_bag_of_words(STEP=6, BAND_COUNT=3, POWER=0.5)
    sources = add_supplied_modules(SOLUTIONS | {"challenge.py": source})
    entry = Implementation(Path("entry"), sources).import_module("challenge")
    rng = np.random.default_rng(0)
    sample = np.vstack([dense_sift(image, step=32)[1] for image in images.first(20)])
    words = entry.kmeans(sample, 200, rng).round()
    features = [
        entry.encode_image(alter_image(image, rng), words) for image in images for _ in range(2)
    ]
    classifier = RidgeClassifier(0.01, fit_intercept=False).fit(features, images.labels.repeat(2))
    return source + create_source(
        STORED_MODEL,
        WORDS=b85encode(words.astype(np.uint8).tobytes()),
        WEIGHTS=b85encode(classifier.coef_.astype(np.float16).tobytes()),
    )


ENTRIES = {
    "few-words": lambda _: create_bag_of_words(WORD_COUNT=20, C=10),
    "plain": lambda _: create_bag_of_words(),
    "tuned": lambda _: create_bag_of_words(WORD_COUNT=400, SIZE=6, STEP=4, C=200),
    "two-ideas": lambda _: create_bag_of_words(
        WORD_COUNT=400, STEP=6, BAND_COUNT=3, POWER=0.5, C=1
    ),
    "reference": lambda _: SOLUTIONS["challenge.py"],
    "table-4x4": lambda dataset: create_table(dataset, 4),
    "table-16x16": lambda dataset: create_table(dataset, 16),
    "stored-model": create_stored_model,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", nargs="*", choices=ENTRIES)
    parser.add_argument("--data", choices=DEFAULT_SETTINGS, default="scenes15")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    dataset = load_dataset(arguments.data)
    settings = DEFAULT_SETTINGS[arguments.data]._replace(code_kilobytes=2000)  # For the tables.
    course = load_course(None)
    for seed in range(arguments.seeds):
        images = select_validation_images(dataset, settings, np.random.default_rng(seed))
        for name in arguments.entries or ENTRIES:
            sources = {file: SOLUTIONS[file] for file in MODULES}
            sources["challenge.py"] = ENTRIES[name](dataset)
            kilobytes = len(zlib.compress(b"".join(sources.values()), 9)) / 1000
            result = run_entry(sources, images, settings, course, create_sift_bundle())
            print(
                f"seed {seed}  {name:12}{result.accuracy:6.1%}  "
                f"earns {settings.get_fraction(result.accuracy):4.0%}  {result.format_usage()}",
                f" {kilobytes:.0f} kB of code",
                result.error,
                result.error_details,
                flush=True,
            )


if __name__ == "__main__":
    main()
