import os
import pickle
import sys

import numpy as np
import pytest

from scenewords import Implementation, ScenewordsError, run


def create_implementation(directory, **modules):
    for name, code in modules.items():
        path = directory / f"{name.replace('__', '/')}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)
    return Implementation.load(directory)


@pytest.mark.parametrize(
    "code",
    [
        "from .vocabulary import X",
        "from . import vocabulary; X = vocabulary.X",
        "from vocabulary import *",
        "import vocabulary as v; X = v.X",
        "from starter.vocabulary import X",
        "from starter import vocabulary; X = vocabulary.X",
        "import starter.vocabulary; X = starter.vocabulary.X",
        "import tools.extra; X = tools.extra.X",
        "from tools import extra; X = extra.X",
    ],
)
def test_sibling_imports_resolve_inside_their_directory(tmp_path, code):
    implementations = [
        create_implementation(
            tmp_path / name,
            vocabulary=f"X = {name!r}",
            tools__extra="from vocabulary import X",
            baselines=f"{code}\ndef f(): return X",
        )
        for name in ("a", "b")
    ]
    assert [impl.call("baselines.f") for impl in implementations] == ["a", "b"]
    assert not {"vocabulary", "tools"} & set(sys.modules)


def test_edit_changes_new_snapshots_only(tmp_path):
    old = create_implementation(tmp_path, vocabulary="def f(): return 1")
    assert old.call("vocabulary.f") == 1
    stat_result = (tmp_path / "vocabulary.py").stat()
    (tmp_path / "vocabulary.py").write_text("def f(): return 2")
    os.utime(tmp_path / "vocabulary.py", ns=(stat_result.st_atime_ns, stat_result.st_mtime_ns))
    assert Implementation.load(tmp_path).call("vocabulary.f") == 2
    assert pickle.loads(pickle.dumps(old)).call("vocabulary.f") == 1


def test_syntax_error_affects_only_its_module(tmp_path):
    impl = create_implementation(
        tmp_path, vocabulary="x = 1\ndef f(:", evaluation="def f(): return 1"
    )
    assert impl.call("evaluation.f") == 1
    with pytest.raises(ScenewordsError, match=r"vocabulary\.py:2 with SyntaxError"):
        impl.call("vocabulary.f")


def test_default_is_solutions_else_starter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("starter", "solutions"):
        create_implementation(tmp_path / name, vocabulary="")
        assert Implementation.load().directory == (tmp_path / name).resolve()


@pytest.mark.parametrize(
    ("module", "code", "message"),
    [
        (
            "vocabulary",
            "def squared_distances(a, b): raise NotImplementedError",
            "finish squared_distances first",
        ),
        ("vocabulary", "def kmeans(*_): return 1 / 0", r"vocabulary.py:\d+ with ZeroDivision"),
        ("vocabulary", "def kmeans(p, n, *_): return p[:n] * np.nan", "kmeans .* NaN"),
        ("histograms", "def nearest_words(d, v): return np.full(len(d), len(v))", "0 to 11"),
        ("histograms", "def word_histogram(w, n): return 0", r"shape \(\) instead of \(12,\)"),
        ("histograms", "def word_histogram(w, n): pass", "word_histogram .* NoneType"),
        ("classifiers", "def train_one_vs_all(f, *_): f *= 2", "read-only"),
    ],
)
def test_run_rejects_invalid_results_and_names_the_function(
    implementation_copy, dataset_directory, module, code, message
):
    implementation_copy.append(module, code)
    with pytest.raises(ScenewordsError, match=message):
        run(data=dataset_directory, impl=implementation_copy.directory, settings={"words": 12})


def test_run_calls_the_given_implementation(implementation_copy, dataset_directory):
    implementation_copy.append(
        "classifiers", "def predict_classes(f, w, b): return [[2.0]] * len(f)"
    )
    result = run(data=dataset_directory, impl=implementation_copy.directory, settings={"words": 12})
    np.testing.assert_array_equal(result.confusion, [[0, 0, 3]] * 3)
