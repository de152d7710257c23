"""The students of a class: their groups, the records that may count for them, and who has none."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.gradebook import Gradebook
from scenewords.teaching.grades.group_file import GroupEntry, read_group_file
from scenewords.teaching.grades.identities import normalize_group
from scenewords.teaching.grades.records import RecordStore
from scenewords.teaching.grades.student_index import StudentIndex
from scenewords.teaching.submissions.submission import Student
from scenewords.utils.errors import ScenewordsError


@dataclass
class Member:
    """A student who gets a grade."""

    student: Student
    group: str = ""
    record_labels: list[str] = field(default_factory=list)  # Several if several members submitted.


class Roster:
    def __init__(
        self, records: RecordStore, assignment: Assignment, gradebook: Gradebook | None
    ) -> None:
        self.members: dict[str, Member] = {}
        self.warnings: list[str] = []
        self._index = StudentIndex()
        self._missing: dict[str, Student] = {}
        self._gradebook_rows: dict[str, list[Student]] = defaultdict(list)  # By label.
        for record in records:
            for student in record.members or [Student(record.student, record.name, record.id)]:
                member = self.members.setdefault(student.label, Member(student))
                member.group = member.group or record.group
                member.record_labels.append(record.student)
                self._index.add_student(student.label, student)
        if gradebook:
            self._add_gradebook(gradebook)
        if assignment.groups_file:
            self._add_groups(read_group_file(assignment.groups_file), gradebook is not None)
        policy = assignment.late_policy
        self.extensions = self._resolve_times(policy.extensions if policy else {}, "extensions")
        self.entered_times = self._resolve_times(
            policy.submission_times if policy else {}, "submitted"
        )

    @property
    def missing_students(self) -> list[str]:
        return [
            f"{student.name} ({student.logins[0]})"
            if student.name and student.logins and student.logins[0] != student.name
            else student.label
            for student in self._missing.values()
        ]

    @property
    def score_labels(self) -> list[str]:
        """The rows of marks.csv: each record, and each group and member that is not one."""
        labels = []
        for member in self.members.values():
            for record_label in member.record_labels:
                labels += [record_label, *self.list_shared_labels(member, record_label)]
            labels.append(member.student.label)
        return list(dict.fromkeys(labels))

    def collect_student_ids(self) -> dict[str, list[str]]:
        """Return the labels, ids and logins of each record's authors, by the record's label."""
        ids: dict[str, set[str]] = defaultdict(set)
        for label, member in self.members.items():
            for student in [member.student, *self._gradebook_rows[label]]:
                for record_label in member.record_labels:
                    ids[record_label].update([student.label, student.id, *student.logins])
        return {label: sorted(values - {""}) for label, values in ids.items()}

    def list_shared_labels(self, member: Member, record_label: str) -> list[str]:
        """Return the row, if any, whose adjustment and comment are for all of `member`'s group."""
        if record_label not in self.members:
            return [record_label]
        if member.group in self.members:
            return [f"group {member.group}"]
        return [member.group] if member.group else []

    def _add_gradebook(self, gradebook: Gradebook) -> None:
        matcher = gradebook.identities
        students = [member.student for member in self.members.values()]
        for label, lines in matcher.match_lines(students).items():
            for line in lines:
                student = matcher.get_student(line)
                self._index.add_student(label, student)
                self._gradebook_rows[label].append(student)
        claimed_lines = set().union(*matcher.find_candidates(students).values())
        for line in gradebook.list_student_lines():
            if line not in claimed_lines:
                student = matcher.get_student(line)
                self._missing[student.label] = student
                self._index.add_student(student.label, student)

    def _add_groups(self, entries: list[GroupEntry], has_gradebook: bool) -> None:
        labels = [self._index.find_label(entry.names, entry.location) for entry in entries]
        groups: dict[str, list[Member]] = defaultdict(list)
        first_entries: dict[str, GroupEntry] = {}
        for entry, label in zip(entries, labels, strict=True):
            if label is None and has_gradebook:
                self.warnings.append(f"{entry.location}: '{entry.names[0]}' matches no student.")
            first_entry = first_entries.setdefault(label or " ".join(entry.names), entry)
            if first_entry.group != entry.group:
                raise ScenewordsError(
                    f"{entry.location}: '{entry.names[0]}' is in the group '{entry.group}', but "
                    f"also in '{first_entry.group}'. Give each student one row and a unique name."
                )
            if first_entry is entry:
                groups[entry.group].append(self._get_or_create_member(entry, label))

        # A submission that is named after a group, and not after a student, is that group's.
        group_submitters = defaultdict(list)
        for label, member in self.members.items():
            if label not in labels and not member.group:
                names = {normalize_group(label), normalize_group(member.student.name)}
                for name in names - {""}:
                    group_submitters[name].append(label)
        for group, members in groups.items():
            submitters = [
                self.members.pop(label)
                for label in group_submitters[normalize_group(group)]
                if label in self.members
            ]
            self._join_group(group, members, submitters)

    def _get_or_create_member(self, entry: GroupEntry, label: str | None) -> Member:
        """A new member's label is from `entry`, so that it does not depend on the gradebook."""
        if label in self.members:
            return self.members[label]
        new_label = entry.names[0]
        student = Student(new_label, new_label, logins=tuple(entry.names))
        if label:
            student = self._missing.pop(label, student)._replace(label=new_label)
            self._index.rename_label(label, new_label)
        if new_label in self.members or new_label in self._missing:
            raise ScenewordsError(
                f"{entry.location}: '{new_label}' is also another student's name. Put a unique id "
                "or e-mail address in the first column."
            )
        self._missing[new_label] = student
        return Member(student)

    def _join_group(self, group: str, members: list[Member], submitters: list[Member]) -> None:
        record_labels = {label for member in members + submitters for label in member.record_labels}
        for member in members:
            label = member.student.label
            self._index.add_student(label, member.student)
            if group and record_labels:
                member.group = group
                member.record_labels = sorted(record_labels)
                self.members[label] = member
                self._missing.pop(label, None)

    def _resolve_times(
        self, times: Mapping[str, datetime], section: str
    ) -> dict[str, list[datetime]]:
        """Return the `times` of [late.`section`] by record. One member's applies to the group."""
        times_by_record = defaultdict(list)
        for name, timestamp in times.items():
            members = [
                member
                for member in self.members.values()
                if name in member.record_labels
                or (member.group and normalize_group(name) == normalize_group(member.group))
            ]
            label = None if members else self._index.find_label([name], f"[late.{section}]")
            if label in self.members:
                members = [self.members[label]]
            elif not members and label not in self._missing:
                self.warnings.append(
                    f"[late.{section}]: '{name}' matches no student, so it has no effect."
                )
            for record_label in {label for member in members for label in member.record_labels}:
                times_by_record[record_label].append(timestamp)
        return times_by_record
