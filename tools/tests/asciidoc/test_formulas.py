"""The LaTeX that authors write for MathJax is typeset."""

import pytest
from bs4 import BeautifulSoup
from syclspec.site.formulas import to_html


def typeset(latex):
    return BeautifulSoup(to_html(latex, is_block=True), "html.parser")


def symbols(element):
    return "".join(element.text.split())


@pytest.mark.parametrize(
    ("latex", "selector", "parts"),
    [
        (r"\begin{align*} a &= b \label{x} \\[2pt] c &= d \nonumber \end{align*}", "mtr", ["a=b", "c=d"]),
        (r"\begin{array}{l|r} a & b \\ \hline c & d \end{array}", "mtd", ["a", "b", "c", "d"]),
        (r"\begin{equation}{a} \lt b \tag{1}\end{equation}", "mtd", ["a<b(1)"]),
        (r"\(a \mathbin{\&} \big( b \dots\)", "math", ["a&(b…"]),
        (r"\frac12 + {a \over b}", "mfrac > *", ["1", "2", "a", "b"]),
        (r"\text{wg\_size}", "mtext", ["wg_size"]),
        (r"a \textbf{b} c", "[style='font-weight: bold']", ["b"]),
        (r"a \textcolor{red}{b} {\color{red} c} d", "[style='color: red']", ["b", "c"]),
        (r"{\color[RGB]{1,2,3} a} b", "[style='color: rgb(1,2,3)']", ["a"]),
        (r"\cancel{a + b} c", "[style^=background]", ["a+b"]),
    ],
)
def test_what_docutils_lacks_is_rewritten(latex, selector, parts):
    assert [symbols(one) for one in typeset(latex).select(selector)] == parts


@pytest.mark.parametrize(
    "latex", [r"\unknown <b>", r'\color{red" onclick="x} a', "\\text{\ue000position: fixed} a", "a+" * 20_000]
)
def test_the_rest_is_shown_as_its_source(latex):
    assert [(one.name, one.text) for one in typeset(latex).find_all()] == [("code", latex)]
