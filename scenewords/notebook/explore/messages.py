"""What a widget says when its callback fails. Jupyter would show the error only in its log."""

from scenewords.utils.errors import ScenewordsError


def describe_error(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Stopped."
    if isinstance(error, ScenewordsError):
        return str(error)
    return f"Unexpected {type(error).__name__}: {error}"
