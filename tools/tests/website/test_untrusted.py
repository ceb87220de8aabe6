"""A stranger's documents read no file outside the root, run no script, and do not stop the build."""

import io
from contextlib import redirect_stderr

import pytest
from sample_site import Project, text_of

SECRET = "swordfish"
ESCAPES = {
    "include": ".. include:: ../secret.txt",
    "include-absolute": ".. include:: /../secret.txt",
    "include-link": ".. include:: link.txt",
    "include-standard": ".. include:: <{climb}{secret}>",
    "include-parser": ".. include:: inside.txt\n   :parser: xml",
    "literalinclude": ".. literalinclude:: ../secret.txt",
    "literalinclude-diff": ".. literalinclude:: inside.txt\n   :diff: ../secret.txt",
    "raw-file": ".. raw:: html\n   :file: {secret}",
    "raw-url": ".. raw:: html\n   :url: file://{secret}",
    "csv-file": ".. csv-table::\n   :file: ../secret.txt",
    "csv-absolute": ".. csv-table::\n   :file: {secret}",
    "csv-url": ".. csv-table::\n   :url: file://{secret}",
    "image": ".. image:: ../secret.txt",
    "image-glob": ".. image:: link.*",
    "figure": ".. figure:: ../secret.txt\n\n   Caption",
    "download": ":download:`it <../secret.txt>`",
}
SCRIPTS = {
    "raw": ".. raw:: html\n\n   <script>alert(1)</script><b onclick='alert(1)'>kept</b>",
    "raw-role": ".. role:: html(raw)\n   :format: html\n\nIn :html:`<img src=x onerror=alert(1)>`\n" + "-" * 50,
    "link": "`kept <javascript:alert(1)>`_ and `kept too < JaVa\tScript:alert(1)>`_",
    "named-link": "kept_\n\n.. _kept: javascript:alert(1)",
    "image-target": ".. image:: drawing.svg\n   :target: javascript:alert(1)",
    "embedded-svg": ".. image:: drawing.svg\n   :loading: embed",
    "video": '.. image:: https://example.org/"><script>alert(1)</script>.mp4\n   :alt: <script>alert(1)</script>',
    "toctree": ".. toctree::\n\n   kept <javascript://%0aalert(1)>",
    "download": ":download:`kept <javascript://%0aalert(1)>`",
    "meta": ".. meta::\n   :http-equiv=refresh: 0;url=javascript:alert(1)",
    "button": ".. button-link:: javascript:alert(1)\n\n   kept",
    "card": ".. card:: kept\n   :link: javascript:alert(1)",
    "math": r":math:`\text{<script>alert(1)</script>}` :math:`\href{javascript:alert(1)}{<script>alert(1)</script>}`",
    "malformed-math": r".. math:: \begin{x} &\\ }" "\n\n:math:`_` :math:`\\left`",
    "title": "<script>alert(1)</script>\n" + "-" * 30,
    "requirement": '.. requirement:: "><script>alert(1)</script>\n\n   kept',
}
ASCIIDOC = """\
= Title

include::../secret.txt[]

image::../secret.txt[]

image::drawing.svg[link=javascript:alert(1),opts=inline]

link:javascript:alert(1)[kept] pass:[<img src=x onerror=alert(1)>]

++++
<script>alert(1)</script>
++++
"""
UNREADABLE = {
    "latin1": b"Title\n=====\n\ncaf\xe9\n",
    "huge": b"x" * 20_000_001,
    "doubling": "".join(f".. |s{step}| replace:: |s{step + 1}| |s{step + 1}|\n" for step in range(40)),
    "deep": "".join(f"{' ' * depth}x\n\n" for depth in range(400)),
}
GOOD = """\
.. include:: inside.txt

.. literalinclude:: inside.txt

.. csv-table::
   :file: /inside.txt

.. include:: <isonum.txt>

|copy| :download:`inside.txt`

.. image:: drawing.*
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    secret = folder / "secret.txt"
    secret.write_text(SECRET)
    project = Project(folder / "root")
    project.write("inside.txt", "harmless")
    project.write("drawing.svg", '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>')
    (project.root / "link.txt").symlink_to(secret)
    (project.root / "linked.rst").symlink_to(secret)
    for name, text in ESCAPES.items():
        project.write(f"escape-{name}.rst", "Title\n=====\n\n" + text.format(secret=secret, climb="../" * 20) + "\n")
    for name, text in SCRIPTS.items():
        project.write(f"script-{name}.rst", f"Title\n=====\n\n{text}\n")
    for name, text in UNREADABLE.items():
        project.write(f"{name}.rst", text)
    project.write("script-asciidoc.adoc", ASCIIDOC)
    project.write("cycle.rst", "Title\n=====\n\n.. include:: cycle.rst\n")
    project.write("good.rst", f"Title\n=====\n\n{GOOD}")
    with redirect_stderr(io.StringIO()) as warnings:
        project.report = project.build()
    project.warnings = warnings.getvalue()
    return project


def test_nothing_from_outside_reaches_the_site(site):
    assert [path for path in site.out.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()] == []


@pytest.mark.parametrize("name", ESCAPES)
def test_each_refusal_names_its_line(site, name):
    assert f"escape-{name}.rst:4" in site.warnings


def test_files_inside_the_root_are_used(site):
    article = site.page("good").article
    assert text_of(article).count("harmless") == 3
    assert (site.out / article.select_one("a.download")["href"]).read_text() == "harmless"
    assert article.img["src"] == "_images/drawing.svg"
    assert "good.rst" not in site.warnings


@pytest.mark.parametrize("name", [*(f"script-{name}" for name in SCRIPTS), "script-asciidoc", "index", "genindex"])
def test_no_script_survives(site, name):
    for element in site.page(name).find_all():
        assert element.name != "script" or "alert" not in element.get_text()
        assert not any(attribute.startswith("on") for attribute in element.attrs)
        assert not any("javascript:" in "".join(str(value).lower().split()) for value in element.attrs.values())


@pytest.mark.parametrize("name", ["raw", "link", "named-link", "download", "button", "card", "asciidoc"])
def test_the_text_around_a_script_is_kept(site, name):
    assert "kept" in text_of(site.page(f"script-{name}").article)


def test_unreadable_files_are_counted_and_explained(site):
    assert site.report.unreadable == len(UNREADABLE) + 1
    for cause in (
        "latin1.rst:4: ERROR: cannot read this file: it is not UTF-8",
        "over the limit",
        "circular inclusion",
        "nested more than 64 deep",
    ):
        assert cause in site.warnings
    assert "latin1.rst" in text_of(site.page("index").find(id="unreadable"))
