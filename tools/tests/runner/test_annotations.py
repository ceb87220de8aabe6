"""`--format github` for `run` and `check`."""

import re

from runner_project import NAME, SPEC, example, spec

TEST = "conformance/test_demo.py"


def test_each_failure_and_finding_is_an_annotation_at_its_line(project):
    synopsis = ".. code-block:: c++\n\n   namespace sycl::ext::acme {\n   int one();\n   int two();\n   }\n"
    examples = example("wrong", "def f():\n    assert '100%' == 'a'\nf()"), example("right", "pass")
    project.write(SPEC, spec(*examples) + synopsis)
    project.write(f"spec/{NAME}.py", "")
    project.write(TEST, "import os, pytest\n@pytest.mark.parametrize('x', ['a,b'])\ndef test_it(x):\n    os.abort()\n")
    project.write("conformance/test_broken.py", "\nimport nothing_of_the_kind\n")
    project.write(".git/HEAD", "")
    done = project.syclspec("check", "--format", "github", "-j", "2")
    found = re.findall(r"^::\w+ file=([^,:]+),line=(\d+),title=[^,:]+::(.+)$", done.stdout, re.MULTILINE)
    messages = {(path, int(line)): message for path, line, message in found}
    assert done.returncode == 1
    assert "'100%25' == 'a'%0A" in messages[SPEC, project.line_of(SPEC, "assert '100%'")]
    assert messages[SPEC, project.line_of(SPEC, "int one")] == "the prototype lacks `sycl::ext::acme::one`"
    assert messages[SPEC, project.line_of(SPEC, "int two")] == "the prototype lacks `sycl::ext::acme::two`"
    assert "no example or conformance test covers" in messages[SPEC, project.line_of(SPEC, ".. requirement")]
    assert messages[TEST, 4].startswith("crashed")
    assert "nothing_of_the_kind" in messages["conformance/test_broken.py", 2]
    assert len(found) == len(re.findall("^::", done.stdout, re.MULTILINE))
