"""Measure the time and peak memory of complete processes on small and large inputs.

Usage: python benchmarks/scaling.py DIRECTORY [INPUT,... [JOB,...]]. The inputs are generated in
DIRECTORY once, and take 1.5 GB. Needs scenes15, and Linux or macOS. All jobs on all inputs take
hours.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from inputs import INPUTS, write_input_directory
from main_job import measure_process

from scenewords.vision.pipeline.recipes import RECIPES

TRANSFORM_CODE = """
import sys, scenewords
scenewords.BagOfWords().fit_transform(scenewords.load_dataset(sys.argv[1]).paths)
"""


def define_jobs(data_directory, output_directory):
    """Return each job's arguments for Python. "predict" needs the output of "classic"."""
    command = ["-m", "scenewords"]
    run_command = [*command, "run", "--data", data_directory, "--no-cache", "--out"]
    recipe_jobs = {
        name: [*run_command, output_directory / name, name, "--no-report"] for name in RECIPES
    }
    return recipe_jobs | {
        "report": [*run_command, output_directory / "report"],
        "colour": [*run_command, output_directory / "colour", "--set", "descriptor=colour-sift"],
        "predict": [*command, "predict", output_directory / "classic", data_directory],
        "data-check": [*command, "data", "check", data_directory],
        "BagOfWords": ["-c", TRANSFORM_CODE, data_directory],
    }


def main(directory, input_names="", job_names=""):
    for input_name in input_names.split(",") if input_names else INPUTS:
        data_directory = Path(directory, input_name)
        if not data_directory.exists():
            write_input_directory(input_name, data_directory)
        with TemporaryDirectory() as temporary_directory:
            environment = os.environ | {"SCENEWORDS_CACHE": temporary_directory}
            jobs = define_jobs(data_directory, Path(temporary_directory))
            for job_name in job_names.split(",") if job_names else jobs:
                seconds, megabytes, _ = measure_process(jobs[job_name], environment)
                line = f"{input_name:16}{job_name:12}{seconds:7.1f} s{megabytes:7.0f} MB"
                print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
