"""A stranger's file stays inside the root, is refused past a limit, and takes linear time below it."""

import random
import re
import time
import timeit

import pytest
from outline import SAMPLE
from syclspec.convert import to_rst
from syclspec.readers import asciidoc, read_document


def read(folder, text):
    (folder / "doc.adoc").write_text(text)
    return read_document(folder / "doc.adoc", folder)


def only_problem(document):
    [problem] = document.problems
    return f"{problem.rule}: {problem.message}"


@pytest.mark.parametrize("target", ["../secret.txt", "{outside}/secret.txt", "link.txt"])
def test_an_include_stays_inside_the_root(tmp_path, target):
    (tmp_path / "secret.txt").write_text("hunter2")
    (root := tmp_path / "root").mkdir()
    (root / "link.txt").symlink_to(tmp_path / "secret.txt")
    document = read(root, f":outside: {tmp_path}\n\ninclude::{target}[]")
    assert "outside the root" in only_problem(document)
    assert "hunter2" not in repr(document)


def test_a_book_outside_the_root_is_not_read(tmp_path):
    (tmp_path / "book.adoc").write_text(":word: hunter2\n\ninclude::root/doc.adoc[]")
    (root := tmp_path / "root").mkdir()
    assert "undefined-attribute" in only_problem(read(root, "{word}"))


def test_a_url_is_not_fetched(tmp_path):
    assert "never a URL" in only_problem(read(tmp_path, "include::https://example.invalid/a.adoc[]"))


def test_an_include_cycle_is_cut_and_the_rest_is_read(tmp_path):
    (tmp_path / "other.adoc").write_text("include::doc.adoc[]")
    document = read(tmp_path, "include::other.adoc[]\n\n== After")
    assert "cycle" in only_problem(document)
    assert document.sections[-1].title == "After"


@pytest.mark.parametrize("leaf", ["text\n", "text\n\n" * 5000])
def test_includes_that_multiply_are_refused(tmp_path, leaf):
    for level in range(8):
        (tmp_path / f"{level}.txt").write_text(f"include::{level + 1}.txt[]\n" * 10)
    (tmp_path / "8.txt").write_text(leaf)
    assert only_problem(read(tmp_path, "include::0.txt[]")).startswith("limit-exceeded")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (":a: xxxxxxxxxx\n" + ":a: {a}{a}{a}{a}\n" * 30, "the value of the attribute a"),
        (f":a: {'x' * 50_000}\n\n" + "{a}\n\n" * 1000, "attributes expand"),
        ("> " * 65 + "deep", "nested deeper"),
        ("".join(f"{'*' * depth} item\n" for depth in range(1, 66)), "nested deeper"),
        ("\n".join("=" * size for size in [*range(4, 70), *range(69, 3, -1)]), "nested deeper"),
        ('[cols="999999999*"]\n|===\n|a\n|===', "wider than"),
        ("|===\n|a\n999999999*|b\n|===", "spans and repeats"),
        ("|===\n.999999999+|a\n|===", "spans and repeats"),
        ("\n" * 1_000_001, "1,000,000 lines"),
    ],
    ids=range(9),
)
def test_input_past_a_limit_is_refused_with_the_cause(tmp_path, source, cause):
    assert cause in only_problem(read(tmp_path, source))


def test_nesting_at_the_limit_is_read(tmp_path):
    assert read(tmp_path, "> " * 64 + "deep").problems == ()


LEFTOVER_MARK = re.compile("[\x01\x04][a-zA-Z0-9]*\x02")
PIECES = [
    *"*_`#^~+[]{}<>()|!\\:;,.='\"@&- \n\x01\x02\x04é字",
    *("**", "__", "++", "+++", "$$", "[[", "]]", "<<", ">>", "((", "))", "word", "1", "\n\n", "\n+\n", "::", " +\n"),
    *("[code]#", "[#id]", "[[a]]", "<<a>>", "{a}", "{counter:n}", "{set:a:b}", "pass:[", "pass:q[", "stem:[", "<u>"),
    *("link:", "xref:", "image:", "footnote:[", "anchor:a[", "https://a.example", "a@b.org", "<a ", "&#1;", "&#10;"),
    *(f"\n{line}\n" for line in ("----", "====", "|===", "!===", ",===", "--", "////", "++++", "____", "```", "'''")),
    *(f"\n{start}" for start in ("= ", "== ", "* ", ". ", "<1> ", "> ", ".", "// ", ":a: ", "a|", "2+|", ".2+|", "  ")),
    *(
        f"\n[{one}]\n"
        for one in ("source", "NOTE", "verse", "stem", "cols=2", "subs=normal", "#r.requirement", "%header")
    ),
    *(f"\n{one}\n" for one in ("ifdef::a[]", "ifeval::[1<2]", "endif::[]", "include::doc.adoc[]", "image::a.png[]")),
]


@pytest.mark.parametrize("seed", range(4))
def test_no_input_crashes_the_reader_or_the_converter(tmp_path, seed):
    chance = random.Random(seed)
    sample = SAMPLE.read_text()
    for _ in range(120):
        start = chance.randrange(len(sample))
        pieces = [*sample[start : start + 300].splitlines(keepends=True)]
        for piece in chance.choices(PIECES, k=40):
            pieces.insert(chance.randint(0, len(pieces)), piece)
        source = "".join(pieces)
        document = read(tmp_path, source)
        places = [
            block.lines[-1].position for one in document.sections for block in one.blocks if getattr(block, "lines", ())
        ]
        assert all(1 <= place.line <= source.count("\n") + 1 for place in places), source
        assert not LEFTOVER_MARK.search(to_rst(tmp_path / "doc.adoc", tmp_path).text), source


def seconds_to_read(folder, text):
    (folder / "doc.adoc").write_text(text)
    # timeit turns the garbage collector off, whose pauses depend on all the other tests.
    return timeit.timeit(lambda: asciidoc.read(folder / "doc.adoc", folder), timer=time.process_time, number=1)


def test_repeating_any_opener_takes_linear_time(tmp_path):
    """Quadratic work would take 64 times as long. The allowance is far above the noise in CPU time."""
    for piece in PIECES:
        for unit in (piece, f" {piece}a"):
            small, large = (seconds_to_read(tmp_path, f"x{unit * (size // len(unit))}") for size in (3000, 24_000))
            assert large < 24 * small + 0.05, repr(unit)
