"""Look up the students whom an instructor names, by label, name, id, user name or e-mail."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from scenewords.teaching.grades.identities import list_login_keys, normalize_identity
from scenewords.teaching.submissions.submission import Student
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import format_truncated_list


class StudentIndex:
    def __init__(self) -> None:
        self._labels: set[str] = set()
        self._labels_by_key: dict[str, set[str]] = defaultdict(set)

    def add_student(self, label: str, student: Student) -> None:
        """Make every name of `student` refer to `label`."""
        self._labels.add(label)
        for name in (student.label, student.name, student.id, *student.logins):
            for key in _list_keys(name):
                self._labels_by_key[key].add(label)

    def rename_label(self, old_label: str, new_label: str) -> None:
        for labels in (self._labels, *self._labels_by_key.values()):
            if old_label in labels:
                labels.remove(old_label)
                labels.add(new_label)

    def find_label(self, names: Sequence[str], location: str) -> str | None:
        """Return the label that most of one student's `names` refer to. Raise if several tie."""
        if len(names) == 1 and names[0] in self._labels:
            return names[0]
        keys = {key for name in names for key in _list_keys(name)}
        counts = Counter(label for key in keys for label in self._labels_by_key.get(key, ()))
        max_count = max(counts.values(), default=0)
        labels = sorted(label for label, count in counts.items() if count == max_count)
        if len(labels) > 1:
            raise ScenewordsError(
                f"{location}: '{names[0]}' may be any of {format_truncated_list(labels)}. Write "
                "one of those labels instead."
            )
        return labels[0] if labels else None


def _list_keys(name: str) -> set[str]:
    """Return keys under which "Ada King Muster" matches "Muster, Ada King" and "musteradaking"."""
    words = name.replace(",", " ").split()
    if len(words) < 2:
        return list_login_keys(name)
    return {normalize_identity("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}
