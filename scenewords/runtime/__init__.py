"""Load and call a directory of exercise modules: `solutions`, `starter` or a submission."""

lazy from scenewords.runtime.implementation import Implementation, ImplementationLike

__all__ = ["Implementation", "ImplementationLike"]
