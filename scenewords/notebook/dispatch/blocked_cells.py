"""A cell that lacks an exercise or the weights shows a notice, and lets the next cell run."""

import ast
from typing import Any

from scenewords.notebook.display.callout import Callout
from scenewords.utils.errors import ScenewordsError

FETCH_WEIGHTS_HINT = "Run `lesson.fetch_weights()` (88 MB), then the cells again."


class BlockedCellError(ScenewordsError):
    """`dependent_message` is shown by each later cell that needs a name from the blocked one."""

    def __init__(self, message: str, dependent_message: str) -> None:
        super().__init__(message)
        self.dependent_message = dependent_message


class UnfinishedExerciseError(BlockedCellError):
    def __init__(self, exercise: str) -> None:
        super().__init__(
            f"This needs `{exercise}` to pass its check first.",
            f"This builds on a cell above, which needs `{exercise}`. "
            "When that passes, run the cells again.",
        )
        self.exercise = exercise


class MissingWeightsError(BlockedCellError):
    def __init__(self) -> None:
        super().__init__(
            f"This needs the weights of DINOv2. {FETCH_WEIGHTS_HINT}",
            f"This builds on a cell above, which needs the weights of DINOv2. {FETCH_WEIGHTS_HINT}",
        )


class BlockedCellHandler:
    """Also explains the NameError of a later cell, which lacks a name that a blocked cell binds."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._messages_by_unbound_name: dict[str | None, str] = {}
        shell.set_custom_exc((BlockedCellError, NameError), self._show_error)
        shell.events.register("post_run_cell", self._end_cell)

    def _find_dependent_message(self, error: BaseException | None) -> str | None:
        if isinstance(error, NameError):
            return self._messages_by_unbound_name.get(error.name)
        return error.dependent_message if isinstance(error, BlockedCellError) else None

    def _show_error(
        self, shell: Any, error_type: type, error: BaseException, traceback: Any, **_: object
    ) -> None:
        if isinstance(error, BlockedCellError):
            Callout("notice", str(error)).show()
        elif message := self._find_dependent_message(error):
            Callout("notice", message).show()
        else:
            shell.showtraceback((error_type, error, traceback))

    def _end_cell(self, result: Any) -> None:
        message = self._find_dependent_message(result.error_in_exec) if result else None
        if message is None:
            return
        result.error_in_exec = None  # Or Jupyter would cancel the cells that are queued.
        for node in ast.walk(ast.parse(self._shell.transform_cell(result.info.raw_cell))):
            if isinstance(node, ast.FunctionDef):
                self._messages_by_unbound_name[node.name] = message
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self._messages_by_unbound_name[node.id] = message
