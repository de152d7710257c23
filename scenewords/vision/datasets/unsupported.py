"""Name the data set formats whose labels are not directories, for an error message."""

import re

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import casefold_name, normalize_name
from scenewords.vision.images.listing import DirectoryTree

ANNOTATION_DIRECTORIES = {"labels", "labeltxt", "annotations", "annotation", "masks"}
TABLE_REMEDY = "Move each image into a subdirectory named after its label in that file"
DETECTION_REMEDY = "Export it for classification, or crop the objects into class directories"
FORMATS = [  # A pattern for a file's path, what such a file is, and the remedy.
    (
        r"\.(parquet|arrow|tfrecord)$",
        "a Parquet, Arrow or TFRecord file, which cannot be read",
        "Save its images as files, in a subdirectory for each class",
    ),
    (
        r"_classes\.csv$",
        "Roboflow's multi-label table",
        "Export a single-label version in the format 'Folder Structure'",
    ),
    (r"(coco|instances_\w+)\.json$", "COCO annotations for object detection", DETECTION_REMEDY),
    (r"data\.yaml$|/labels/.*\.txt$", "YOLO annotations for object detection", DETECTION_REMEDY),
    (r"\.xml$", "Pascal VOC annotations for object detection", DETECTION_REMEDY),
    (r"metadata\.(csv|jsonl)$", "Hugging Face's table of labels", TABLE_REMEDY),
    (r"(?<!groups)\.(csv|tsv|jsonl)$", "a table, which is not read for labels", TABLE_REMEDY),
    (r"\.(zip|tar|tgz|gz|7z|rar)$", "an archive", "Extract it first"),
]


class LayoutError(ScenewordsError):
    """The directories do not give the images' classes. The message lacks its remedy."""


def get_remedy(root: DirectoryTree) -> str:
    """Return how to convert the data in `root`, by the format that its files suggest."""
    names = [
        normalize_name(path.relative_to(root.path).as_posix()) for path in root.list_other_files()
    ]
    for pattern, description, remedy in FORMATS:
        for name in names:
            if re.search(pattern, f"/{casefold_name(name)}"):
                return f"{name} is {description}. {remedy}."
    return "It needs a subdirectory of images for each of two or more classes."
