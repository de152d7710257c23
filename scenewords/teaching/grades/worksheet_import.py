"""Copy groups and submission times from a gradebook into the records, which keep them."""

import re
from collections import defaultdict

from scenewords.teaching.grades.gradebook import Gradebook
from scenewords.teaching.grades.records import RecordStore
from scenewords.teaching.submissions.submission import Student

NO_GROUP = re.compile(r"(?i)|-|default group|not a member of any group.*|member of more than one.*")


def import_groups(gradebook: Gradebook, records: RecordStore) -> None:
    """Store the members of each record that is named after a group, or is a Moodle group's."""
    matcher = gradebook.identities
    submitters = _list_submitters(records)
    group_column = matcher.find_group_column(submitters)
    if group_column is None:
        return
    group_by_line = {line: row[group_column].strip() for line, row in gradebook.table.rows.items()}
    lines_by_label = matcher.match_group_lines(submitters)
    named_groups = {group_by_line[min(lines)] for lines in lines_by_label.values()}
    individuals = [student for student in submitters if student.label not in lines_by_label]
    individual_lines = matcher.match_lines(individuals)
    label_by_line = {line: label for label, lines in individual_lines.items() for line in lines}

    members_by_group: dict[str, list[Student]] = defaultdict(list)
    for line, group in group_by_line.items():
        # Outside Moodle's worksheet, a group may be a tutorial whose students work alone.
        is_moodle_group = gradebook.worksheet.is_moodle and not NO_GROUP.fullmatch(group)
        if group in named_groups or is_moodle_group:
            member = matcher.get_student(line)
            members_by_group[group].append(
                member._replace(label=label_by_line.get(line, member.label))
            )

    for label, lines in (lines_by_label | individual_lines).items():
        record = records[label]
        group = group_by_line[min(lines)] if lines else record.group
        members = members_by_group.get(group, [])
        if lines and members != record.members:
            record.members = members
            record.group = group if members else ""
            records.save(record)


def import_submission_times(gradebook: Gradebook, records: RecordStore) -> None:
    """Store each submission's time, and any extension, from a Moodle worksheet."""
    worksheet = gradebook.worksheet
    if worksheet.time_column is None:
        return
    for label, lines in gradebook.identities.find_candidates(_list_submitters(records)).items():
        record = records[label]
        rows = [gradebook.table.rows[line] for line in lines]
        is_ambiguous = len(rows) > 1 and not record.group
        submitted_at = max(map(worksheet.get_submission_time, rows), default="")
        anomalies = record.anomalies
        is_earlier_work = anomalies.has_refused_resubmission or anomalies.has_ignored_resubmission
        if record.site == "canvas" or (is_earlier_work and record.submitted_at):
            continue
        if submitted_at and not is_ambiguous:
            record.submitted_at = submitted_at
            record.extended_until = max(map(worksheet.get_extension, rows))
            records.save(record)


def _list_submitters(records: RecordStore) -> list[Student]:
    """Omit the records whose members and times came with the download."""
    return [
        Student(record.student, record.name, record.id)
        for record in records
        if record.site not in ("gradescope", "blackboard")
    ]
