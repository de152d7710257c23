"""Every setting of the pipeline, with its default and its range."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from scenewords.utils.errors import ScenewordsError, create_unknown_name_error
from scenewords.vision.descriptors.dense_sift import BACK_ENDS
from scenewords.vision.descriptors.dino.weights import IDENTIFIER as DINO_WEIGHTS
from scenewords.vision.descriptors.edges import DETECTORS
from scenewords.vision.images.reading import MAX_SIDE
from scenewords.vision.stages.classifier import CLASSIFIERS
from scenewords.vision.stages.descriptor import DESCRIPTORS
from scenewords.vision.stages.encoding import ENCODINGS
from scenewords.vision.stages.scaling import SCALINGS
from scenewords.vision.stages.vocabulary import VOCABULARIES
from scenewords.vision.stages.vocabulary.floating import MAX_SEARCH_WORDS

BOOLEAN_VALUES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
MAX_PER_IMAGE = 100_000


def _declare_setting(default: object, expected: str, parse: Callable[[str], object]) -> Any:
    """Return a field whose `parse` returns None, or raises ValueError, for an invalid value."""
    return field(default=default, metadata={"expected": expected, "parse": parse})


def _declare_flag(default: bool) -> Any:
    return _declare_setting(default, "true or false", BOOLEAN_VALUES.get)


def _declare_choice(default: str, choices: Collection[str]) -> Any:
    def parse_choice(text: str) -> str | None:
        return text if text in choices else None

    return _declare_setting(default, " or ".join(choices), parse_choice)


def _declare_number(
    default: float | str, number_type: type[int | float], minimum: float, maximum: float
) -> Any:
    """Return a field for a number in a closed range. It accepts "auto" if that is the default."""
    accepts_auto = default == "auto"

    def parse_number(text: str) -> object:
        if accepts_auto and text == "auto":
            return text
        number = float(text)
        is_valid = minimum <= number <= maximum and number_type(number) == number
        return number_type(number) if is_valid else None

    type_name = "an integer" if number_type is int else "a number"
    expected = f"{type_name} from {minimum:,} to {maximum:,}"
    if accepts_auto:
        expected += " or auto"
    return _declare_setting(default, expected, parse_number)


@dataclass(frozen=True)
class Params:
    """All settings. The defaults are the recipe "classic"; see docs/settings.md."""

    seed: int = _declare_number(0, int, 0, 2**32 - 1)

    descriptor: str = _declare_choice("sift", DESCRIPTORS)
    max_side: int = _declare_number(MAX_SIDE, int, 16, 8192)
    image_size: int | Literal["auto"] = _declare_number("auto", int, 0, 8192)
    shrink: int = _declare_number(1, int, 1, 16)
    size: int = _declare_number(4, int, 1, 256)
    scales: int = _declare_number(1, int, 1, 8)
    zooms: int = _declare_number(1, int, 1, 12)
    mirror: bool = _declare_flag(False)
    step: int = _declare_number(8, int, 1, 1024)
    fast: bool = _declare_flag(True)
    sift: str = _declare_choice("numba", BACK_ENDS)
    colour_weight: float | Literal["auto"] = _declare_number("auto", float, 0, 100)
    tiny_size: int = _declare_number(16, int, 2, 128)
    dino_size: int = _declare_number(224, int, 28, 728)
    earlier_block: int = _declare_number(0, int, 0, 11)
    weights: str = _declare_choice(DINO_WEIGHTS, [DINO_WEIGHTS])
    patch: int = _declare_number(7, int, 2, 32)
    appended: float = _declare_number(1.0, float, 0, 1000)
    edges: str = _declare_choice("both", [*DETECTORS, "both"])
    directions: int = _declare_number(16, int, 2, 180)

    vocabulary: str = _declare_choice("kmeans", VOCABULARIES)
    words: int = _declare_number(200, int, 1, 100_000)
    per_image: int = _declare_number(10, int, 1, MAX_PER_IMAGE)
    max_iter: int = _declare_number(10, int, 1, 1000)
    candidates: int = _declare_number(400, int, 2, 1000)
    start: str = _declare_choice("fitness", ["fitness", "pair"])
    search_to: int = _declare_number(33, int, 2, MAX_SEARCH_WORDS)
    search_images: int = _declare_number(1000, int, 8, 10_000)
    shortlist: int = _declare_number(16, int, 1, 100)
    medoids: bool = _declare_flag(True)
    probes: int = _declare_number(0, int, 0, 100)
    dimensions: int = _declare_number(62, int, 1, 1024)
    position: float = _declare_number(0.0, float, 0, 100)

    encoding: str = _declare_choice("histogram", ENCODINGS)
    bands: int = _declare_number(1, int, 1, 16)
    intra: float = _declare_number(0.0, float, 0, 1)
    levels: int = _declare_number(3, int, 1, 5)
    J: int = _declare_number(5, int, 1, 100)
    sigma2: float = _declare_number(5000.0, float, 0.001, 10**9)
    scaling: str = _declare_choice("none", SCALINGS)

    classifier: str = _declare_choice("svm", CLASSIFIERS)
    C: float | Literal["auto"] = _declare_number("auto", float, 1e-6, 10**8)
    k: int | Literal["auto"] = _declare_number("auto", int, 1, 10_000)
    nu: float | Literal["auto"] = _declare_number("auto", float, 0.01, 0.95)
    gamma: float = _declare_number(1.0, float, 0.001, 1000)
    floor: float = _declare_number(10.0, float, 1e-12, 10**6)
    unbiased: bool = _declare_flag(True)
    filter: str = _declare_choice("pooled", ["pooled", "literal"])
    T: int | Literal["auto"] = _declare_number("auto", int, 1, 10**7)

    half_life: float = _declare_number(0.0, float, 0, 100_000)

    def with_changes(self, changes: Mapping[str, object]) -> Params:
        """Return a copy with `changes`, whose values may be typed or text.

        >>> Params().with_changes({"words": "400"}).words
        400
        """
        metadata = {setting.name: setting.metadata for setting in fields(self)}
        parsed_values: dict[str, Any] = {}
        for name, value in changes.items():
            if name not in metadata:
                raise create_unknown_name_error("setting", name, metadata)
            try:
                parsed = metadata[name]["parse"](str(value).strip().lower())
            except ValueError:
                parsed = None
            if parsed is None:
                expected = metadata[name]["expected"]
                raise ScenewordsError(f"{name} must be {expected}, not '{value}'.")
            parsed_values[name] = parsed
        return replace(self, **parsed_values)
