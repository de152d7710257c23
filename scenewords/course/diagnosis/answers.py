"""Read a student's diagnoses.py as literals. The file is parsed, and never run."""

import ast
import re
import warnings
from dataclasses import dataclass, field

from scenewords.course.diagnosis.faults import CLASSES, FAULT_KINDS, Diagnosis
from scenewords.course.diagnosis.pool import CASE_NUMBERS
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error
from scenewords.utils.text import decode_source, escape_control_characters

ANSWERS_FILE = "diagnoses.py"
MAX_SOURCE_LENGTH = 100_000
MAX_TEXT_LENGTH = 100  # Of an id, a kind or one particular.
# Calls that only convert a literal. NumPy's `repr` puts them around a value.
CONVERSION_NAME = re.compile(r"(as)?array|list|tuple|(frozen)?set|sorted|str_?|(u?int|float)\d*")
ENTRY_START = r"""[ \t]*(?:["']?(\d)["']?[ \t]*:|diagnoses\[(\d)\][ \t]*=)"""
# The text of one entry: up to the next entry, or a line that closes the dict or starts a statement.
ENTRY = re.compile(rf"(?ms)(?:^|(?<=\{{)){ENTRY_START}(.*?)(?=^{ENTRY_START}|^[}}\w]|\Z)")
ID_LINE = re.compile(r"(?m)^[ \t]*STUDENT_ID\b[^=\n]*=([^#\n]*)")
ANSWER_FORMAT = '("kind", [particulars])'


@dataclass
class AnswerSheet:
    """What diagnoses.py says. A case in neither `diagnoses` nor `errors` is unanswered."""

    student_id: str = ""
    diagnoses: dict[int, Diagnosis] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)
    file_error: str = ""

    def format_status(self, number: int) -> str:
        """Describe the format of one case's answer. It says nothing about correctness."""
        if number in self.errors:
            return f"Case {number}: malformed. {self.errors[number]}"
        if number in self.diagnoses:
            return f"Case {number}: read as {self.diagnoses[number].format_literal()}."
        return f"Case {number}: no answer."

    def format_result(self, number: int, expected: Diagnosis) -> str:
        """Add whether the answer is `expected`, without revealing that diagnosis."""
        status = self.format_status(number)
        if number not in self.diagnoses:
            return status
        return f"{status} {format_comparison(self.diagnoses[number], expected)}"


def format_comparison(answer: Diagnosis, expected: Diagnosis) -> str:
    if answer == expected:
        return "Correct."
    if answer.kind == expected.kind:
        return "The kind is right, but the particulars are not."
    return "The fault is of another kind."


def parse_diagnosis(literal: str) -> Diagnosis | None:
    """Parse the text of one answer. Return None if it is empty, and raise if it is malformed."""
    sheet = parse_answer_sheet(f"diagnoses[1] = {literal}".encode())
    if error := sheet.errors.get(1, sheet.file_error):
        raise ScenewordsError(error)
    return sheet.diagnoses.get(1)


def parse_answer_sheet(source: bytes) -> AnswerSheet:
    """Parse the contents of diagnoses.py. A malformed answer affects only its own case."""
    text = _replace_typography(decode_source(source))
    if len(text) > MAX_SOURCE_LENGTH:
        return AnswerSheet(file_error=f"{ANSWERS_FILE} exceeds {MAX_SOURCE_LENGTH:,} characters.")
    sheet = AnswerSheet()
    try:
        statements = _parse_source(text)
    except ScenewordsError as error:
        sheet.file_error = f"{ANSWERS_FILE} is not valid Python, so each entry was read alone. "
        sheet.file_error += str(error)
        statements = _recover_statements(text, sheet)

    entries: dict[int, list[ast.expr]] = {}
    for target, value in _list_assignments(statements):
        match target:
            case ast.Name("STUDENT_ID"):
                sheet.student_id = _read_student_id(value, text)
            case ast.Name("diagnoses"):
                entries = _read_entries(value, sheet)
            case ast.Subscript(ast.Name("diagnoses"), key):
                if number := _read_case_number(key, sheet):
                    entries[number] = [value]

    for number, nodes in entries.items():
        try:
            diagnoses = {diagnosis for node in nodes if (diagnosis := _read_diagnosis(node))}
            if len(diagnoses) > 1:
                raise ScenewordsError("It has several different answers. Keep one.")
            if diagnoses:
                sheet.diagnoses[number] = diagnoses.pop()
        except ScenewordsError as error:
            sheet.errors[number] = str(error)
    for number in sheet.errors:
        sheet.diagnoses.pop(number, None)
    return sheet


def _replace_typography(text: str) -> str:
    """Undo a word processor's curly quotes and non-breaking spaces."""
    text = re.sub("[\u2018\u2019]", "'", re.sub("[\u201c\u201d]", '"', text))
    return text.replace("\xa0", " ")


def _parse_source(text: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except SyntaxError as error:
        raise ScenewordsError(f"Line {error.lineno or 1}: {error.msg}.") from None
    except MemoryError, RecursionError:
        raise ScenewordsError("It is nested too deeply.") from None


def _recover_statements(text: str, sheet: AnswerSheet) -> list[ast.stmt]:
    """Parse each entry of an invalid file alone. Record the id, and invalid entries, in `sheet`."""
    for value in ID_LINE.findall(text):  # Such as 00123, which is not a valid integer.
        sheet.student_id = _sanitize_text(value.strip(" \t\"'"))
    statements = []
    for dict_key, subscript, value, *_ in ENTRY.findall(text):
        number = int(dict_key or subscript)
        try:
            [statement] = _parse_source(f"diagnoses[{number}] = ({value}\n)")
            statements.append(statement)
        except ValueError:
            sheet.errors[number] = "It is not valid Python. Check its commas, quotes and brackets."
    return statements


def _list_assignments(statements: list[ast.stmt]) -> list[tuple[ast.expr, ast.expr]]:
    assignments = []
    for statement in statements:
        match statement:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                assignments.append((target, value))
    return assignments


def _read_student_id(node: ast.expr, text: str) -> str:
    """Return a literal's value. An id without quotes, such as ab12, is taken as it is written."""
    if isinstance(node, ast.Constant):
        return "" if node.value in (None, Ellipsis) else _read_text(node)
    return _sanitize_text(ast.get_source_segment(text, node) or "")


def _read_entries(node: ast.expr, sheet: AnswerSheet) -> dict[int, list[ast.expr]]:
    """Return the answers in the value of `diagnoses`, by case number. A dict may repeat a key."""
    entries: dict[int, list[ast.expr]] = {}
    match node:
        case ast.Dict(keys, values):
            for key, value in zip(keys, values, strict=True):
                if number := _read_case_number(key, sheet):
                    entries.setdefault(number, []).append(value)
        case ast.List(values) | ast.Tuple(values) if len(values) == len(CASE_NUMBERS):
            entries = {number: [value] for number, value in zip(CASE_NUMBERS, values, strict=True)}
        case _:
            sheet.file_error = f"diagnoses must be a dict such as {{1: {ANSWER_FORMAT}}}."
    return entries


def _read_case_number(key: ast.expr | None, sheet: AnswerSheet) -> int | None:
    text = _read_text(key) if isinstance(key, ast.Constant) else ""
    match = re.fullmatch(r"(?i)(?:case)?[ _]*(\d)", text)
    if match and int(match[1]) in CASE_NUMBERS:
        return int(match[1])
    sheet.file_error = f"The keys of diagnoses must be 1 to {CASE_NUMBERS[-1]}, not '{text}'."
    return None


def _read_diagnosis(node: ast.expr) -> Diagnosis | None:
    """Return the answer in `node`, or None if it is empty."""
    values = [value for value in _flatten_literal(node) if value]
    if not values:
        return None
    name = re.sub(r"[\s_-]+", "_", values[0].lower()).replace("normalization", "normalisation")
    if name not in FAULT_KINDS:
        raise create_unknown_name_error("kind of fault", _sanitize_text(values[0]), FAULT_KINDS)
    kind = FAULT_KINDS[name]
    tokens = re.findall(r"[^\s,\[\]]+", " ".join(values[1:]))
    particulars = {_read_particular(token, name) for token in tokens}
    if len(particulars) != kind.particular_count:
        expected = f"{kind.particular_count} {kind.unit}"
        raise ScenewordsError(f"{name} needs {expected}, not {len(particulars)}.")
    return Diagnosis(name, tuple(sorted(particulars)))


def _read_particular(token: str, name: str) -> int:
    kind = FAULT_KINDS[name]
    if re.fullmatch(r"-?\d{1,9}(\.0*)?", token) and int(float(token)) in kind.values:
        return int(float(token))
    if kind.unit != "classes":
        raise ScenewordsError(
            f"The {kind.unit} of {name} must be from {kind.values[0]} to {kind.values[-1]}, "
            f"without a fraction, not {token[:MAX_TEXT_LENGTH]}."
        )
    if token.lower() not in CLASSES:
        raise create_unknown_name_error("class", token[:MAX_TEXT_LENGTH], CLASSES)
    return CLASSES.index(token.lower())


def _flatten_literal(node: ast.expr) -> list[str]:
    """Return the text of each scalar in `node`, in order. A bare name counts as its text."""
    match node:
        case ast.Constant(value) if value is None or value is Ellipsis:
            return []
        case ast.Constant(str() as text):
            return [escape_control_characters(" ".join(text.split()))]
        case ast.Constant():
            return [_read_text(node)]
        case ast.UnaryOp(ast.USub(), ast.Constant() as operand):
            return [f"-{_read_text(operand)}"]
        case ast.Name(name) if name.lower() in (*FAULT_KINDS, *CLASSES):
            return [name]
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [text for item in items for text in _flatten_literal(item)]
        case ast.Dict(keys, values):  # {"kind": ..., "particulars": ...}, in either order.
            pairs = sorted(zip(keys, values, strict=True), key=lambda pair: not _is_kind(pair[0]))
            return [text for _, value in pairs for text in _flatten_literal(value)]
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [argument, *_]):
            if CONVERSION_NAME.fullmatch(name):
                return _flatten_literal(argument)
    raise ScenewordsError(
        f"The file is never run, so write {ANSWER_FORMAT} with the values themselves, not a "
        "variable or a calculation."
    )


def _is_kind(key: ast.expr | None) -> bool:
    return isinstance(key, ast.Constant) and key.value == "kind"


def _read_text(node: ast.expr) -> str:
    try:
        return _sanitize_text(str(ast.literal_eval(node)))
    except ValueError:  # An integer with too many digits for `str`.
        return "?"


def _sanitize_text(text: str) -> str:
    return escape_control_characters(" ".join(text.split())[:MAX_TEXT_LENGTH])
