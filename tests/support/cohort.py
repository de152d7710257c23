"""A synthetic class, as a Canvas download. Each student profile has a known total."""

import json
from base64 import b64encode
from io import BytesIO
from itertools import cycle, islice
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from PIL import Image

from scenewords.course.notebook_format import get_tags
from scenewords.course.stubs import create_stubs
from scenewords.grading.cases import read_pack
from tests.support.answers import read_answers
from tests.support.course import COURSE, EXERCISES, LESSONS
from tests.support.paths import ROOT

DOUBLE_LOOP_BODY = (
    "return [np.argmin([sum((x - w.astype(float)) ** 2) for w in args[1]]) for x in args[0]]"
)
CORE_MODULE_FILES = sorted(
    {exercise.file for exercise in EXERCISES.values() if exercise.lesson in LESSONS[:6]}
)


def build_solved_sources(**appended_code):
    """Return the core modules of the solutions, with `appended_code` added by module name."""
    files = {
        name: (ROOT / "solutions" / name).read_text(encoding="utf-8") for name in CORE_MODULE_FILES
    }
    return files | {
        f"{name}.py": f"{files[f'{name}.py']}\n{code}\n" for name, code in appended_code.items()
    }


def build_stubs():
    return {
        name: text
        for name, text in create_stubs(ROOT / "solutions").items()
        if name in CORE_MODULE_FILES
    }


def build_sources_with_answers(**answer_names):
    """Return the solutions, with some exercises replaced by answers of tests/grading/answers."""
    appended_code = {}
    for name, answer_name in answer_names.items():
        source, _ = read_answers(name)[answer_name]
        appended_code[EXERCISES[name].module] = source
    return build_solved_sources(**appended_code)


def build_sources_with_body(name, body):
    """Return the solutions, with `body` as exercise `name`. It may call the original, `solved`."""
    code = f"def {name}(*args, solved={name}):\n    {body}"
    return build_solved_sources(**{EXERCISES[name].module: code})


def build_lookup_table_sources():
    """Return the solutions, with a `word_histogram` that looks up the visible cases."""
    table = {
        (str(case.args["words"].tolist()), case.args["n_words"]): case.expected.tolist()
        for case in read_pack(COURSE, "word_histogram")
    }
    return build_sources_with_body(
        "word_histogram", f"return {table}.get((str(args[0].tolist()), args[1]), [0])"
    )


def prefix_paths(directory, files):
    return {f"{directory}/{name}": contents for name, contents in files.items()}


def build_zip(files):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return file.getvalue()


def write_files(directory, files):
    for name, contents in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return directory


def encode_random_png(side_length=8):
    file = BytesIO()
    Image.fromarray(
        np.random.default_rng(0).integers(0, 256, (side_length, side_length), "B")
    ).save(file, "png")
    return b64encode(file.getvalue()).decode()


def build_answered_notebook(lesson, text, figure=None, data="sample"):
    """Return a notebook as it is saved after a run, with `text` under each question."""
    notebook = json.loads((ROOT / "notebooks" / f"{lesson}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        if "answer" in get_tags(cell):
            cell["source"] = text
        elif cell["cell_type"] == "code":
            banner = {"text/plain": f"Data: {data}, 9 images"}
            output_data = (
                banner
                if "setup" in get_tags(cell)
                else {"image/png": figure or encode_random_png()}
            )
            cell["outputs"] = [{"output_type": "display_data", "data": output_data, "metadata": {}}]
    return json.dumps(notebook)


def _build_correct_profiles():
    """Correct answers in several styles. Most students would call scikit-learn."""
    return {
        "reference": build_solved_sources(),
        "sklearn": build_sources_with_answers(train_one_vs_all="right_linear_svc"),
        "loops": build_sources_with_answers(
            train_one_vs_all="right_hinge", nearest_words="right_loop", knn_predict="right_loop"
        ),
    }


def _build_incorrect_profiles():
    """Return the code and the total of each profile."""
    return {
        "stretched": (build_sources_with_answers(word_histogram="wrong_stretched_bins"), 90),
        "rawcounts": (build_sources_with_answers(word_histogram="wrong_raw_counts"), 90),
        "zeronorm": (
            build_sources_with_answers(word_histogram="wrong_empty"),
            97,
        ),  # Loses the edge cases.
        "removedcall": (build_sources_with_answers(tiny_image="wrong_antialias"), 94),
        "kernel": (build_sources_with_answers(train_one_vs_all="wrong_kernel"), 86),
        "transposed": (
            build_sources_with_answers(squared_distances="wrong_way_round"),
            90,
        ),  # Penalised once.
        "threeaxes": (
            build_sources_with_answers(nearest_words="wrong_three_axes"),
            98,
        ),  # Loses the large case.
        "library": (build_sources_with_answers(kmeans="wrong_library"), 84),
        "syntax": (build_solved_sources(evaluation="def oops(:"), 86),
        "readsinput": (build_sources_with_body("confusion_matrix", "input('Go on?')"), 92),
        "crashes": (build_sources_with_body("confusion_matrix", "import os; os._exit(0)"), 92),
        "prints": (
            build_sources_with_body("predict_classes", "print('<b>' * 9999); return solved(*args)"),
            100,
        ),
        "lookuptable": (build_lookup_table_sources(), 90),
        "untouched": (build_stubs(), 0),
    }


def _build_slow_profiles():
    return {
        "doubleloop": (build_sources_with_body("nearest_words", DOUBLE_LOOP_BODY), 98),
        "hangs": (build_sources_with_body("predict_classes", "any(iter(int, 1))"), 94),
    }


def _build_packaging_profiles():
    """Return the upload, the status and the total of each profile."""
    ignored_files = {"__MACOSX/starter/._vocabulary.py": b"\0", ".venv/lib/histograms.py": "1 / 0"}
    tampered_pack = {"course/packs/kmeans.pack": COURSE.packs["medoids"]}
    two_attempts = prefix_paths("attempt1", build_stubs()) | prefix_paths(
        "attempt2", build_solved_sources()
    )
    return {
        "nested": (
            build_zip(
                prefix_paths("hw/final/starter", build_solved_sources())
                | ignored_files
                | tampered_pack
            ),
            "graded",
            100,
        ),
        "twoattempts": (build_zip(two_attempts), "graded", 100),
        "unsafepath": (
            build_zip(prefix_paths("starter", build_solved_sources()) | {"../../x.py": ""}),
            "refused",
            0,
        ),
        "damaged": (build_zip(build_solved_sources())[:900], "refused", 0),
        "reportonly": (build_zip({"report.pdf": "%PDF"}), "no code", 0),
    }


def write_class_download(path, student_count, notebooks=None):
    """Write the download. Return each student's profile, status and total, and each profile's code.

    Every 100 students include two of each slow profile and three of each other faulty one. The
    remaining 39 are correct.
    """
    correct = {profile: (files, 100) for profile, files in _build_correct_profiles().items()}
    incorrect = _build_incorrect_profiles()
    slow = _build_slow_profiles()
    packaging = _build_packaging_profiles()
    code_profiles = correct | incorrect | slow
    uploads = packaging | {
        profile: (build_zip(prefix_paths("starter", files) | (notebooks or {})), "graded", total)
        for profile, (files, total) in code_profiles.items()
    }
    fast = [*correct, *incorrect, *packaging]
    profiles = (fast + list(slow)) * 2 + fast + list(correct) * 10
    expected = {}
    with ZipFile(path, "w") as download:
        for user_id, profile in enumerate(islice(cycle(profiles), student_count), 1000):
            contents, status, total = uploads[profile]
            download.writestr(f"{profile}_{user_id}_7{user_id}_submission.zip", contents)
            expected[f"{profile}_{user_id}"] = profile, status, total
    return expected, {profile: files for profile, (files, _) in code_profiles.items()}
