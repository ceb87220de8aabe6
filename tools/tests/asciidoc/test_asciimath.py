"""AsciiMath becomes LaTeX that the site can typeset."""

import random
import tomllib
from pathlib import Path

import pytest
from outline import read_site
from syclspec.readers.asciidoc import asciimath
from syclspec.readers.asciidoc.asciimath import to_latex
from syclspec.site.formulas import to_html

NOTATION = tomllib.loads(Path(asciimath.__file__).with_suffix(".toml").read_text())
TOKENS = [token for part in NOTATION.values() for token in (part.split() if isinstance(part, str) else part)]


@pytest.mark.parametrize(
    ("source", "latex"),
    [
        ("sum_(i=1)^n i^3", r"\sum_{i = 1}^{n} i^{3}"),
        ("(a+b)/2.5 <= x_1/y", r"\frac{a + b}{2.5} \le \frac{x_{1}}{y}"),
        ("2^-24 xx sin(x)", r"2^{-24} \times \sin \left( x \right)"),
        ("root(3)(x) sqrt x", r"\sqrt[{3}]{x} \sqrt{x}"),
        ("x in [0, oo)", r"x \in \left[ 0 , \infty \right)"),
        ("[[a,b],[c,d]]", r"\left[ \begin{matrix} a & b \\ c & d \end{matrix} \right]"),
        ("((a,b),(c))", r"\left( \left( a , b \right) , \left( c \right) \right)"),
        ('"wg_size" text(a b)', r"{\text{wg} \_ \text{size}} {\text{a b}}"),
        ("a) (b", r"a ) \left( b \right."),
        ("color(red)(x+1) color(#f80)y", r"{\color{red} x + 1} {\color[RGB]{255,136,0} y}"),
        ("cancel(x)/2", r"\frac{\cancel{x}}{2}"),
        ("x\n\ny", "x\n\ny"),
    ],
)
def test_translation(source, latex):
    assert to_latex(source) == latex


def test_every_symbol_is_typeset():
    for token in TOKENS:
        html = to_html(to_latex(f"a {token} b c"), is_block=False)
        assert html.startswith("<math"), token
        assert "merror" not in html, token


def test_nonsense_and_deep_nesting_end_in_proportion():
    choose = random.Random(0).choices
    sources = ["".join(choose([*TOKENS, *'(),/_^"x' * 20], k=30)) for _ in range(300)]
    for source in (*sources, "(" * 5000, "sqrt" * 5000, "color(red)" * 5000, "((a,b)," * 1000):
        assert len(to_latex(source)) <= 20 * len(source)


def test_a_page_has_it_as_math(tmp_path):
    (path := tmp_path / "a.adoc").write_text(":stem:\n\nstem:[a/b]\n\n[stem]\n++++\nx^2\n++++\n")
    assert read_site(tmp_path, [path])[0][path].words == ["a", "frac", "a", "b", "x", "2"]
