"""Abbreviate class names, so that different names never become equal."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from unicodedata import iter_graphemes

MIN_LENGTH = 2  # In graphemes.
CONTEXT_FRACTION = 1 / 3  # Of an abbreviation, for the start of the name.


def abbreviate_names(names: Sequence[str], is_short_enough: Callable[[str], bool]) -> list[str]:
    """Return `names`, with an ellipsis in each that `is_short_enough` rejects.

    An abbreviation keeps the part where its name differs from the most similar one. If two are
    still equal, each is prefixed with its position among the distinct names.
    """
    distinct_names = list(dict.fromkeys(names))
    abbreviations = {
        name: _abbreviate_name(name, distinct_names, is_short_enough) for name in distinct_names
    }
    counts = Counter(abbreviations.values())
    for number, name in enumerate(distinct_names, start=1):
        if counts[abbreviations[name]] > 1 and abbreviations[name] != name:
            abbreviations[name] = _abbreviate_name(name, [], is_short_enough, f"#{number} ")
    return [abbreviations[name] for name in names]


def _abbreviate_name(
    name: str, names: Iterable[str], is_short_enough: Callable[[str], bool], prefix: str = ""
) -> str:
    text = prefix + name
    if is_short_enough(text):
        return text
    graphemes = _split_graphemes(name)
    shared_prefixes = [_get_common_prefix(name, other) for other in names if other != name]
    difference_index = len(_split_graphemes(max(shared_prefixes, key=len, default="")))
    length = len(graphemes)
    while length > MIN_LENGTH and not is_short_enough(text):
        length = length * 9 // 10
        text = prefix + _elide_graphemes(graphemes, length, difference_index)
    return text


def _elide_graphemes(graphemes: Sequence[str], length: int, kept_index: int) -> str:
    """Join `length` of `graphemes`: the first few, and either the last few or a middle part."""
    half_length = length // 2
    if not half_length <= kept_index < len(graphemes) - half_length:
        return "".join([*graphemes[:half_length], "…", *graphemes[-half_length:]])
    head_length = int(CONTEXT_FRACTION * length)
    start = max(head_length, kept_index - head_length // 2)
    middle = graphemes[start : start + length - head_length]
    return "".join([*graphemes[:head_length], "…", *middle, "…"])


def _get_common_prefix(first: str, second: str) -> str:
    equal_pairs = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    return "".join(character for character, _ in equal_pairs)


def _split_graphemes(text: str) -> list[str]:
    return list(map(str, iter_graphemes(text)))
