"""Find submitted functions that have the comments of the reference solution.

Equal code is no evidence, because short correct functions are naturally alike.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from scenewords.course.stubs import parse_markers
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.shared_passages import split_words
from scenewords.teaching.submissions.source_selection import list_functions

MIN_COMMENT_WORDS = 2  # A shorter comment is a label, which anybody may write.
MIN_CONCLUSIVE_WORDS = 8  # With fewer words of comments, the code must match too.
MIN_MATCHING_LINE_FRACTION = 0.75


class _Solution(NamedTuple):
    file: str
    function: str
    comments: list[str]  # From `_join_words`, without those that students are given.
    code_lines: set[str]


class ReferenceMatcher:
    """Compares submissions with the solutions of the exercises that are worth points."""

    def __init__(self, assignment: Assignment, course_text: str) -> None:
        course_words = _join_words(course_text)
        self._solutions = []
        for exercise in assignment.scored_exercises.values():
            for function in list_functions(exercise.name) if exercise.points else ():
                body = _read_solution_body(assignment.solutions / exercise.file, function)
                comments = [
                    comment
                    for comment in map(_join_words, _list_comments(body))
                    if len(comment.split()) >= MIN_COMMENT_WORDS and comment not in course_words
                ]
                solution = _Solution(exercise.file, function, comments, _collect_code_lines(body))
                self._solutions.append(solution)

    def find_copies(self, code: Mapping[str, bytes]) -> Iterator[str]:
        """Yield the name of each function in `code` that is a copy of its solution."""
        for file, name, comments, code_lines in self._solutions:
            source = code.get(file, b"").replace(b"\0", b"")  # This covers UTF-16 too.
            function = _extract_function(source.decode(errors="replace"), name)
            submitted_words = _join_words(" ".join(_list_comments(function)))
            word_count = sum(len(text.split()) for text in comments if text in submitted_words)
            if not word_count:
                continue
            matching_line_count = len(code_lines & _collect_code_lines(function))
            has_same_code = matching_line_count >= MIN_MATCHING_LINE_FRACTION * len(code_lines)
            if has_same_code or word_count >= MIN_CONCLUSIVE_WORDS:
                yield name


def _read_solution_body(path: Path, function: str) -> str:
    """Return the marked lines of `function`, with the markers, which are comments too."""
    lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    return "\n".join(
        line
        for block in parse_markers(lines, path)
        if block.marker == "SOLUTION" and block.function == function
        for line in lines[block.start : block.stop]
    )


def _extract_function(source: str, name: str) -> str:
    """Return every top-level definition of `name`. `source` may have syntax errors."""
    definitions = re.split(r"(?m)^(?=def |class )", source)
    return "".join(text for text in definitions if re.match(rf"def +{name}\b", text))


def _list_comments(source: str) -> list[str]:
    return re.findall(r"#(.*)", source)


def _collect_code_lines(source: str) -> set[str]:
    """Return the lines of `source` without comments and whitespace."""
    return {"".join(line.partition("#")[0].split()) for line in source.splitlines()} - {""}


def _join_words(text: str) -> str:
    """Put a space on both sides of each word, so that `in` matches only complete words."""
    return f" {' '.join(split_words(text))} "
