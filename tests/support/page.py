"""Run `scenewords explore`, and create images for it."""

import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

from scenewords.vision.datasets.synthetic import render_scene


@contextmanager
def serve_explorers(*options, **process_options):
    """Run the command, and yield its `process` and `url`."""
    command = [sys.executable, "-m", "scenewords", "explore", "--no-browser", *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes, **process_options) as process:
        try:
            line = next((line for line in process.stdout if "http://" in line), None)
            assert line, process.stderr.read()
            yield SimpleNamespace(process=process, url=line.split()[-1])
        finally:
            process.terminate()


def write_scenes(directory, scenes_by_class, count):
    """Save `count` synthetic images in a subdirectory for each class."""
    for name, scene in scenes_by_class.items():
        (directory / name).mkdir(parents=True)
        for seed in range(count):
            render_scene(scene, seed).save(directory / name / f"{seed}.png")
    return directory
