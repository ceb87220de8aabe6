"""What a built site shows."""

import json

import pytest
from sample_site import NAME, SPEC, Project, text_of

USER = """\
sycl_ext_acme_user
==================

.. extension::
   :status: proposed
   :depends: sycl_ext_acme_twice, sycl_ext_other_absent

See :req:`the rule <sycl_ext_acme_twice.doubles>`, ``twice_of(x)``, ``size`` and ``khr_depth``.

.. code-block:: c++

   namespace sycl {
   class queue {
     size_t size() const;
     int khr_depth() const;
     bool operator<(const queue&) const;
   };
   }

.. requirement:: deep

   It is deep.
"""
UNMARKED = """\
sycl_ext_acme_plain
===================

Halves matter. This extension halves, e.g. 4. No more.

.. _`sec:Half_way`:

Halving
-------

- *Returns:* Half of it.

*Throws:*

- Nothing at all.

:Effects: As a field.

Constraints:
   As a term.

.. code-block:: c++

   #include <sycl/sycl.hpp>
   int main() {}
"""
TESTS = {
    "conformance/test_twice.py::test_types[int8]": (f"{NAME}.doubles",),
    "conformance/test_twice.py::test_types[half]": (f"{NAME}.doubles",),
    "conformance/test_twice.py::test_core": (),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("dépôt de specs"))
    project.write(f"{NAME}.rst", "\N{BOM}" + SPEC.replace("\n", "\r\n"))
    project.write("more/sycl_ext_acme_user.rst", USER)
    project.write("sycl_ext_acme_plain.rst", UNMARKED)
    project.write("search.rst", "No title here, but :math:`x^2`.\n")
    project.write(".hidden/secret.rst", "Secret\n======\n")
    project.write("conformance/test_twice.py", f"@pytest.mark.covers('{NAME}.doubles')\ndef test_types(): ...")
    project.write("conformance/test_new.py", "@pytest.mark.covers('sycl_ext_acme_user.deep')\ndef test_new(): ...")
    project.record("reference", tests=TESTS)
    project.record("cuda", "failed", hardware="One", message="<b>wrong</b>")
    project.record("cuda", "unsupported", hardware="Two")
    project.record("cxx", prototype=True, macros={NAME.upper(): None})
    project.record("cxx:new", macros={NAME.upper(): 2})
    project.record("cxx:old", macros={NAME.upper(): 1})
    project.sources = set(project.root.rglob("*"))
    project.report = project.build()
    return project


def verdicts(element):
    return [text_of(item) for item in element.select_one(".spec-verdicts").select("li")]


def test_only_the_output_folder_is_written(site):
    assert all(path.is_relative_to(site.out) for path in set(site.root.rglob("*")) - site.sources)
    assert (site.report.pages, site.report.unreadable) == (4, 0)


def test_each_device_has_its_verdict_beside_a_requirement(site):
    assert verdicts(site.page().find(id=f"{NAME}.doubles")) == [
        "failed cuda (One)",
        "passed reference cxx:new cxx:old",
        "passed (prototype) cxx",
        "unsupported cuda (Two)",
    ]


def test_a_requirement_names_what_covers_it(site):
    example, test = site.page().find(id=f"{NAME}.doubles").select(".spec-witness")
    assert example.a["href"] == f"#{NAME}.example.small"
    assert text_of(test).startswith("test_types test in conformance/test_twice.py, 2 cases passed reference")
    assert "not covered" in text_of(site.page().find(id=f"{NAME}.keeps-type"))


def test_a_test_that_never_ran_still_covers(site):
    evidence = site.page("more/sycl_ext_acme_user").select_one(".spec-evidence")
    assert text_of(evidence).startswith("not-run Covered by test_new")


def test_the_forms_of_an_example_are_tabs_with_their_own_verdicts(site):
    example = site.page().find(id=f"{NAME}.example.small")
    assert [text_of(label) for label in example.select("label")] == ["Python", "C++"]
    python, cpp = example.select(".spec-form")
    assert verdicts(python) == ["failed cuda (One)", "passed reference", "unsupported cuda (Two)"]
    assert verdicts(cpp) == ["passed (prototype) cxx", "passed cxx:new cxx:old"]
    assert python.select_one(".spec-message pre").string == "<b>wrong</b>"


def test_two_hyphens_stay_two(site):
    assert "--flag" in text_of(site.page().article)


def test_a_formula_needs_no_network(site):
    page = site.page("search.rst")
    assert page.select_one("math msup")
    assert not page.select('script[src*="//"]')


def test_the_header_links_the_dependencies_that_are_here(site):
    header = site.page("more/sycl_ext_acme_user").select_one(".spec-header")
    assert [link["href"] for link in header.select("a")] == [f"../{NAME}.html"]
    assert "sycl_ext_other_absent" in text_of(header)


def test_the_role_cites_a_requirement_here_or_elsewhere(site):
    assert site.page().find(id=f"{NAME}.keeps-type").p.a["href"] == f"#{NAME}.doubles"
    link = site.page("more/sycl_ext_acme_user").article.p.a
    assert (text_of(link), link["href"]) == ("the rule", f"../{NAME}.html#{NAME}.doubles")


def test_uses_of_a_name_link_to_its_declaration_but_comments_do_not(site):
    anchor = "cpp-sycl.ext.acme.twice_of"
    declaration, in_prose, in_example = site.page().select(f'a[href="#{anchor}"]')
    assert declaration["id"] == anchor
    assert (in_prose.code is not None, in_example.find_parent("pre") is not None) == (True, True)
    assert site.page("genindex").find("a", href=f"{NAME}.html#{anchor}")
    assert anchor in (site.out / "searchindex.js").read_text()


def test_a_member_with_a_plain_name_is_not_linked(site):
    page = site.page("more/sycl_ext_acme_user")
    assert {text_of(link): link["href"] for link in page.article.p.select(".spec-symbol")} == {
        "twice_of(x)": f"../{NAME}.html#cpp-sycl.ext.acme.twice_of",
        "khr_depth": "#cpp-sycl.queue.khr_depth",
    }
    assert page.find(id="cpp-sycl.queue.operator-3c")


def test_an_unmarked_spec_has_requirements_and_examples(site):
    page = site.page("sycl_ext_acme_plain")
    returns, throws, effects, constraints = page.select(".spec-requirement")
    assert returns["id"].startswith("sycl_ext_acme_plain.")
    assert text_of(returns).endswith("not covered Returns: Half of it.")
    assert text_of(throws).endswith("Throws: Nothing at all.")
    assert (effects.p.string, constraints.p.string) == ("As a field.", "As a term.")
    assert "passed cxx:new cxx:old" in verdicts(page.select_one(".spec-example"))


def test_a_label_is_an_anchor_as_it_is_spelt(site):
    assert site.page("sycl_ext_acme_plain").find(id="sec:Half_way")


def test_the_home_page_sums_an_extension_up_as_far_as_what_it_does(site):
    summary = site.page("index").select_one("#unstated .spec-summary")
    assert text_of(summary) == "Halves matter. This extension halves, e.g. 4."


def test_the_home_page_lists_extensions_by_status_and_then_the_other_documents(site):
    sections = site.page("index").select(".spec-overview > section")
    assert {section["id"]: [link["href"] for link in section.select("li a")] for section in sections} == {
        "experimental": [f"{NAME}.html"],
        "proposed": ["more/sycl_ext_acme_user.html"],
        "unstated": ["sycl_ext_acme_plain.html"],
        "documents": ["search.rst.html"],
    }


def test_the_matrix_has_a_cell_for_each_requirement_and_device(site):
    matrix = site.page("conformance-matrix").select_one(".spec-matrix")
    devices = [text_of(heading) for heading in matrix.thead.select("th")[1:]]
    rows = {text_of(row.th): [text_of(cell) for cell in row.select("td")] for row in matrix.select("tbody tr")}
    assert dict(zip(devices, rows["doubles"], strict=True)) == {
        "reference": "passed",
        "cuda (One)": "failed",
        "cuda (Two)": "unsupported",
        "cxx": "passed (prototype)",
        "cxx:new": "passed",
        "cxx:old": "passed",
    }
    assert rows["keeps-type"] == ["not covered"]
    assert rows["conformance/test_twice.py"] == ["passed", "", "", "", "", ""]


def test_macro_values_are_checked_against_the_table(site):
    (row,) = site.page("feature-test-macros").select("table > tr")
    assert [text_of(cell) for cell in row.select("td")] == ["1", "not defined", "2, not in the table", "1"]


def test_requirements_json(site):
    data = json.loads((site.out / "requirements.json").read_text())
    doubles = next(item for item in data["requirements"] if item["id"] == f"{NAME}.doubles")
    assert SPEC.splitlines()[doubles["line"] - 1] == ".. requirement:: doubles"
    assert doubles["url"] == f"{NAME}.html#{NAME}.doubles"
    assert doubles["covered_by"] == [f"{NAME}.rst::small", "conformance/test_twice.py::test_types"]
    assert (doubles["verdicts"]["cuda (One)"], doubles["prototype"]) == ("failed", ["cxx"])
    assert [device["label"] for device in data["devices"]] == list(doubles["verdicts"])


def test_every_link_leads_to_an_anchor(site):
    for path in site.out.rglob("*.html"):
        for link in site.page(path.relative_to(site.out).with_suffix("")).select("article a[href]"):
            file, _, anchor = link["href"].partition("#")
            assert f'id="{anchor}"' in (path.parent / file if file else path).read_text() or not anchor
