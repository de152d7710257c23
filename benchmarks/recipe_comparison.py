"""Rebuild the docs' table and figure of recipes, and time recipes and encoders against peers.

Usage: python benchmarks/recipe_comparison.py table|recipes|encoders. Needs scenes15; `recipes`
needs poznan and cyvlfeat too, and `encoders` cyvlfeat and scikit-image.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
from main_job import PEERS_DIRECTORY, measure_process
from threadpoolctl import threadpool_limits

from scenewords import load_dataset
from scenewords.notebook import draw
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.descriptor import ImageDescriptors
from scenewords.vision.stages.projection import project_to_word_space
from scenewords.vision.studies.recipe_comparison import RecipeComparison

FIGURE_PATH = Path(__file__).parents[1] / "docs/images/ladder.png"


def rebuild_table(dataset):
    comparison = RecipeComparison.from_dataset(dataset, None)
    print(*comparison.format_lines(), sep="\n")
    comparison = replace(comparison, dino_note="")  # It may name a local path.
    FIGURE_PATH.write_bytes(draw.ladder("Data: scenes15.", comparison).to_png())


def time_recipes(dataset):
    """Run each recipe between two runs of the course-style script."""
    peer_command = [PEERS_DIRECTORY / "course_style.py", dataset.directory]
    peer_times = [measure_process(peer_command).seconds]
    for recipe in (["fisher"], ["landmarks", "--data", "poznan", "--folds", "4"], ["pyramid"]):
        with TemporaryDirectory() as output_directory:
            command = ["-m", "scenewords", "run", *recipe, "--no-cache", "--out", output_directory]
            seconds, megabytes, accuracy = measure_process(command)
        peer_times.append(measure_process(peer_command).seconds)
        peer_seconds = np.mean(peer_times[-2:])
        print(
            f"{recipe[0]}: {accuracy}, {megabytes:,.0f} MB, {seconds:.0f} s, or "
            f"{seconds / peer_seconds:.2f} runs of {peer_seconds:.0f} s"
        )


def time_encoders(dataset):
    for word_count, step in [(16, 16), (128, 5), (256, 3)]:
        time_encoders_at_size(dataset, word_count, step)


def time_encoders_at_size(dataset, word_count, step):
    from cyvlfeat.fisher import fisher
    from cyvlfeat.kmeans import kmeans_quantize
    from cyvlfeat.vlad import vlad
    from skimage.feature import fisher_vector
    from sklearn.mixture import GaussianMixture

    settings = {"words": word_count, "step": step}
    pipeline = Pipeline.from_recipe("fisher", settings, None, cache=False)
    vocabulary = pipeline.fit_vocabulary(dataset.image_sources[:1500:20])
    image = pipeline.descriptor.read_image(dataset.image_sources[-1])
    descriptors = ImageDescriptors(pipeline.descriptor, image)
    points, means, _ = project_to_word_space(vocabulary, descriptors)
    priors = vocabulary["priors"]
    variances = vocabulary["variances"]
    one_hot = np.eye(word_count, dtype=np.float32)
    mixture = GaussianMixture(word_count, covariance_type="diag")
    mixture.weights_ = priors
    mixture.means_ = means
    mixture.covariances_ = variances
    mixture.precisions_cholesky_ = variances**-0.5

    impl = pipeline.impl
    encoders = {
        "Fisher": lambda: impl.call("residuals.fisher_vector", points, priors, means, variances),
        "cyvlfeat": lambda: fisher(points, means, variances, priors),
        "scikit-image": lambda: fisher_vector(points, mixture),
        "VLAD": lambda: impl.call("residuals.vlad", points, means),
        "cyvlfeat's": lambda: vlad(points, means, one_hot[kmeans_quantize(points, means)]),
    }
    cells = []
    with threadpool_limits(1):
        for name, encode in encoders.items():
            seconds = min(repeat(encode, number=1, repeat=9))
            cells.append(f"{name} {1000 * seconds:.2f} ms;")
    print(f"{len(points):,} x {word_count}:", *cells)


BENCHMARKS = {"table": rebuild_table, "recipes": time_recipes, "encoders": time_encoders}

if __name__ == "__main__":
    BENCHMARKS[sys.argv[1]](load_dataset("scenes15"))
