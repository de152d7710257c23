"""`predict --video` preserves a clip's appearance and timing, and draws the printed labels."""

import shutil
import tracemalloc
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from scenewords import ScenewordsError, run
from scenewords.vision.images.video import Video
from scenewords.vision.pipeline.prediction import PredictionBatch
from scenewords.vision.report.captions import render_caption
from scenewords.vision.report.labelled_video import LabelledVideo

pytestmark = pytest.mark.slow

QUADRANT_COLOURS = np.array([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [200, 200, 30]]])
QUADRANTS = QUADRANT_COLOURS.repeat(120, axis=0).repeat(160, axis=1).astype(np.uint8)
FRAME_CLASSES = ["coast"] * 5 + ["forest"] + ["coast"] * 3 + ["street"] * 6


def create_video(path, timestamps=(0, 1), codec="libx264", configure=None, matrix="itu601"):
    """Write `QUADRANTS` at `timestamps`, which are in tenths of a second."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=10, width=320, height=240, pix_fmt="yuv420p")
        if configure:
            configure(stream)
        for timestamp in timestamps:
            frame = av.VideoFrame.from_ndarray(QUADRANTS)
            frame = frame.reformat(format="yuv420p", dst_colorspace=matrix)
            frame.pts, frame.time_base = timestamp, Fraction(1, 10)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def decode_video(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))


def decode_arrays(path):
    return [frame.to_ndarray(format="rgb24").astype(int) for frame in decode_video(path)]


def label_video(path):
    video = Video(path)
    labels = [0 for _ in video]
    output_path = path.with_name("out.mp4")
    LabelledVideo(output_path, [path]).write_frames(
        PredictionBatch(labels=labels, video=video), ["a"]
    )
    return output_path


def label_files(paths):
    output_path = paths[0].with_name("out.mp4")
    batch = PredictionBatch(list(map(str, paths)), [0] * len(paths))
    LabelledVideo(output_path, paths).write_frames(batch, ["a"])
    return output_path


def sample_quadrants(pixels):
    height, width, _ = pixels.shape
    return pixels[height // 4 :: height // 2, width // 4 :: width // 2]


def recognise_caption(pixels, title, top):
    """Return the class whose caption matches `pixels` best at the row `top`, and its height."""
    errors = {}
    for label, name in enumerate(sorted(set(FRAME_CLASSES))):
        caption = np.asarray(render_caption(title, name, label, pixels.shape[1::-1]))
        height, width, _ = caption.shape
        errors[name] = abs(pixels[top : top + height, :width] - caption).mean()
    assert min(errors.values()) < 10
    return min(errors, key=errors.get), height


@pytest.fixture
def clip_directory(split_directory, tmp_path):
    run("tiny", split_directory, settings={"k": 1}).model.save(tmp_path / "model.npz")
    (tmp_path / "clip").mkdir()
    for index, name in enumerate(FRAME_CLASSES):
        source = min((split_directory / "train" / name).iterdir())
        shutil.copy(source, tmp_path / "clip" / f"{index}{source.suffix}")
    return tmp_path / "clip"


def test_drawn_labels_equal_printed_labels_despite_an_unreadable_frame(cli, clip_directory):
    (clip_directory / "3b.png").write_text("no image")
    arguments = ["predict", "model.npz", "clip", "--smooth", 2.2]
    output = cli(*arguments, "--video", "new/à %03d.MP4", "--frame-rate", 4)
    assert output.out == cli(*arguments).out
    assert (output.status, "3b.png" in output.err) == (1, True)
    printed = [line.split("\t")[1:] for line in output.out.splitlines()]
    assert any(raw != smoothed for raw, smoothed in printed)

    path = clip_directory.parent / "new/à %03d.MP4"
    drawn = []
    for pixels in decode_arrays(path):
        raw, height = recognise_caption(pixels, "raw", 0)
        drawn.append([raw, recognise_caption(pixels, "smoothed", height)[0]])
    assert drawn == printed
    assert [frame.time for frame in decode_video(path)] == [index / 4 for index in range(15)]


def test_only_an_earlier_output_is_replaced(cli, clip_directory, tmp_path):
    for _ in range(2):
        assert cli("predict", "model.npz", "clip", "--video", "out.mp4").status == 0
    assert cli("predict", "model.npz", "out.mp4", "--video", "again.mp4").status == 0
    create_video(tmp_path / "holiday.mp4")
    (tmp_path / "notes.mp4").write_text("notes")
    (tmp_path / "videos").mkdir()
    shutil.copy(tmp_path / "out.mp4", tmp_path / "videos/only.mp4")
    for clip, name in [
        ("clip", "holiday.mp4"),
        ("clip", "notes.mp4"),
        ("out.mp4", "out.mp4"),
        ("out.mp4", "missing/../out.mp4"),
        ("videos", "videos/only.mp4"),
    ]:
        path = (tmp_path / name).resolve()
        contents = path.read_bytes()
        output = cli("predict", "model.npz", clip, "--video", name)
        assert (output.status, output.out, path.read_bytes()) == (1, "", contents)
        assert "Cannot overwrite" in output.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.avi --video out.gif", "ends in .mp4"),
        ("a.avi b.avi --video out.mp4", "there are 2"),
        ("a.avi 1.png --video out.mp4", "there are 2"),
        ("clips --video out.mp4", "there are 2"),
        ("a.avi --video a.avi/out.mp4", "not a writable directory"),
        ("a.avi --video out.mp4 --frame-rate 5", "is a video"),
        ("clips/a --video out.mp4 --frame-rate nan", "must be from"),
        ("clips/a --frame-rate 5", "needs --video"),
    ],
)
def test_invalid_request_is_rejected_before_the_model_is_read(cli, tmp_path, arguments, cause):
    for name in ("a.avi", "clips/a/1.png", "clips/b/1.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    output = cli("predict", "missing.npz", *arguments.split())
    assert output.status == 1
    assert cause in output.err


def test_failed_write_preserves_the_earlier_video(tmp_path):
    Image.fromarray(QUADRANTS).save(tmp_path / "1.png")
    contents = label_files([tmp_path / "1.png"]).read_bytes()
    with pytest.raises(ScenewordsError, match=r"2\.png"):
        label_files([tmp_path / "1.png", tmp_path / "2.png"])
    assert (tmp_path / "out.mp4").read_bytes() == contents
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1.png", "out.mp4"]


def test_video_that_changes_after_prediction_is_rejected(tmp_path):
    video = Video(create_video(tmp_path / "a.mp4"))
    batch = PredictionBatch(labels=[0 for _ in video], video=video)
    create_video(video.path, range(5))
    with pytest.raises(ScenewordsError, match="has changed"):
        LabelledVideo(tmp_path / "out.mp4", [video.path]).write_frames(batch, ["a"])


@pytest.mark.parametrize(
    ("name", "timestamps"),
    [("a.mp4", [0, 1, 2, 7, 8, 20]), ("a.mkv", [30, 31, 32, 40]), ("a.avi", range(12))],
)
def test_frame_times_are_preserved(tmp_path, name, timestamps):
    path = label_video(create_video(tmp_path / name, timestamps))
    expected = (np.array(timestamps) - timestamps[0]) / 10
    assert [frame.time for frame in decode_video(path)] == pytest.approx(expected)
    with av.open(str(path)) as container:
        assert container.duration / av.time_base == pytest.approx(expected[-1] + 0.1)


def test_restarting_timestamps_play_in_sequence(tmp_path):
    path = create_video(tmp_path / "a.ts", range(6))
    path.write_bytes(2 * path.read_bytes())
    times = [frame.time for frame in decode_video(label_video(path))]
    assert times == pytest.approx(np.arange(12) / 10)


@pytest.mark.parametrize(("matrix", "code"), [("itu601", 6), ("itu709", 1), ("bt2020", 9)])
def test_colours_and_their_tags_are_preserved(tmp_path, matrix, code):
    def set_tags(stream):
        stream.cctx.colorspace = stream.cctx.color_primaries = code

    path = create_video(tmp_path / "a.mp4", configure=set_tags, matrix=matrix)
    expected, actual = decode_video(path)[0], decode_video(label_video(path))[0]
    assert (actual.colorspace, actual.color_primaries) == (code, code)
    assert actual.format.name == "yuv420p"
    planes = [frame.to_ndarray(format="yuv444p", channel_last=True) for frame in (actual, expected)]
    np.testing.assert_allclose(*(sample_quadrants(pixels.astype(int)) for pixels in planes), atol=3)


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_display_orientation_and_pixel_aspect_ratio_are_applied(tmp_path, degrees, is_mirrored):
    def set_geometry(stream):
        stream.cctx.sample_aspect_ratio = Fraction(2)
        stream.set_display_rotation(degrees, hflip=is_mirrored)

    pixels = decode_arrays(label_video(create_video(tmp_path / "a.mp4", configure=set_geometry)))[0]
    expected = np.rot90(QUADRANT_COLOURS, degrees // 90)
    np.testing.assert_allclose(
        sample_quadrants(pixels), expected[:, ::-1] if is_mirrored else expected, atol=6
    )
    assert pixels.shape[:2] == ((640, 240) if degrees % 180 else (240, 640))


def test_image_files_of_any_depth_and_orientation_keep_their_colours(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(QUADRANTS)).save(tmp_path / "rotated.jpg", exif=exif)
    Image.fromarray(QUADRANTS).quantize().save(tmp_path / "palette.gif")
    Image.fromarray(QUADRANTS).convert("CMYK").save(tmp_path / "cmyk.jpg")
    Image.fromarray(QUADRANTS).resize((640, 480)).save(tmp_path / "large.png")
    cv2.imwrite(tmp_path / "deep.png", QUADRANTS[..., ::-1].astype(np.uint16) * 257 + 1)
    frames = decode_arrays(label_files(sorted(tmp_path.iterdir())))
    assert len(frames) == 5
    for pixels in frames:
        np.testing.assert_allclose(sample_quadrants(pixels), QUADRANT_COLOURS, atol=6)


def test_thermal_counts_are_stretched_and_other_shapes_letterboxed(tmp_path):
    counts = np.tile(np.arange(7000, 7321, dtype=np.uint16), (241, 1))
    Image.fromarray(counts).save(tmp_path / "1.png")
    Image.new("RGBA", (100, 400)).save(tmp_path / "2.png")  # Transparent, so white.
    thermal, narrow = decode_arrays(label_files(sorted(tmp_path.iterdir())))
    assert thermal.shape == (242, 322, 3)
    np.testing.assert_allclose(thermal[120, :321, 1], np.linspace(0, 255, 321), atol=6)
    np.testing.assert_allclose(narrow[120, [100, 160, 220], 1], [0, 255, 0], atol=6)


@pytest.mark.parametrize(
    ("size", "expected"),
    [((80, 60), (320, 240)), ((3840, 2160), (3840, 2160)), ((9000, 1), (4096, 200))],
)
def test_frame_size_is_within_limits(tmp_path, size, expected):
    Image.new("L", size).save(tmp_path / "1.png")
    [frame] = decode_video(label_files([tmp_path / "1.png"]))
    assert (frame.width, frame.height) == expected


def test_memory_does_not_grow_with_the_clip(tmp_path):
    Image.fromarray(QUADRANTS).save(tmp_path / "1.png")
    label_files([tmp_path / "1.png"])  # Imports and fonts.
    path = create_video(tmp_path / "a.mp4", range(100))
    tracemalloc.start()
    label_video(path)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 20 * QUADRANTS.nbytes


@pytest.mark.parametrize("frame_size", [(324, 256), (3840, 2160)])
def test_long_names_fit_and_are_not_truncated(frame_size):
    names = ["W" * 100 + suffix for suffix in ("a", "b", r" $\frac$")]
    images = [render_caption("raw", name, 0, frame_size) for name in names]
    for image in images:
        assert image.width <= frame_size[0]
        assert image.height <= frame_size[1] / 2
    assert len({image.tobytes() for image in images}) == len(names)
