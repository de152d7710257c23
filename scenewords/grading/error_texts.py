"""Explain an exception of the submission, by its type, message and line."""

import re
from collections.abc import Collection, Mapping

from scenewords.grading.call_result import CallResult

# Explanations, by a pattern to search for in "ExceptionType: message | the line that raised".
ERROR_EXPLANATIONS = {
    r"numpy' has no attribute '(float|int|bool|object)'": r"NumPy has removed np.\1. Use \1.",
    r"`np\.NaN` was removed": "NumPy has removed np.NaN. Use np.nan.",
    r"`np\.(Inf|Infinity|infty)` was removed": r"NumPy has removed np.\1. Use np.inf.",
    r"numpy' has no attribute 'product'": "NumPy has removed np.product. Use np.prod.",
    r"numpy' has no attribute 'trapz'": "NumPy has removed np.trapz. Use np.trapezoid.",
    r"attribute 'ANTIALIAS'": "Pillow has removed Image.ANTIALIAS. Use Image.Resampling.LANCZOS.",
    r"Error: .*imresize": "SciPy has removed imresize. Use the resize method of a Pillow image.",
    r"^IndexError: (invalid index to scalar|too many indices).*\bmode\b": (
        "scipy.stats.mode no longer keeps the axis that it reduces, so one [0] is too many. "
        "np.bincount or np.unique count votes too."
    ),
    r"Argument `a` is not recognized as numeric|^TypeError.*\bmode\(": (
        "scipy.stats.mode takes only numbers now. Use np.unique with return_counts=True."
    ),
    r"coef_.* (linear kernel|no attribute)|no attribute 'coef_'": (
        "Only a linear SVM has weights, and SVC has a non-linear (RBF) kernel by default."
    ),
    r"circular import": (
        "Two of your modules import each other, so neither can finish loading. Move the import "
        "in the earlier lesson's module into the function that needs it."
    ),
    r"'list' object has no attribute|list indices must be .* not tuple": (
        "A list is being used as an array. np.asarray converts it."
    ),
    r"'numpy.ndarray' object has no attribute 'squared_distances'": (
        "Here `vocabulary` is the argument, which shadows the module. Import the function by name."
    ),
    r"Cannot handle this data type": (
        "Pillow does not take every type of array. Convert the image to np.float32 first."
    ),
    r"score was called more than": (
        "Your search is in an infinite loop, or tries far too many subsets. A removal must be "
        "strictly above the record of the smaller size, and must then become that record."
    ),
    r"holds a candidate twice": "Try only the candidates that are not yet members.",
    r"index 255 is out of bounds .* size 255\b|shapes \(25(5,\) \(256|6,\) \(255),\)": (
        "Grey levels run from 0 to 255, so there are 256 of them, and you have 255 bins. "
        "np.histogram needs 257 edges to make 256 bins."
    ),
    r"kth\(=\d+\) out of bounds": (
        "np.argpartition and np.partition take an index, counted from 0. For the k smallest, "
        "give them k - 1: index k is out of bounds when k is the array's length."
    ),
    r"bitwise_xor|operand type\(s\) for \^": "In Python a power is written **, not ^.",
    r"truth value of an array": (
        "`if`, `and`, `or`, max() and min() take single values. For arrays use np.where, & and |, "
        "np.maximum, or reduce them with .any() or .all()."
    ),
    r"as indices must be of integer|are valid indices|slice indices must be integers": (
        "An index must be an integer. / and np.floor give floats; use // or .astype(int)."
    ),
    r"float\d*' object cannot be interpreted as an integer": (
        "A size must be an integer. / and np.sqrt give floats; use // or int()."
    ),
    r"Cannot interpret '\d+' as a data type": "A shape is one tuple, as in np.zeros((n, m)).",
    r"^EOFError": "Nobody can type while checks run. Remove the call to input().",
    r"^BdbQuit": "Nobody can type while checks run. Remove the call to the debugger.",
    r"^SystemExit": "exit() ends the whole program. Use `return` to leave a function.",
    r"Cannot cast ufunc .* to dtype\('u?int": (
        "An integer array cannot hold the result of this in-place operation. Convert it to float "
        "first."
    ),
}
# What an exception means, where that leaves its cause open. The patterns are matched as above.
ERROR_DESCRIPTIONS = {
    r"inhomogeneous|must have the same shape|dimensions except for the concatenation axis": (
        "The arrays that you combine have different lengths, and an array's rows cannot. Check "
        "the length of each, or process them one at a time."
    ),
    r"index ([1-9]\d*) is out of bounds for axis \d+ with size \1\b": (
        r"Index \1 is one past the end: indices start at 0, so the last is the size minus 1."
    ),
    r"size 0\b|empty sequence|zero-size array|at least one array|iterable argument is empty": (
        "An array or a list is empty here, and this operation needs an element. Handle that first."
    ),
    r"shapes \((\d+),\d+\) \(\1,\)": (
        "Broadcasting aligns the last axes, so a flat array is matched with the columns. For one "
        "value per row, use keepdims=True or [:, None]."
    ),
    r"could not broadcast input array": (
        "The array that you assign to was allocated with another size than the value has."
    ),
    r"mismatch in its core dimension|not aligned": (
        "In x @ y, the last axis of x must be as long as the first of y."
    ),
    r"Cannot cast array data from dtype\('float.*bincount": (
        "np.bincount takes only integers. / and np.floor give floats; use .astype(int)."
    ),
    r"(too deep|negative elements).*bincount": (
        "np.bincount takes a flat array of integers, none of them negative."
    ),
    r"^KeyError": "The dictionary has no entry for this key yet. Store one before you read it.",
    r"^ZeroDivisionError": "The divisor is 0 for this input. Handle that before you divide.",
    r"^UnboundLocalError": "No branch or iteration assigned this variable for this input.",
    r"larger sample than population": (
        "You draw more items without replacement than there are. Handle that case separately."
    ),
    r"'numpy.ndarray' object is not callable": "Index an array with [], not with ().",
    r"Python integer -?\d+ out of bounds for": (
        "The array's integer type cannot hold this number. Convert the array to a wider type."
    ),
}
MISSING_IMPORT_MESSAGE = (
    "Import it at the top of this file, from the module that has it: from .MODULE import {}"
)


def explain_error(call_result: CallResult, error_line: str, exercise_names: Collection[str]) -> str:
    """Return the explanation of the call's exception, or '' if it matches no known pattern."""
    if error := call_result.error:
        undefined = re.search(r"name '(\w+)' is not defined", error.message)
        if undefined and undefined[1] in exercise_names:
            return MISSING_IMPORT_MESSAGE.format(undefined[1])
    return _match_error(ERROR_EXPLANATIONS, call_result, error_line)


def describe_error(call_result: CallResult, error_line: str) -> str:
    """Return what the call's exception means, or '' if it matches no known pattern."""
    return _match_error(ERROR_DESCRIPTIONS, call_result, error_line)


def _match_error(texts: Mapping[str, str], call_result: CallResult, error_line: str) -> str:
    """Return the first of `texts` whose pattern matches the call's exception; else ''."""
    if error := call_result.error:
        subject = f"{error.type_name}: {error.message} | {error_line}"
        for pattern, text in texts.items():
            if match := re.search(pattern, subject, re.DOTALL):
                return match.expand(text)
    return ""
