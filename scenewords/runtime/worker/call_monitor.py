"""Record calls to selected library functions, however they were imported."""

import sys
from collections.abc import Sequence
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

import numpy as np


class CallMonitor:
    """An import hook that wraps each of `targets`, such as ``"sklearn.cluster:KMeans.fit"``."""

    def __init__(self, targets: Sequence[str]) -> None:
        self.calls: dict[str, int] = {}  # By target: the largest class count that `fit` was given.
        self._targets_by_module: dict[str, list[str]] = {}
        for target in targets:
            self._targets_by_module.setdefault(target.partition(":")[0], []).append(target)
        for name in self._targets_by_module.keys() & sys.modules.keys():
            self._wrap_targets(sys.modules[name])
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any, *_: object) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self._targets_by_module else None
        if spec and spec.loader:
            exec_module = spec.loader.exec_module

            def exec_and_wrap(module: ModuleType) -> None:
                exec_module(module)
                self._wrap_targets(module)

            spec.loader.exec_module = exec_and_wrap  # type: ignore[method-assign]
        return spec

    def _wrap_targets(self, module: ModuleType) -> None:
        for target in self._targets_by_module[module.__name__]:
            *parent_names, name = target.partition(":")[2].split(".")
            parent: Any = module
            for parent_name in parent_names:
                parent = getattr(parent, parent_name, None)
            if original := getattr(parent, name, None):
                wrapper = self._create_wrapper(target, original)
                defining_module = sys.modules.get(getattr(original, "__module__", ""))
                if getattr(defining_module, name, None) is original:
                    setattr(defining_module, name, wrapper)
                setattr(parent, name, wrapper)

    def _create_wrapper(self, target: str, original: Any) -> Any:
        @wraps(original)
        def record_call(*args: Any, **kwargs: Any) -> Any:
            y = args[2] if len(args) > 2 else kwargs.get("y")
            n_classes = len(np.unique(y)) if target.endswith(".fit") and y is not None else 0
            self.calls[target] = max(n_classes, self.calls.get(target, 0))
            return original(*args, **kwargs)

        return record_call
