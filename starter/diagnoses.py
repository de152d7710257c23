"""Your answers to lesson 13. This file is read and never run, so write the values themselves.

Each answer is a kind of fault and its particulars, as the lesson lists them. For example:

    ("swapped_labels", ["coast", "street"])
    ("word_order", [12])
"""

# The id by which your course's site knows you. It selects your five cases.
STUDENT_ID = ""

diagnoses: dict[int, tuple[str, list[int | str]]] = {
    1: ("", []),
    2: ("", []),
    3: ("", []),
    4: ("", []),
    5: ("", []),
}
