"""Compose the message for a failure: the call, expected and actual values, and a diagnosis."""

import re
from itertools import groupby
from textwrap import indent
from typing import NamedTuple

from scenewords.course.registry import Exercise
from scenewords.grading.axes import describe_wrong_position
from scenewords.grading.call_result import CallResult
from scenewords.grading.case_runner import CaseResult, CaseResults
from scenewords.grading.cases import ORDINARY, REALISTIC
from scenewords.grading.diagnosis import (
    MAX_FINDING_COUNT,
    SIDE_EFFECT_CODES,
    Diagnoser,
    Diagnosis,
)
from scenewords.grading.error_texts import explain_error
from scenewords.grading.formatting import (
    format_call,
    format_comparison,
    format_printed_output,
    join_lines,
    wrap_paragraphs,
)
from scenewords.grading.worker_client import WorkerClient

MAX_SOURCE_LINE_LENGTH = 200
# Failures that a bug which gives wrong values would not explain.
DISTINCTIVE_CODES = {"nan", "dtype", "timeout", "memory", "crash", *SIDE_EFFECT_CODES}
PATH_FAILURE_CODES = {"invalid_path", "wrong_step"}

HARD_CODED_MESSAGE = (
    "It is right on the ordinary cases that you can see, and wrong on most new ones of the same "
    "kind, as a table of stored answers would be. So it earns no points."
)


class FeedbackMessage(NamedTuple):
    message: str
    mistake: str  # The part of `message` that names the cause; empty if that is unknown.


class Feedback:
    """Composes the messages for the submission that `client` runs."""

    def __init__(self, client: WorkerClient) -> None:
        self._client = client

    def get_source_location(self, exercise: Exercise) -> str:
        """Return the file and line of the last definition of an exercise's function."""
        path = f"{self._client.directory.name}/{exercise.file}"
        line_numbers = [
            number
            for number, line in enumerate(self._get_source_lines(exercise.file), start=1)
            if re.match(rf"def {exercise.name}\b", line)
        ]
        return f"{path}:{line_numbers[-1]}" if line_numbers else path

    def describe_load_failure(self, exercise: Exercise, call_result: CallResult) -> FeedbackMessage:
        """Describe why an exercise's function could not be imported."""
        diagnosis = explain_error(
            call_result, self._get_error_line(call_result), self._client.course.exercises
        )
        message = join_lines(
            f"{exercise.name} cannot be loaded from {exercise.file}.",
            self._describe_error(call_result),
            wrap_paragraphs(diagnosis),
        )
        mistake = diagnosis or f"{exercise.file} is missing, or does not load."
        return FeedbackMessage(message, mistake)

    def describe_first_failure(self, exercise: Exercise, results: CaseResults) -> FeedbackMessage:
        """Describe the first failure in `results` in full, and each other failing category."""
        if results.forbidden_call:
            mistake = (
                f"You call {results.forbidden_call}, which is the whole exercise, "
                "so it earns no points."
            )
            remedy = "The notes in the docstring say what you may use."
            return FeedbackMessage(wrap_paragraphs(f"{mistake} {remedy}"), mistake)
        if results.is_hard_coded:
            return FeedbackMessage(wrap_paragraphs(HARD_CODED_MESSAGE), HARD_CODED_MESSAGE)

        diagnoser = Diagnoser(self._client, exercise, results)
        first = results.failures[0]
        diagnosis = diagnoser.diagnose_failure(first, self._get_error_line(first.call_result))
        message = join_lines(
            self._describe_failure(exercise, first, diagnosis),
            self._describe_other_categories(exercise, results, diagnoser, diagnosis),
        )
        mistake = diagnosis.findings[0].mistake if diagnosis.findings else _get_side_effect(first)
        return FeedbackMessage(message, mistake)

    def _describe_failure(
        self, exercise: Exercise, failed: CaseResult, diagnosis: Diagnosis
    ) -> str:
        assert failed.validation_failure
        findings = [str(finding) for finding in diagnosis.findings[:MAX_FINDING_COUNT]]
        if failed.case.is_hidden:  # What the function returned, raised or printed could leak it.
            category = failed.case.category
            return wrap_paragraphs(
                f"It fails a hidden case, which is like the visible ones for {category}.",
                failed.case.description,
                self._describe_termination(failed.call_result),
                _get_side_effect(failed),
                *findings,
            )
        position = ""
        if failed.failure_code not in SIDE_EFFECT_CODES:
            position = describe_wrong_position(exercise, failed)
        smaller = diagnosis.smaller_failure
        return join_lines(
            self._describe_call(exercise, failed),
            wrap_paragraphs(failed.validation_failure.text, position, *findings),
            self._describe_smaller_failure(exercise, smaller) if smaller else "",
            format_printed_output(failed.call_result.printed_output),
        )

    def _summarize_failure(
        self, exercise: Exercise, failed: CaseResult, diagnosis: Diagnosis
    ) -> str:
        """Describe a failure without its values, if a finding can stand for them."""
        if failed.case.is_hidden or not diagnosis.findings:
            return self._describe_failure(exercise, failed, diagnosis)
        assert failed.validation_failure
        return join_lines(
            format_call(exercise.name, failed.case.expand_arguments()),
            self._describe_error(failed.call_result),
            wrap_paragraphs(f"{failed.validation_failure.text} {diagnosis.findings[0]}".strip()),
        )

    def _describe_smaller_failure(self, exercise: Exercise, failed: CaseResult) -> str:
        comparison = format_comparison(failed.case.expected, failed.call_result.value)
        call = format_call(exercise.name, failed.case.args)
        details = join_lines(call, "" if failed.call_result.error else comparison)
        return join_lines("A smaller input that fails too:", indent(details, "  "))

    def _describe_other_categories(
        self, exercise: Exercise, results: CaseResults, diagnoser: Diagnoser, diagnosis: Diagnosis
    ) -> str:
        """Show a failure of each later category if it is of a new kind, and list the rest."""
        first = results.failures[0]
        seen_kinds = {_get_failure_kind(first)}
        seen_mistakes = {finding.mistake for finding in diagnosis.findings}
        blocks = []
        other_categories = []
        for category, group in groupby(results.failures, lambda result: result.case.category):
            failures = list(group)
            if category == first.case.category:
                if category == ORDINARY:
                    seen_kinds.update(map(_get_failure_kind, failures))
                continue
            new = [result for result in failures if _get_failure_kind(result) not in seen_kinds]
            failed = (new or failures)[0]
            later = Diagnosis()
            if new or category != REALISTIC:  # A large case is slow to diagnose.
                later = diagnoser.diagnose_failure(failed, self._get_error_line(failed.call_result))
            mistakes = {finding.mistake for finding in later.findings}
            if mistakes & seen_mistakes or not (new or later.is_conclusive):
                other_categories.append(category)
                continue
            seen_kinds.add(_get_failure_kind(failed))
            seen_mistakes |= mistakes
            details = indent(self._summarize_failure(exercise, failed, later), "  ")
            blocks.append(join_lines(f"Also fails {category}:", details))
        summary = f"Also fails: {', '.join(other_categories)}." if other_categories else ""
        return join_lines(*blocks, summary)

    def _describe_call(self, exercise: Exercise, result: CaseResult) -> str:
        """Show the call, then its error or the expected and actual values."""
        case = result.case
        details = self._describe_error(result.call_result)
        is_about_values = result.failure_code not in SIDE_EFFECT_CODES | PATH_FAILURE_CODES
        if not details and is_about_values and case.row_stride == 1:
            details = format_comparison(case.expected, result.call_result.value)
        return join_lines(
            format_call(exercise.name, case.expand_arguments()),
            wrap_paragraphs(case.description),
            details,
        )

    def _describe_error(self, call_result: CallResult) -> str:
        """Describe an exception, with the student's line, or the worker's termination."""
        termination = self._describe_termination(call_result)
        error = call_result.error
        if error is None:
            return termination
        location = ""
        if error.file in self._client.sources:
            path = f"{self._client.directory.name}/{error.file}"
            location = f"{path}:{error.line}   {self._get_error_line(call_result)}"
        summary = f"{error.type_name}: {error.message.strip()}".splitlines()[0]
        operands = f"There, {error.operands}." if error.operands else ""
        return join_lines(location, wrap_paragraphs(summary, operands), termination)

    def _describe_termination(self, call_result: CallResult) -> str:
        limits = self._client.limits
        match call_result.termination_reason:
            case "timeout" if self._client.is_past_deadline:
                return "It was stopped, since the whole submission was running out of time."
            case "timeout":
                return f"It was stopped after {limits.seconds:g} seconds."
            case "memory":
                return f"It needs more than the limit of {limits.megabytes} MB of memory."
            case "crash":
                return "Python itself crashed or was made to quit."
        return ""

    def _get_error_line(self, call_result: CallResult) -> str:
        error = call_result.error
        if error is None:
            return ""
        lines = self._get_source_lines(error.file)
        if not 1 <= error.line <= len(lines):
            return ""
        return lines[error.line - 1].strip()[:MAX_SOURCE_LINE_LENGTH]

    def _get_source_lines(self, file_name: str) -> list[str]:
        source = self._client.sources.get(file_name, b"")
        return [line.decode(errors="replace") for line in source.splitlines()]


def _get_side_effect(failed: CaseResult) -> str:
    failure = failed.validation_failure
    return failure.text if failure and failure.failure_code in SIDE_EFFECT_CODES else ""


def _get_failure_kind(failed: CaseResult) -> object:
    """Return a key that failures with one cause are likely to share."""
    if error := failed.call_result.error:
        return error.file, error.line
    return failed.failure_code if failed.failure_code in DISTINCTIVE_CODES else "wrong_value"
