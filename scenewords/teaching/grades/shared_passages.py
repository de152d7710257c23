"""Find long passages that written answers share with each other or with a model answer.

Texts are compared by their shingles, the runs of `SHINGLE_LENGTH` consecutive words. An index of
shingles replaces a comparison of every pair of answers, so the cost is linear in the class size.
"""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

SHINGLE_LENGTH = 8
MIN_SHARED_WORDS = 20
MAX_SOURCES_PER_SHINGLE = 4  # Bounds the work for a passage that hundreds of answers contain.
# Images, URLs and LaTeX commands are alike in independent answers, as are numbers and symbols.
MARKUP = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\n]{0,200}\)|https?://\S+|\\[A-Za-z]+")
UNSPACED_SCRIPTS = "\u3040-\u30ff\u4e00-\u9fff"  # Kana and Han: each character counts as a word.
WORD = re.compile(rf"[{UNSPACED_SCRIPTS}]|[^\W\d_{UNSPACED_SCRIPTS}]{{2,}}")


class WrittenAnswer(NamedTuple):
    student: str | None  # None for a model answer.
    question: str
    text: str
    group: str = ""  # Answers of one group may be alike.


@dataclass
class SharedPassage:
    """A passage, as it reads in the answer that has least of it."""

    text: str
    word_count: int
    shingles: set[int]
    questions_by_student: dict[str, str]
    is_model_answer: bool


class _Source(NamedTuple):
    """An earlier answer, with which later ones are compared. Sources sort in that order."""

    position: int
    student: str | None
    question: str
    group: str

    def has_same_author(self, answer: WrittenAnswer) -> bool:
        return self.student == answer.student or bool(self.group and self.group == answer.group)


def find_shared_passages(
    read_answers: Callable[[], Iterable[WrittenAnswer]],
    model_answers: Mapping[str, str],
    course_text: str,
) -> list[SharedPassage]:
    """Return the shared passages, longest first. Words quoted from `course_text` do not count.

    `read_answers` is called twice, so that the answers are never all in memory.
    """
    models = [WrittenAnswer(None, number, text) for number, text in model_answers.items()]
    repeated_shingles = _find_repeated_shingles(chain(models, read_answers()))
    quoted_shingles = set(_hash_shingles(course_text))
    repeated_shingles -= quoted_shingles

    sources_by_shingle: dict[int, list[_Source]] = defaultdict(list)
    passages: dict[_Source, list[SharedPassage]] = defaultdict(list)
    for position, answer in enumerate(chain(models, read_answers())):
        shingles = _hash_shingles(answer.text)
        if repeated_shingles.isdisjoint(shingles):
            continue
        starts_by_source = defaultdict(list)
        for start, shingle in enumerate(shingles):
            for source in sources_by_shingle.get(shingle, []):
                if not source.has_same_author(answer):
                    starts_by_source[source].append(start)

        explained_indices = _expand_shingles(
            start for start, shingle in enumerate(shingles) if shingle in quoted_shingles
        )
        for source, starts in sorted(starts_by_source.items()):
            indices = _expand_shingles(starts) - explained_indices
            if answer.student is not None and len(indices) >= MIN_SHARED_WORDS:
                explained_indices |= indices
                passage = SharedPassage(
                    text=_extract_words(answer.text, indices),
                    word_count=len(indices),
                    shingles={shingles[start] for start in starts if start in indices},
                    questions_by_student={answer.student: answer.question},
                    is_model_answer=source.student is None,
                )
                _merge_passage(passage, source, passages[source])

        for shingle in repeated_shingles.intersection(shingles):
            if len(sources_by_shingle[shingle]) < MAX_SOURCES_PER_SHINGLE:
                sources_by_shingle[shingle].append(
                    _Source(position, answer.student, answer.question, answer.group)
                )
    return sorted(chain.from_iterable(passages.values()), key=lambda passage: -passage.word_count)


def split_words(text: str) -> list[str]:
    """Return the words of `text`, without case, punctuation or markup.

    >>> split_words(r"The **same** words, $\\frac{1}{2}$ of x.")
    ['the', 'same', 'words', 'of']
    """
    return [word.casefold() for word in WORD.findall(_mask_markup(_normalize_text(text)))]


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _mask_markup(text: str) -> str:
    return MARKUP.sub(lambda match: " " * len(match[0]), text)


def _hash_shingles(text: str) -> list[int]:
    words = split_words(text)
    shifted_words = [words[offset:] for offset in range(SHINGLE_LENGTH)]
    return list(map(hash, zip(*shifted_words, strict=False)))


def _find_repeated_shingles(answers: Iterable[WrittenAnswer]) -> set[int]:
    """Return the shingles that occur in several answers. An array takes 8 bytes for each."""
    buffer = array("q")
    for answer in answers:
        buffer.extend(set(_hash_shingles(answer.text)))
    shingles = np.frombuffer(buffer, np.int64)
    shingles.sort()
    return set(map(int, shingles[1:][shingles[1:] == shingles[:-1]]))


def _expand_shingles(starts: Iterable[int]) -> set[int]:
    """Return the indices of the words in the shingles that begin at `starts`."""
    indices: set[int] = set()
    for start in starts:
        indices.update(range(start, start + SHINGLE_LENGTH))
    return indices


def _extract_words(text: str, indices: set[int]) -> str:
    """Return the parts of `text` that the words at `indices` span, joined by ellipses."""
    text = _normalize_text(text)
    words = enumerate(WORD.finditer(_mask_markup(text)))
    parts = []
    for is_selected, run in groupby(words, lambda item: item[0] in indices):
        if is_selected:
            matches = [match for _, match in run]
            parts.append(text[matches[0].start() : matches[-1].end()])
    return " … ".join(parts)


def _merge_passage(new: SharedPassage, source: _Source, passages: list[SharedPassage]) -> None:
    """Add `new` to the `passages` of `source`, as part of one that has most of its shingles."""
    for passage in passages:
        overlap_count = len(passage.shingles & new.shingles)
        if 2 * overlap_count >= max(len(passage.shingles), len(new.shingles)):
            passage.questions_by_student |= new.questions_by_student
            if new.word_count < passage.word_count:
                passage.text = new.text
                passage.word_count = new.word_count
            return
    if source.student is not None:
        new.questions_by_student = {source.student: source.question} | new.questions_by_student
    passages.append(new)
