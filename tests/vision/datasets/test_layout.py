"""The directory layouts that Kaggle, Roboflow and Hugging Face export."""

import re
from itertools import product

import pytest

from scenewords import ScenewordsError, load_dataset
from scenewords.vision.datasets.directory import read_directory


def write_files(root, patterns):
    """Expand a{b,c} in patterns separated by ';'. A path without a suffix gets 2 images."""
    for pattern in patterns.split(";"):
        parts = [part.split(",") for part in re.split("[{}]", pattern.strip())]
        for name in map("".join, product(*parts)):
            if name.endswith("/"):
                (root / name).mkdir(parents=True)
                continue
            files = [name] if "." in name else [f"{name}/1.jpg", f"{name}/2.jpg"]
            for file in files:
                path = root / file
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(str(path))  # Reading a layout decodes no image.
    return root


@pytest.mark.parametrize(
    ("patterns", "train_count", "test_count", "unused"),
    [
        ("{training_set,test_set}/{a,b}", 4, 4, None),
        ("{Train Data,TestData}/{a,b}", 4, 4, None),
        ("{trainset,testset}/{a,b}", 4, 4, None),
        ("{asl_train,asl_test}/{a,b}", 4, 4, None),
        ("{My training,Exam test}/{a,b}", 4, 4, None),
        ("{train2017,val2017}/{a,b}", 4, 4, None),
        ("{train,dev}/{a,b}", 4, 4, None),
        ("{train,eval}/{a,b}", 4, 4, None),
        ("{train,valid,test}/{a,b}", 8, 4, None),
        ("seg_train/seg_train/{a,b}; seg_test/seg_test/{a,b}; seg_pred/seg_pred", 4, 4, "seg_pred"),
        ("{train,test}/scenes/{a,b}", 4, 4, None),
        ("data/{train,validation}/{a,b}", 4, 4, None),
        ("pets/pets/{a,b}", 4, 0, None),
        ("images/{a,b}; meta/classes.txt", 4, 0, "meta"),
        ("images/{train,test}/{a,b}; preview.png", 4, 4, "preview.png"),
        ("{train,test}/{a,b}; xray/{train,test}/{a,b}", 4, 4, "xray"),
        ("{train,val}/{a,b}; test", 4, 4, "test"),
        ("train/{a,b}; test/unknown", 4, 0, "test/unknown"),
        ("train/{a,b}; test/test", 4, 0, "test/test"),
        ("train/{a,b}; test/a/{day,night}", 4, 4, None),
        ("train/{a,b}/images; val/images; val/val_annotations.txt", 4, 0, "val/images"),
        ("{a,b}/{train,test}", 4, 4, None),
        ("{a,b}/{train,val,test}", 8, 4, None),
        ("a/{train,test}; b/test", 2, 4, None),
        ("a/{train,test}; b/{train,pred}", 4, 2, "b/pred"),
        ("a/{train,test}; b/{day,night}", 6, 2, None),
        ("a/{train,test}; b/{train,bus}", 6, 2, None),
        ("{a,b}/{day,night}", 8, 0, None),
        ("{a,b}/{original,augmented}", 8, 0, None),
        ("{a,b}; runs/tiny-a/{model.npz,result.json,screenshot.png}", 4, 0, None),
        ("{a,b}; out/first/{model.npz,result.json}; runs/; result.json", 4, 0, None),
        ("{train,test}/{a,b}; train/out/{model.npz,result.json}", 4, 4, None),
        ("data/{a,b}; runs/tiny-a/result.json", 4, 0, None),
        ("{a,b}; a/{model.npz,result.json}", 4, 0, None),
        ("{a,b}; out/", 4, 0, "out"),
    ],
)
def test_layout_is_read(tmp_path, patterns, train_count, test_count, unused):
    dataset = read_directory(write_files(tmp_path, patterns))
    assert dataset.classes == ("a", "b")
    assert len(dataset.image_sources) == train_count + test_count
    assert test_count == (0 if dataset.is_test is None else dataset.is_test.sum())
    for path, label in zip(dataset.paths, dataset.labels, strict=True):
        assert dataset.classes[label] in path.relative_to(tmp_path).parts
    notes = " ".join(note for note in dataset.notes if note.startswith(("Not used", "Empty")))
    assert unused in notes if unused else not notes


def test_validation_images_train_if_there_are_test_images(tmp_path):
    dataset = read_directory(write_files(tmp_path, "{train,valid,test}/{a,b}"))
    assert dataset.is_test.tolist() == [path.parts[-3] == "test" for path in dataset.paths]
    assert "Validation images join the training images" in dataset.notes[0]


@pytest.mark.parametrize(
    ("patterns", "classes"),
    [
        ("{car,train}", ("car", "train")),
        ("{train,test tube}", ("test tube", "train")),
        ("{train station,test tube}/{day,night}; lab", ("lab", "test tube", "train station")),
        ("{bus,car,van}; train/{steam,diesel}", ("bus", "car", "train", "van")),
        ("{train,test}/{car,train}", ("car", "train")),
        ("{car,train}/{train,test}", ("car", "train")),
        ("{valid,invalid}/{day,night}", ("invalid", "valid")),
        ("{runs,walks}", ("runs", "walks")),
        ("{raw,processed}", ("processed", "raw")),
        ("{raw,cooked}/{beef,fish}", ("cooked", "raw")),
        ("{original,forged}/{day,night}", ("forged", "original")),
        ("{augmented reality,cinema}/{day,night}", ("augmented reality", "cinema")),
        ("{photos,drawings}/{day,night}", ("drawings", "photos")),
    ],
)
def test_class_may_have_a_reserved_name(tmp_path, patterns, classes):
    assert read_directory(write_files(tmp_path, patterns)).classes == classes


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ("{train,valid,test}/{1.jpg,_classes.csv}", "Roboflow's multi-label.*Folder Structure"),
        ("{train,test}/{1.jpg,metadata.csv}", "Hugging Face.*subdirectory named after its label"),
        ("images; metadata.jsonl", "Hugging Face"),
        ("{train,test}; train.csv", "train.csv is a table"),
        ("{train,valid}/{1.jpg,_annotations.coco.json}", "COCO"),
        ("{train2017,val2017}; annotations/instances_val2017.json", "COCO"),
        ("{train,valid}/{images,labels/1.txt}; data.yaml", "YOLO"),
        ("images/{train,val}; labels/{train,val}/1.txt", "YOLO"),
        ("data/{train,test}-00000-of-00001.parquet", "Parquet"),
        ("{train,test}/{images,masks}", "images and annotations, not classes"),
        ("{train,test}", "train needs a subdirectory for each class"),
        ("{val,test}/{a,b}", "no train directory"),
        ("{train,other}/{a,b}", "named as a split"),
        ("{train,first,second}/{a,b}", "named as a split"),
        ("{a,b}; test/{a,b}", "named as a split"),
        ("{v1,v2}/{train,test}/{a,b}", "v1 has its own splits and classes"),
        ("train/{train,val}/{a,b}; test/{a,b}", "a split that has splits"),
        ("{a,b}; flowers/{a,b}", "flowers repeats the classes"),
        ("{original,augmented}/{a,b}", "augmented and original are named as versions"),
        ("{Original Dataset,Augmented Dataset}/{a,b}", "Give .*Original Dataset as the data"),
        ("{OriginalDataset,AugmentedMriDataset}/{a,b}", "Give .*OriginalDataset as the data"),
        ("Original/{a,b}; Augmented/{a_aug,b_aug}", "Give .*Original as the data"),
        ("{raw,processed}/{a,b}", "Give .*raw as the data"),
        ("{leaves,leaves_resized_224}/{a,b}", "Give .*leaves as the data"),
        ("{color,grayscale,segmented}/{a,b}", "Give .*color as the data"),
        ("{cropped,resized}/{a,b}", "named as versions"),
        ("train/{original,augmented}/{a,b}; test/{a,b}", "named as versions"),
        ("data/{a,b}; samples", "data is named as a data set"),
        ("{a,b}; c/raw.cr2", "c holds no images"),
        ("{train,test}/{a,b}; train/groups.csv", "beside only some of the images"),
    ],
)
def test_unsupported_layout_is_rejected(tmp_path, patterns, message):
    with pytest.raises(ScenewordsError, match=message):
        load_dataset(write_files(tmp_path, patterns))


def test_summary_lists_a_bounded_number_of_classes(tmp_path):
    summary = read_directory(write_files(tmp_path, "{a,b}")).format_summary()
    assert summary.endswith("Classes: a, b.")
    summary = read_directory(write_files(tmp_path, "{c,d,e,f,g}{1,2,3,4,5}")).format_summary()
    assert summary.endswith("f2, f3 and 7 more.")


def test_run_is_repeatable_inside_its_data_directory(cli, dataset_directory, monkeypatch):
    monkeypatch.chdir(dataset_directory)
    monkeypatch.setenv("SCENEWORDS_CACHE", "cache")
    for options in ([], ["--out", "results/first"], []):
        output = cli("run", "tiny", "--data", ".", "--no-report", *options).out
        assert "Classes: coast, forest, street." in output
        assert "Not used" not in output
