"""`scenewords data check`, and the usable subset of a data set."""

from PIL import Image

from scenewords import load_dataset, run
from scenewords.vision.pipeline.dataset_validation import DatasetValidation


def test_data_check_reports_each_problem_of_the_album(cli):
    lines = cli("data", "check", "album").out.lower().splitlines()

    def count_lines(*fragments):
        return sum(all(fragment in line for fragment in fragments) for line in lines)

    assert count_lines("cannot read", "office/img_0099.jpg") == 1
    assert count_lines("classes", "forest/img_0107.jpg, office/img_0007.jpg") == 1
    assert count_lines("near", "street/img_0005.jpg, street/sent by chat.jpg") == 1
    assert count_lines("near") == 2
    assert count_lines("mountain", " 2 ") == 1


def test_usable_subset_of_the_album_trains():
    usable = DatasetValidation.from_dataset(load_dataset("album")).select_usable()
    assert usable.classes == ("coast", "forest", "office", "street")
    assert len(usable.image_sources) == 89
    assert len(set(usable.groups)) == 87
    assert run("tiny", usable, folds=2).accuracy > 0.5


def test_validation_accepts_constant_images_and_reports_a_very_small_one(dataset_directory):
    for name, side, grey_level in [("a", 64, 0), ("b", 64, 255), ("c", 4, 9)]:
        Image.new("L", (side, side), grey_level).save(dataset_directory / "coast" / f"{name}.png")
    validation = DatasetValidation.from_dataset(load_dataset(dataset_directory))
    assert validation.copies == []
    assert validation.conflicts == []
    first_line = next(validation.format_lines())
    assert first_line.startswith("coast/c.png")
    assert "4 x 4" in first_line
