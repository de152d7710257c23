"""Operate the marking page in Chromium. If SCREENSHOTS names a directory, save screenshots."""

import shutil
from pathlib import Path

import pytest

from tests.support.marking import launch_browser, open_marking_page
from tests.support.teaching import (
    build_answered_work,
    get_totals,
    read_output,
    replace_in_score_file,
    write_submissions,
)

pytestmark = [pytest.mark.slow, pytest.mark.browser, pytest.mark.xdist_group("marking_page")]

THOROUGH_ANSWER = r"""It still looks like a **street**, since $h_k = \frac{1}{N}\sum_i [w_i = k]$
ignores position. With tiles of side $ t $ and patches of side $p$, the unchanged fraction is

$$\left(\frac{t - p}{t}\right)^2$$

- tiles of 64: most patches keep their word
- tiles of 8: `every` patch crosses a cut
"""
MARKUP_ANSWER = """Markup <script>document.title = "ran"</script>
<img src="figures/x.png" onerror="document.title = 'ran'"> ![plot](figures/y.png)
[link](javascript:document.title='ran') $\\text{<img src=z.png>}$ <style>body{display:none}</style>
"""
ANSWERS = {
    "quill": THOROUGH_ANSWER,
    "rowan": "The cuts are new edges.",
    "sorrel": "The cuts  are new edges.",
    "tansy": MARKUP_ANSWER,
    "yarrow": "",
}


@pytest.fixture(scope="module")
def browser():
    with launch_browser() as browser:
        yield browser


@pytest.fixture
def grade_class(run_grade_mocked):
    """Grade a class whose code earns 20 points, and return the function that grades it again."""
    write_submissions(**{student: build_answered_work(text) for student, text in ANSWERS.items()})
    run_grade_mocked()
    return run_grade_mocked


def list_held_students(result):
    return [student for student, row in result.rows.items() if row["final"] == "no"]


def test_keys_mark_a_class_and_a_killed_server_loses_nothing(browser, grade_class):
    with open_marking_page(browser, "out", "ann") as page:
        page.find_answer("street")
        assert page.page.locator("#answer math").count() == 4
        assert page.page.evaluate("document.querySelector('#figures img').decode().then(() => 1)")
        assert "straddle" in page.get_text("#model-answer")
        page.write_comment("See <b>lesson 10</b> & 1 more")
        page.press_keys("Shift+2")
        page.save_screenshot("marking-light")
        page.press_keys("3")

        page.find_answer("new edges")
        assert "2 students" in page.get_text("#answer-details")
        page.press_keys("1", "u")
        assert "new edges" in page.get_text("#answer")
        assert page.get_text("#answer-status") == "Unmarked"
        page.add_item("Names <i>the cuts</i>", 0.25)
        page.press_keys("4")
        page.mark_remaining_answers(lambda text: "0")
        assert page.get_text("#summary-text") == "4 of 4 answers marked"
        page.edit_item(3, "Mentions <i>the cuts</i>", 0.75)
        page.save_screenshot("marking-summary")

        page.press_keys("]", "1", "1", "1", "0", "1")  # The last key has no answer left to mark.
        page.server.process.kill()
        page.server.process.wait()
        page.press_keys("u")
        assert "server has stopped" in page.get_text("#error")

        # Nothing that the students wrote was loaded or run, and no name reached the page.
        assert all(url.startswith(page.server.url) for url in page.requested_urls)
        assert not [url for url in page.requested_urls if url.endswith(("x.png", "y.png", "z.png"))]
        assert not [name for name in ANSWERS if name in page.page.content()]

    result = grade_class()
    expected = {"quill": 22, "rowan": 21.75, "sorrel": 21.75, "tansy": 21, "yarrow": 20}
    assert get_totals(result) == expected
    assert not list_held_students(result)
    assert "See &lt;b&gt;lesson 10&lt;/b&gt; &amp; 1 more" in read_output("feedback/quill.html")
    assert "Mentions &lt;i&gt;the cuts&lt;/i&gt; (+0.75)" in read_output("feedback/sorrel.html")


def test_markup_in_an_answer_is_shown_as_text(browser, grade_class):
    with open_marking_page(browser, "out", "ann", "--questions", "2.2") as page:
        assert page.page.locator("nav button").count() == 1
        page.find_answer("Markup")
        assert "<script>" in page.get_text("#answer")
        assert page.page.locator("#answer :is(script, img, a, style)").count() == 0
        # The policy is a second barrier: it blocks markup that rendering would have let through.
        directive = page.page.evaluate(
            """() => new Promise((resolve) => {
                document.addEventListener("securitypolicyviolation", resolve);
                document.getElementById("answer").innerHTML = '<p onclick="window.ran = 1">';
                document.querySelector("#answer p").click();
            }).then((event) => event.effectiveDirective)"""
        )
        assert directive == "script-src-attr"
        assert page.page.evaluate("window.ran") is None


def test_markers_on_separate_copies_see_and_resolve_conflicts(browser, grade_class):
    Path("assignment.toml").write_text('lessons = [2]\npoints."q2.2" = 0')
    replace_in_score_file("tansy,,", "tansy,0.5,")
    grade_class()
    shutil.copytree("out", "laptop", ignore=shutil.ignore_patterns(".*"))
    with (
        open_marking_page(browser, "out", "ann", color_scheme="dark") as ann,
        open_marking_page(browser, "laptop", "bo") as bo,
    ):
        ann.mark_remaining_answers(lambda text: "1" if "street" in text else "2")
        ann.find_answer("Markup")
        ann.press_keys("0")
        assert ann.get_text("#answer-status") == "Conflict"
        ann.edit_item(1, points=0.25)
        bo.find_answer("street")
        bo.press_keys("3")
        bo.edit_item(1, points=0.75)

        shutil.copy("laptop/marking/bo.jsonl", "out/marking")
        result = grade_class()
        assert list_held_students(result) == ["quill", "rowan", "sorrel", "tansy", "yarrow"]
        ann.wait_for_text("#rubric", "different points")
        ann.save_screenshot("marking-spreadsheet-conflict")
        ann.click_button("Use marks.csv: 0.5")
        ann.find_answer("street")
        ann.save_screenshot("marking-dark")
        ann.click_button("bo: 0.75 points")
        assert list_held_students(grade_class()) == ["quill"]
        ann.click_button("bo: Explains")

    result = grade_class()
    assert not list_held_students(result)
    expected = {"quill": 20.5, "rowan": 20.75, "sorrel": 20.75, "tansy": 20.5, "yarrow": 20.75}
    assert get_totals(result) == expected


def test_mark_that_arrives_while_reading_is_not_overwritten(browser, grade_class):
    with (
        open_marking_page(browser, "out", "ann") as ann,
        open_marking_page(browser, "out", "bo") as bo,
    ):
        ann.press_keys("1")
        bo.wait_for_text("nav [aria-current=true]", "1 / 4")
        bo.press_keys("0")
        assert "ann and bo" in bo.get_text("#conflicts")
    with open_marking_page(browser, "out", "cy") as cy:  # Starts where nobody has been.
        assert "2.2" in cy.get_text("#question-heading")
