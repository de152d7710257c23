"""`predict` on videos and on directories of frames."""

import re

import cv2
import numpy as np
import pytest
from PIL import Image

from scenewords import Model, read_image, run

FRAME_CLASSES = ["coast"] * 5 + ["forest"] + ["coast"] * 3 + ["street"] * 6
# Smoothing removes the outlier, and delays the transition.
SMOOTHED_CLASSES = ["coast"] * 10 + ["street"] * 5


@pytest.fixture
def frames(split_directory, tmp_path):
    settings = {"words": 8, "candidates": 20, "search_to": 8}
    run("realtime", split_directory, settings=settings).model.save(tmp_path / "model.npz")
    return [
        read_image(min((split_directory / "train" / name).iterdir())).astype(np.uint8)
        for name in FRAME_CLASSES
    ]


def write_video(path, frames, codec="FFV1", frame_rate=4):
    temporary_path = path.parent / f"temporary{path.suffix.lower()}"
    writer = cv2.VideoWriter(
        str(temporary_path), cv2.VideoWriter.fourcc(*codec), frame_rate, (96, 96)
    )
    for frame in frames:
        writer.write(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
    writer.release()
    return temporary_path.rename(path)


def parse_columns(output):
    rows = [line.split("\t") for line in output.out.splitlines()]
    return [list(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize(("name", "codec"), [("à drive %03d.AVI", "FFV1"), ("phone.MOV", "mp4v")])
def test_video_is_labelled_smoothed_and_timed(cli, frames, tmp_path, name, codec):
    write_video(tmp_path / name, frames, codec)
    output = cli("predict", "model.npz", name, "--smooth", 2.2)
    assert parse_columns(output) == [
        [f"{name}#{index}" for index in range(15)],
        FRAME_CLASSES,
        SMOOTHED_CLASSES,
    ]
    assert re.search(r"15 frames, at [\d,]+ frames a second", output.err)
    assert output.status == 0
    assert "half-life is 2 frames" in cli("predict", "model.npz", name).err  # Half a second.
    assert len(parse_columns(cli("predict", "model.npz", name, "--smooth", 0))) == 2


def test_each_directory_is_a_clip_in_natural_order(cli, frames, tmp_path):
    for clip_name in ("a", "b"):
        (tmp_path / "clips" / clip_name).mkdir(parents=True)
        for index, frame in enumerate(frames):
            Image.fromarray(frame).save(tmp_path / "clips" / clip_name / f"Frame{index}.png")
    output = cli("predict", "model.npz", "clips", "--smooth", 2.2)
    assert parse_columns(output)[1:] == [FRAME_CLASSES * 2, SMOOTHED_CLASSES * 2]
    assert output.err.count("frames a second") == 2
    assert len(parse_columns(cli("predict", "model.npz", "clips"))) == 3
    assert len(parse_columns(cli("predict", "model.npz", *(tmp_path / "clips/a").iterdir()))) == 2


def test_invalid_videos_are_reported_and_others_labelled(cli, frames, tmp_path):
    contents = write_video(tmp_path / "intact.avi", frames).read_bytes()
    (tmp_path / "cut.avi").write_bytes(contents[: len(contents) // 2])
    (tmp_path / "text.mp4").write_text("no video")
    output = cli("predict", "model.npz", "text.mp4", "missing.mp4", "cut.avi", "intact.avi")
    for cause in [
        "text.mp4: it is damaged",
        "missing.mp4: there is no",
        "cut.avi is damaged or cut",
    ]:
        assert cause in output.err
    assert parse_columns(output)[1][-15:] == FRAME_CLASSES
    assert parse_columns(output)[0][0] == "cut.avi#0"
    assert output.status == 1
    assert "--smooth must be" in cli("predict", "model.npz", "intact.avi", "--smooth", -1).err


def test_directory_of_videos_is_labelled(cli, frames, tmp_path):
    (tmp_path / "drives").mkdir()
    for name in ("a.avi", "b.avi"):
        write_video(tmp_path / "drives" / name, frames)
    assert parse_columns(cli("predict", "model.npz", "drives"))[1] == FRAME_CLASSES * 2
    Image.fromarray(frames[0]).save(tmp_path / "drives/a.png")
    assert "To label a video, name it" in cli("predict", "model.npz", "drives").err


def test_predictor_accepts_every_frame_type(frames, tmp_path):
    predictor = Model.load(tmp_path / "model.npz").recogniser()
    for convert in (np.asarray, np.float64, Image.fromarray, lambda grey: np.dstack([grey] * 3)):
        assert [predictor(convert(frame)) for frame in frames] == FRAME_CLASSES
