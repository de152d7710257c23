"""Students' Markdown and LaTeX become inert HTML."""

import pytest
from bs4 import BeautifulSoup

from scenewords.teaching.marking.rendering import render_markdown


def parse_markdown(text):
    return BeautifulSoup(render_markdown(text), "html.parser")


@pytest.mark.parametrize(
    "text",
    [
        "<script>1</script>",
        "a <img src=x onerror=1> <!-- b -->",
        "![<b>](x.png) [a](javascript:1) <https://example.invalid>",
        "[a][b]\n\n[b]: x.html",
        r"$\text{<img src=x>}$ $$\operatorname{<b>}$$",
        r"$\href{x}{y}$ $\unknown <img src=x>$",
        '```"><img src=x>\n<b>\n```',
    ],
)
def test_markup_creates_no_active_element(text):
    soup = parse_markdown(text)
    inert_tags = {"p", "em", "code", "pre", "math", "mtext", "mi", "mrow", "mspace"}
    assert {tag.name for tag in soup.find_all()} <= inert_tags
    assert {name for tag in soup.find_all() for name in tag.attrs} <= {"class", "display"}


@pytest.mark.parametrize("text", [r"$\frac{a_1}{b_2}$", r"$ \frac a b $", "$$\n\\frac12\n$$"])
def test_formula_becomes_mathml(text):
    assert parse_markdown(text).select("math mfrac")


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{kept$",
        "\ud800 $\ud800$ kept",
        "costs $5, or $6 if kept",
        "> " * 2000 + "kept",
        "$" + "{" * 9000 + "kept" + "}" * 9000 + "$",
        "$" + r"\sqrt" * 190 + r"\text{kept}$",
        r"$\def\a{\a\a}\a kept$",
    ],
    ids=range(7),
)
def test_malformed_text_is_still_shown(text):
    assert "kept" in parse_markdown(text).get_text()
