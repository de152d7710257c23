"""Merge a notebook, cell by cell. Outputs, attachments and added cells are always kept."""

from hashlib import sha256
from uuid import uuid4

from scenewords.course.notebook_format import get_tags, open_notebook, serialize_notebook
from scenewords.course.questions import ISSUED_TEXT_KEY, Cell, get_question_number
from scenewords.course.update.cell_matching import match_local_cells, match_released_cells
from scenewords.course.update.text_merge import Conflict, MergeResult, merge_text

# In a notebook's metadata: the checksum of the release that was merged into it last.
RELEASE_KEY = "scenewords_release"
REMOVED_QUESTION_NOTE = "*This question was removed from the assignment.*"
MAX_EXCERPT_LENGTH = 40


def merge_notebook(base: bytes | None, local: bytes, released: bytes) -> MergeResult:
    """Return `local` with the release's corrected, added, moved and removed cells."""
    checksum = sha256(released).hexdigest()
    released_cells = _read_cells(released)
    base_cells = None if base is None else _read_cells(base)
    with open_notebook(local) as notebook:
        if notebook.metadata.get(RELEASE_KEY) == checksum:  # By a run that was interrupted.
            return MergeResult(local, [])
        merger = _CellMerger(base_cells, notebook.cells, released_cells)
        notebook.cells = merger.merge_cells()
        if notebook.cells == _read_cells(local):
            return MergeResult(local, merger.conflicts)
        if base is not None:
            notebook.metadata[RELEASE_KEY] = checksum
        notebook.nbformat_minor = max(notebook.get("nbformat_minor", 0), 5)  # It has cell ids.
        return MergeResult(serialize_notebook(notebook), merger.conflicts)


class _CellMerger:
    def __init__(self, base: list[Cell] | None, local: list[Cell], released: list[Cell]) -> None:
        self.conflicts: list[Conflict] = []
        self._local = local
        self._released = released
        self._is_base_known = base is not None
        # Without a base, the student's cells are matched directly with the release's.
        self._base = local if base is None else base
        self._released_indices = match_released_cells(self._base, released)
        local_indices = match_local_cells(self._base, local)
        self._base_indices = {local_index: index for index, local_index in local_indices.items()}
        if base is None:
            self._base_indices = {index: index for index in self._released_indices}

    def merge_cells(self) -> list[Cell]:
        # A group is a cell of the release, by its index there, and the student's cells below it.
        groups: dict[int, list[Cell]] = {-1: []}
        group = groups[-1]
        added_indices = sorted({*range(len(self._released))} - {*self._released_indices.values()})
        for index, cell in enumerate(self._local):
            base_index = self._base_indices.get(index)
            if base_index is None:
                if copies := [i for i in added_indices if _is_copy(cell, self._released[i])]:
                    added_indices.remove(copies[0])
                    group = groups[copies[0]] = []
                group.append(cell)
            elif base_index in self._released_indices:
                released_index = self._released_indices[base_index]
                self._merge_cell(self._base[base_index], cell, self._released[released_index])
                group = groups[released_index] = [cell]
            elif self._has_work(index):
                self._mark_removed(cell)
                group.append(cell)

        order = list(groups)
        base_order = [self._base_indices[index] for index in sorted(self._base_indices)]
        if self._is_base_known and base_order == sorted(base_order):  # The student moved no cell.
            order.sort()
        for index in added_indices:
            previous_index = max(other for other in order if other < index)
            order.insert(order.index(previous_index) + 1, index)
            groups[index] = [self._released[index]]
        self._assign_ids(groups)
        return [cell for index in order for cell in groups[index]]

    def _merge_cell(self, base: Cell, cell: Cell, released: Cell) -> None:
        """Apply to `cell` the changes from `base` to `released`."""
        if get_tags(base) != get_tags(released):
            local_tags = [tag for tag in get_tags(cell) if tag not in get_tags(base)]
            cell["metadata"]["tags"] = list(dict.fromkeys(get_tags(released) + local_tags))
        if "answer" in get_tags(released):
            return
        base_source = base["source"] if self._is_base_known else None
        source = merge_text(base_source, cell["source"], released["source"])
        if source is None:
            description = f"kept your version of the cell {_format_excerpt(cell)}"
            self.conflicts.append(Conflict(description, released["source"]))
            return
        if source != cell["source"] and (number := get_question_number(released)):
            self.conflicts.append(Conflict(f"question {number[1:]} changed; check your answer"))
        cell["source"] = source
        cell["metadata"].pop(ISSUED_TEXT_KEY, None)
        if ISSUED_TEXT_KEY in released["metadata"]:
            cell["metadata"][ISSUED_TEXT_KEY] = released["metadata"][ISSUED_TEXT_KEY]
        if "attachments" in released:
            replaced = base.get("attachments", {}) if self._is_base_known else {}
            attachments = cell.get("attachments", {})
            pasted = {
                name: data for name, data in attachments.items() if data != replaced.get(name)
            }
            cell["attachments"] = released["attachments"] | pasted

    def _has_work(self, index: int) -> bool:
        """Tell whether a cell was edited or run, or is a question's and has a cell added below."""
        cell = self._local[index]
        base = self._base[self._base_indices[index]]
        is_edited = any(
            (cell.get(key) or "") != (base.get(key) or "")
            for key in ("source", "attachments", "outputs")
        )
        has_added_cell = index + 1 < len(self._local) and index + 1 not in self._base_indices
        return is_edited or (has_added_cell and bool(get_question_number(cell)))

    def _mark_removed(self, cell: Cell) -> None:
        description = f"kept the cell {_format_excerpt(cell)}, which the release has removed"
        self.conflicts.append(Conflict(description))
        if get_question_number(cell):  # It must not become part of another question's answer.
            cell["metadata"]["tags"] = ["onward"]
            cell["source"] = f"{REMOVED_QUESTION_NOTE}\n\n{cell['source']}"

    def _assign_ids(self, groups: dict[int, list[Cell]]) -> None:
        """Give the release's cells their ids, for the next update, and keep all ids unique."""
        used_ids = {cell.get("id") for cell in self._released} | {None}
        for index, cells in groups.items():
            for position, cell in enumerate(cells):
                if index >= 0 and position == 0 and "id" in self._released[index]:
                    cell["id"] = self._released[index]["id"]
                elif cell.get("id") in used_ids:
                    cell["id"] = uuid4().hex[:8]
                used_ids.add(cell["id"])


def _read_cells(contents: bytes) -> list[Cell]:
    with open_notebook(contents) as notebook:
        return list(notebook.cells)


def _is_copy(cell: Cell, released: Cell) -> bool:
    """Tell whether the student's notebook already has a cell that the release adds."""
    if get_question_number(released):
        return get_tags(cell) == get_tags(released)
    return (cell["cell_type"], cell["source"]) == (released["cell_type"], released["source"])


def _format_excerpt(cell: Cell) -> str:
    return f'"{" ".join(cell["source"].split())[:MAX_EXCERPT_LENGTH]}"'
