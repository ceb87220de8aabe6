"""A picture or a download that a browser opens by itself runs no script."""

import gzip
import io
from contextlib import redirect_stderr

import pytest
from sample_site import Project
from syclspec.site import attachments

XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'


def svg(content, attributes="", prologue=""):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"'
    return f"{prologue}<svg {namespaces} {attributes}><text>kept</text>{content}</svg>"


ARMED = {
    "script.svg": svg("<g><script>alert(1)</script></g>"),
    "handler.SVG": svg("", 'onload="alert(1)"'),
    "link.svg": svg('<a x:href=" java&#9;script:alert(1)"/>'),
    "animation.svg": svg('<a><animate attributeName="href" values="a;javascript:alert(1)"/></a>'),
    "frame.svg": svg(f'<foreignObject><iframe {XHTML} srcdoc="&lt;script>alert(1)&lt;/script>"/></foreignObject>'),
    "entity.svg": svg("&it;", prologue='<!DOCTYPE svg [<!ENTITY it "<script>ale&#114;t(1)</script>">]>'),
    "default.svg": svg("", prologue='<!DOCTYPE svg [<!ATTLIST svg onload CDATA "alert(1)">]>'),
    "transformed.xml": '<?xml-stylesheet type="text/xsl" href="alert.xsl"?><a>kept</a>',
    "prefixed.xml": '<a>kept<h:script xmlns:h="http://www.w3.org/1999/xhtml">alert(1)</h:script></a>',
    "wide.svg": svg("<script>alert(1)</script>").encode("utf-16"),
    "packed.svgz": gzip.compress(svg("<script>alert(1)</script>").encode()),
    "page.html": "<p onclick='alert(1)'>kept<script>alert(1)</script>",
}
HARMLESS = {
    "drawn.svg": svg(f'<image x:href="data:image/png;base64,AA"/><foreignObject><p {XHTML}>a</p></foreignObject>'),
    "registry.xml": "<?xml version='1.0'?>\n<registry><object  only='1'/></registry>",
    "notes.txt": "<script>alert(1)</script>",
}
BROKEN = {"torn.svg": svg("<script>alert(1)</script><g>")}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project, files = Project(tmp_path_factory.mktemp("root")), ARMED | HARMLESS | BROKEN
    for name, content in files.items():
        project.write(name, content)
    project.write("page.rst", "Title\n=====\n\n" + "".join(f".. image:: {n}\n\n:download:`{n}`\n\n" for n in files))
    with redirect_stderr(io.StringIO()) as warnings:
        project.build()
    project.warnings = warnings.getvalue()
    return project


def copies(site, name):
    return [path.read_bytes() for folder in ("_images", "_downloads") for path in (site.out / folder).rglob(name)]


@pytest.mark.parametrize("name", ARMED)
def test_a_copy_keeps_its_text_and_loses_its_script(site, name):
    texts = [gzip.decompress(copy) if name.endswith("z") else copy for copy in copies(site, name)]
    assert [(b"kept" in text, b"alert" in text) for text in texts] == [(True, False)] * 2


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_file_keeps_its_bytes(site, name):
    assert copies(site, name) == [HARMLESS[name].encode()] * 2


def test_a_file_that_cannot_be_checked_is_left_out(site):
    assert copies(site, "torn.svg") == []
    assert "torn.svg is left out" in site.warnings


def test_the_sources_are_untouched(site):
    assert (site.root / "script.svg").read_text() == ARMED["script.svg"]


def test_a_file_is_parsed_again_only_when_it_has_changed(tmp_path, monkeypatch):
    project, parsed, parse = Project(tmp_path), [], attachments.minidom.parseString
    monkeypatch.setattr(attachments.minidom, "parseString", lambda text: parsed.append(text) or parse(text))
    project.write("page.rst", "Title\n=====\n\n:download:`a.svg`\n")
    project.write("a.svg", svg(""))
    project.build()
    project.build()
    assert len(parsed) == 1
    project.write("a.svg", ARMED["script.svg"])
    for _ in range(2):  # Sphinx copies it anew each time, since the copy differs.
        project.build()
        assert [b"alert" in copy for copy in copies(project, "a.svg")] == [False]
