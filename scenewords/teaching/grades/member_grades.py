"""Give each student the grade of the record that counts for them, with their own adjustment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.grade_table import Grade, compute_grade
from scenewords.teaching.grades.lateness import assess_lateness
from scenewords.teaching.grades.manual_scores import ManualScoreBook, ManualScores
from scenewords.teaching.grades.records import CONFIRMED, Record, RecordStore
from scenewords.teaching.grades.roster import Member, Roster
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import casefold_name


class StudentFeedback(NamedTuple):
    """What one page shows, apart from the record."""

    grade: Grade
    scores: ManualScores
    is_shared: bool = False  # It is for a whole group, so it has nothing of a single member's.


class RecordChoice(NamedTuple):
    record: Record
    note: str = ""
    is_conflict: bool = False


def merge_all_scores(
    score_book: ManualScoreBook, roster: Roster, records: RecordStore
) -> dict[str, ManualScores]:
    """Return the scores of each row. Raise if answers are scored in a row without a record."""
    scores = {
        record.student: score_book.merge_scores(record.student, record.expired_scores)
        for record in records
    }
    record_labels = set(scores)
    for member in roster.members.values():
        labels = [member.student.label]
        for record_label in member.record_labels:
            labels += roster.list_shared_labels(member, record_label)
        for label in set(labels) - record_labels:
            scores[label] = score_book.merge_scores(label)
            if scores[label].answers or scores[label].answer_comments or scores[label].is_confirmed:
                raise ScenewordsError(
                    f"The row of '{label}' in marks.csv takes only 'adjustment' and 'comment'. A "
                    f"group's answers are scored and {CONFIRMED} once, in the row of "
                    f"'{member.record_labels[0]}'."
                )
    return scores


class MemberGrader:
    def __init__(
        self,
        roster: Roster,
        scores: Mapping[str, ManualScores],
        records: RecordStore,
        assignment: Assignment,
    ) -> None:
        self.roster = roster
        self.scores = scores
        self.records = records
        self.assignment = assignment

    def compute_feedback(self) -> Iterator[StudentFeedback]:
        """Yield each student's feedback, and the shared feedback of each group's record."""
        shared_records = set()
        for label in sorted(self.roster.members, key=casefold_name):
            member = self.roster.members[label]
            choice = self._choose_record(member)
            record = choice.record
            shared_labels = self.roster.list_shared_labels(member, record.student)
            grade, scores = self._compute_grade(choice, [*shared_labels, label])
            own_record = self.records.get(label)
            grade = grade._replace(
                student=label,
                name=member.student.name,
                id=member.student.id,
                logins=member.student.logins,
                group=member.group,
                feedback_stem=own_record.stem if own_record else self.records.allocate_stem(label),
            )
            yield StudentFeedback(grade, scores)

            if shared_labels and record.student not in shared_records:
                shared_records.add(record.student)
                grade, scores = self._compute_grade(choice, shared_labels)
                grade = grade._replace(student=member.group or record.student, group=member.group)
                yield StudentFeedback(grade, scores, is_shared=True)

    def _choose_record(self, member: Member) -> RecordChoice:
        """Of several, choose the confirmed one, or any if they are equal. Else it is a conflict."""
        candidates = [self.records[label] for label in member.record_labels]
        if len(candidates) == 1:
            return RecordChoice(candidates[0])
        names = ", ".join(member.record_labels)
        confirmed = [record for record in candidates if self.scores[record.student].is_confirmed]
        if len(confirmed) == 1:
            note = f"Of the submissions of {names}, that of {confirmed[0].student} counts."
            return RecordChoice(confirmed[0], note)

        scored = [record for record in candidates if self.scores[record.student].answers]
        has_equal_work = _are_equal([(record.sources, record.answers) for record in candidates])
        has_equal_scores = _are_equal([self.scores[record.student].answers for record in scored])
        if has_equal_work and has_equal_scores:
            record = min(scored or candidates, key=lambda item: (item.is_late, item.submitted_at))
            note = f"The submissions of {names} are identical, and that of {record.student} counts."
            return RecordChoice(record, note)
        own_records = [record for record in candidates if record.student == member.student.label]
        difference = "have different scores" if has_equal_work else "differ"
        note = f"The submissions of {names} {difference}, and exactly one must be {CONFIRMED}."
        return RecordChoice((own_records or candidates)[0], note, is_conflict=True)

    def _compute_grade(
        self, choice: RecordChoice, labels: Sequence[str]
    ) -> tuple[Grade, ManualScores]:
        """Grade the chosen record, with the adjustments and comments of the rows in `labels`."""
        record = choice.record
        rows = [self.scores[label] for label in labels]
        scores = replace(
            self.scores[record.student],
            adjustment=round(sum(row.adjustment for row in rows), 2),
            comment="\n".join(row.comment for row in rows if row.comment),
        )
        lateness = assess_lateness(
            record,
            self.assignment.late_policy,
            self.roster.extensions.get(record.student, ()),
            self.roster.entered_times.get(record.student, ()),
        )
        conflict = choice.note if choice.is_conflict else ""
        grade = compute_grade(record, scores, self.assignment, lateness, conflict)
        if not conflict:
            grade = grade._replace(note=f"{grade.note} {choice.note}".strip())
        return grade, scores


def _are_equal(values: Sequence[object]) -> bool:
    return all(value == values[0] for value in values)
