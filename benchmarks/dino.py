"""Time the DINOv2 forward pass beside that of transformers on PyTorch, and compare their tokens.

Usage: python benchmarks/dino.py [--python PATH] [--write-reference]
Needs scenes15 and dinov2. PATH is an interpreter that has torch, transformers and pillow.
"""

import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import psutil
from PIL import Image

from scenewords import load_dataset
from scenewords.runtime import Implementation
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.datasets.synthetic import render_scene
from scenewords.vision.descriptors.dino.forward import run_network
from scenewords.vision.descriptors.dino.network import load_network, prepare_image
from scenewords.vision.descriptors.dino.weights import REPOSITORY, REVISION

PEER = Path(__file__).parent / "peers" / "transformers_dino.py"
REFERENCE = Path(__file__).parents[1] / "tests/vision/descriptors/stored/dino-transformers.npz"
IMAGE_COUNT = 32
ROUND_COUNT = 3


def run_peer(python, images):
    """Return the peer's tokens, and its seconds per image at batch sizes 1 and 8."""
    with TemporaryDirectory() as directory:
        path = Path(directory, "arrays.npz")
        np.savez(path, images=images)
        subprocess.run([python, PEER, REPOSITORY, REVISION, path], check=True)
        with np.load(path) as arrays:
            return arrays["tokens"], arrays["seconds"]


def run_ours(images):
    """Return our tokens, and the seconds per image one at a time and in the pipeline's threads."""
    impl = Implementation.load("solutions")
    network = load_network()

    def compute_tokens(image):
        return run_network(impl, network, prepare_image(image, len(image)))

    compute_tokens(images[0])
    start_time = perf_counter()
    for image in images:
        compute_tokens(image)
    middle_time = perf_counter()
    tokens = map_in_threads(compute_tokens, images, "tokens")
    seconds = np.diff([start_time, middle_time, perf_counter()]) / len(images)
    return np.array(tokens), seconds


def write_reference(python):
    """Store the peer's tokens for a synthetic colour image that is not square."""
    names = ("street", "forest", "office")
    image = np.dstack([render_scene(name, 0).convert("L").resize((126, 56)) for name in names])
    [tokens], _ = run_peer(python, [image])
    REFERENCE.parent.mkdir(exist_ok=True)
    np.savez_compressed(REFERENCE, image=image, tokens=tokens)


def read_square_image(source, side):
    return np.asarray(Image.fromarray(source.read()).resize((side, side)).convert("RGB"))


def compare_speeds(python):
    sources = load_dataset("scenes15").image_sources[::100][:IMAGE_COUNT]
    print("side   ours ms: single, threads   peer ms: batch 1, batch 8   max difference")
    for side in (140, 224, 448):
        count = IMAGE_COUNT if side < 400 else IMAGE_COUNT // 4
        images = [read_square_image(source, side) for source in sources[:count]]
        durations = []
        for _ in range(ROUND_COUNT):
            expected, peer_seconds = run_peer(python, images)
            actual, our_seconds = run_ours(images)
            durations.append([*our_seconds, *peer_seconds])
        cells = "".join(f"{1000 * seconds:13.1f}" for seconds in np.median(durations, axis=0))
        print(f"{side:4}{cells}{abs(actual - expected).max():20.4f}")
    print(f"Our resident memory: {psutil.Process().memory_info().rss / 10**6:.0f} MB")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--write-reference", action="store_true")
    arguments = parser.parse_args()
    if arguments.write_reference:
        write_reference(arguments.python)
    else:
        compare_speeds(arguments.python)
