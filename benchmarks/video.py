"""Time `scenewords predict` on synthetic videos of several lengths, with and without --video.

Usage: python benchmarks/video.py. Needs Linux or macOS.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from main_job import measure_process
from PIL import Image

from scenewords import load_dataset
from scenewords.vision.images.video_writing import ColourSpace, write_video

FRAME_COUNTS = (10, 300, 3000)
FRAME_RATE = 30
WIDTH = 640
HEIGHT = 512


def write_pan(path, frame_count):
    """Write a video that pans over one enlarged frame of night-sample."""
    image = Image.open(load_dataset("night-sample").paths[0]).convert("RGB")
    image = image.resize((2 * WIDTH, HEIGHT))
    offsets = (index % WIDTH for index in range(frame_count))
    frames = (image.crop((left, 0, left + WIDTH, HEIGHT)) for left in offsets)
    write_video(path, frames, [1 / FRAME_RATE] * frame_count, (WIDTH, HEIGHT), ColourSpace())


def main(directory):
    model = directory / "model"
    command = ["-m", "scenewords"]
    measure_process([*command, "run", "infrared", "--data", "night-sample", "--out", model])
    for frame_count in FRAME_COUNTS:
        path = directory / f"{frame_count}.mp4"
        write_pan(path, frame_count)
        for options in ([], ["--video", directory / f"labelled-{frame_count}.mp4"]):
            seconds, megabytes, _ = measure_process([*command, "predict", model, path, *options])
            job = "predict --video" if options else "predict"
            print(f"{frame_count:5} frames  {job:16}{seconds:7.1f} s{megabytes:7.0f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary_directory:
        main(Path(temporary_directory))
