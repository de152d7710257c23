"""The base class of all stages."""

from dataclasses import dataclass, fields
from typing import ClassVar

from scenewords.runtime import Implementation
from scenewords.utils.arrays import Array
from scenewords.utils.hashing import hash_code

# Array shapes by name. A string names a dimension that may have any length.
Shapes = dict[str, tuple[int | str, ...]]

# What a descriptor outputs and an encoding accepts. Error messages quote these.
LOCAL_DESCRIPTORS = "a descriptor for each patch"
GLOBAL_DESCRIPTOR = "one descriptor for the whole image"


@dataclass(frozen=True)
class Stage:
    """One step of the pipeline. It is immutable: `fit` returns arrays, and `apply` takes them.

    To add a stage, subclass `Descriptor`, `Vocabulary`, `Encoding`, `Scaling` or `Classifier`.
    Their docstrings say what to implement and where to register it. For all of them:

    - Declare each setting that the stage reads as a field, and decorate the class with
      ``@dataclass(frozen=True)``. The pipeline fills the field from the `Params` field of the
      same name, and the cache key includes it. A new setting needs a line in
      `vision/pipeline/params.py` and a row in `docs/settings.md`.
    - List in `calls` each exercise function that it calls through `impl`.
    - Import other stages' helpers from the module that defines them. A package's `__init__.py`
      imports all of its stages, so an edit to any of them would invalidate this one's cache.
    """

    impl: Implementation
    calls: ClassVar[tuple[str, ...]] = ()  # Each as "module.function".
    probe_tolerance: ClassVar[float] = 0.05  # Relative difference between equivalent outputs.

    @classmethod
    def get_setting_names(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.name != "impl"]

    def get_cache_key(self) -> object:
        """Return everything, other than the input, on which this stage's output depends.

        That is its class, its settings, the source of its module with all that it imports, and
        the source of the implementation's modules that it calls.
        """
        stage_class = type(self)
        settings = [getattr(self, name) for name in self.get_setting_names()]
        stage_hash = hash_code(stage_class.__module__)
        called_modules = [function.partition(".")[0] for function in self.calls]
        return stage_class.__name__, settings, stage_hash, self.impl.hash_modules(called_modules)


def split_into_blocks(rows: Array, column_count: int) -> list[Array]:
    """Split `rows` so that a (len(block), column_count) matrix takes a few megabytes.

    An empty array gives one empty block, since sparse SIFT may find no keypoint in an image.
    """
    # With fewer than 256 rows, a matrix product is dominated by reading the other operand.
    block_size = max(256, 2**20 // column_count)
    return [rows[start : start + block_size] for start in range(0, max(len(rows), 1), block_size)]
