"""Debugging a student's function from a lesson, in a real kernel."""

import pytest

from tests.support.kernel import start_kernel

pytestmark = pytest.mark.slow

SOURCE = '''\
import numpy as np


def word_histogram(words, n_words):
    """My own docstring."""
    counts = np.bincount(words, minlength=n_words)
    {}
    return counts
'''
IMPORT = "from starter.histograms import word_histogram"
CALL = "word_histogram([1, 1], 3)"


@pytest.fixture
def save_line(workspace):
    """Save a `word_histogram` with the given line 7, and return the file's path."""

    def save_line(line):
        path = workspace / "starter" / "histograms.py"
        path.write_text(SOURCE.format(line))
        return path

    return save_line


@pytest.fixture
def kernel(workspace, save_line):
    save_line("pass")
    with start_kernel(workspace / "notebooks") as kernel:
        setup = 'from scenewords.notebook import Lesson; lesson = Lesson("00_start")'
        assert kernel.run_cell(f"{setup}; my = lesson.code").status == "ok"
        yield kernel


def test_imported_function_follows_edits_and_works_with_pdb(kernel, save_line):
    assert kernel.run_cell(f"{IMPORT}\n{CALL}").text == "array([0, 2, 0])"
    save_line("print('edited')")
    assert kernel.run_cell(f"{CALL};").text == "edited\n"
    save_line("oops(")
    assert "SyntaxError" in kernel.run_cell(CALL).text

    save_line("counts[n_words] = 1")
    traceback = kernel.run_cell(CALL).text
    assert "histograms.py:7" in traceback
    assert "----> 7 counts[n_words] = 1\n" in traceback
    assert "^[" not in traceback
    assert "sum 2" in kernel.run_cell("%debug", "p f'sum {counts.sum()}'", "q").text

    save_line("breakpoint()")
    assert "sum 2" in kernel.run_cell(CALL, "p f'sum {counts.sum()}'", "c").text


def test_lesson_shows_and_debugs_the_failing_case(kernel):
    assert 'lesson.debug("word_histogram")' in kernel.run_cell('lesson.check("02")').text
    output = kernel.run_cell('lesson.get_failing_case("word_histogram")')
    assert "[3]  expected 0.5, got 2" in output.text
    assert len(output.images) == 1

    output = kernel.run_cell('lesson.debug("word_histogram")', "n", "p counts.tolist()", "c")
    assert "histograms.py(6)word_histogram()" in output.text
    assert "[0, 0, 0, 2, 1, 0, 0, 1, 0, 0]" in output.text
    assert output.status == "ok"
    output = kernel.run_cell('lesson.debug("subtract_row_means")', "n", "p means", "q")
    assert "array([ 2., 20.,  5.])" in output.text
    assert output.status == "ok"

    assert "word_histogram(words, n_words)" in kernel.run_cell("my.word_histogram?").text

    output = kernel.run_cell('lesson.hint("kmeans", 9)')
    assert (output.status, output.text) == ("error", "There are hints 1 to 3, and no hint 9.\n")


def test_jupyterlab_debugger_stops_at_a_breakpoint_in_the_file(kernel, save_line):
    path = str(save_line("counts *= 2"))
    kernel.send_debug_request("initialize", clientID="jupyterlab", adapterID="python")
    kernel.send_debug_request("attach")
    kernel.send_debug_request("setBreakpoints", source={"path": path}, breakpoints=[{"line": 7}])
    kernel.send_debug_request("configurationDone")
    kernel.client.execute(f"{IMPORT}\n{CALL}")
    thread_id = kernel.wait_for_debug_event("stopped")["threadId"]
    frame = kernel.send_debug_request("stackTrace", threadId=thread_id)["stackFrames"][0]
    assert (frame["source"]["path"], frame["line"]) == (path, 7)
    value = kernel.send_debug_request("evaluate", expression="n_words", frameId=frame["id"])
    assert value["result"] == "3"

    kernel.send_debug_request("setBreakpoints", source={"path": path}, breakpoints=[])
    kernel.send_debug_request("continue", threadId=thread_id)
    assert "1110" in kernel.run_cell('lesson.debug("word_histogram")', "p 111 * n_words", "q").text
    save_line("breakpoint()")
    kernel.client.execute(CALL)
    kernel.wait_for_debug_event("stopped")
    frame = kernel.send_debug_request("stackTrace", threadId=thread_id)["stackFrames"][0]
    assert frame["source"]["path"] == path

    kernel.send_debug_request("continue", threadId=thread_id)
    kernel.send_debug_request("disconnect", restart=False, terminateDebuggee=False)
    assert "333" in kernel.run_cell(CALL, "p 111 * n_words", "c").text
