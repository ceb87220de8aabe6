"""The rules on an extension's name, macro, status and dependencies."""

import pytest
from lint_samples import NAME
from syclspec.readers import read_document

AGAINST = "written against SYCL 2020."
OTHER = "sycl_ext_acme_other"
PREDEFINES = "An implementation predefines"


def write_other(project, *edits, name=OTHER):
    return project.spec(*edits, ("group_swap", name[-5:] + "_fn"), ("swapping", name[-5:]), name=name)


def test_the_sample_is_clean(project):
    project.spec()
    assert project.lint() == []


def test_the_title_and_the_file_disagree(project):
    path = project.spec()
    path.write_text(path.read_text().replace(NAME, "sycl_ext_acme_swop"))
    ((line, *finding),) = project.lint()
    assert line.endswith("sycl_ext_acme_swop")
    assert finding == ["name-mismatch", f"the title is `sycl_ext_acme_swop`, but the file is named `{NAME}`"]


def test_the_macro_is_not_the_name(project):
    project.spec(("SYCL_EXT_ACME_SWAP", "SYCL_EXT_ACME_SWOP"))
    ((line, *finding),) = project.lint()
    assert line.startswith(PREDEFINES)
    assert finding == ["macro-name", "the macro is `SYCL_EXT_ACME_SWOP`; it should be `SYCL_EXT_ACME_SWAP`"]


def test_no_macro(project):
    project.spec(("SYCL_EXT_ACME_SWAP", "nothing"))
    ((line, *finding),) = project.lint()
    assert line.endswith("Feature test macro")
    assert finding == ["missing-macro", "no feature-test macro is specified; it should be `SYCL_EXT_ACME_SWAP`"]


def test_no_macro_table(project):
    project.spec(("from this table.\n\n", "from this table.\n\n" + project.heading("Elsewhere")))
    assert [each[1:] for each in project.lint()] == [
        ("missing-macro", "no table gives the values of `SYCL_EXT_ACME_SWAP`")
    ]


def test_an_adopted_extension_needs_no_macro_or_namespace(project):
    project.spec(("SYCL_EXT_ACME_SWAP", "nothing"), ("a proposed", "an adopted"), ("sycl::ext::acme", "sycl"))
    assert project.lint() == []


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("1", "the macro's value 1 follows 1; the values must rise"),
        ("x", "the macro's value is `x`; it must be a whole number"),
    ],
)
def test_macro_values(project, value, message):
    row = f"{value}      Second." if project.suffix == "rst" else f"|{value} |Second."
    project.spec(("First version.\n", f"First version.\n{row}\n"))
    assert project.lint() == [(row, "macro-values", message)]


def test_the_version_is_not_in_the_table(rst):
    rst.spec(("Dependencies\n", ".. extension::\n   :status: proposed\n   :version: 2\n\nDependencies\n"))
    assert rst.lint() == [(":version: 2", "macro-values", "the version is 2, but the macro's highest value is 1")]


@pytest.mark.parametrize(
    ("wording", "status"),
    [
        ("This is a proposed extension.", "proposed"),
        ("This is an experimental extension specification.", "experimental"),
        ("This extension is implemented and fully supported by one compiler.", "supported"),
        ("This extension has been deprecated. Although it is still supported, it will be removed.", "deprecated"),
        ("This extension is no longer implemented.", "removed"),
    ],
)
def test_the_status_and_the_folder(project, wording, status):
    path = project.spec(("This is a proposed extension.", wording), folder=status)
    assert project.lint() == []
    path.parent.rename(path.parent.with_name("adopted"))
    assert project.lint() == [
        (wording, "status-folder", f"the status is {status}, but the file is in the folder `adopted`")
    ]


def test_a_cycle_of_dependencies(project):
    path = project.spec((AGAINST, f"built on {OTHER}."))
    write_other(project, (AGAINST, "built on sycl_ext_acme_third and sycl_ext_far_away."))
    write_other(project, name="sycl_ext_acme_third")
    assert project.lint() == []
    third = project.root / f"sycl_ext_acme_third.{project.suffix}"
    third.write_text(third.read_text().replace(AGAINST, f"built on {NAME}."))
    message = f"the dependencies form a cycle: {NAME} -> {OTHER} -> sycl_ext_acme_third -> {NAME}"
    assert project.lint(path) == [(f"This extension is built on {OTHER}.", "dependency-cycle", message)]


def test_a_requirement_that_uses_another_extension(project):
    write_other(project)
    code = "``ext::acme::other_fn``" if project.suffix == "rst" else "`ext::acme::other_fn`"
    path = project.spec(("their values.", f"their values, as {code} does."))
    message = f"`sycl::ext::acme::other_fn` comes from {OTHER}, which is not among the dependencies"
    assert [each[1:] for each in project.lint(path)] == [("missing-dependency", message)]
    project.spec(("their values.", f"their values, as {code} does."), (AGAINST, f"built on {OTHER}."))
    assert project.lint() == []
    project.spec(more=f"It goes well with {code}.\n")
    assert project.lint() == []


def test_a_synopsis_that_uses_the_type_of_another_extension(project):
    write_other(project, ("template <typename T>", "class lane_mask; template <typename T>"))
    project.spec(("T value);", "T value, lane_mask mask);"))
    message = f"`lane_mask` comes from {OTHER}, which is not among the dependencies"
    assert project.lint() == [("T group_swap(sub_group g, T value, lane_mask mask);", "missing-dependency", message)]


def test_other_documents_are_not_held_to_an_extensions_rules(project):
    project.write(f"supported/notes.{project.suffix}", project.cpp("namespace mine { void f(int; }", "Status"))
    project.write(f"supported/sycl_ext_acme_moved.{project.suffix}", "This extension has moved.\n")
    assert project.lint() == []


def test_the_template_of_a_folder_is_no_extension(project):
    project.spec(folder="proposed").rename(project.root / f"template.{project.suffix}")
    assert project.lint() == []


def test_an_old_title_gives_way_to_the_name_of_the_file(project):
    path = project.spec(("sycl_ext_acme_swap", "SYCL_ACME_swap"))
    assert [rule for _, rule, _ in project.lint()] == ["name-mismatch"]
    assert read_document(path, project.root).name == "sycl_ext_acme_swap"


def lender(project, *edits):
    more = project.cpp("namespace sycl::ext::acme { void lane_count(); }")
    return project.spec(("group_swap", "group_lend"), *edits, more=more, name="sycl_ext_acme_lend")


@pytest.mark.parametrize("way", ["capitals", "link", "file"])
def test_the_ways_to_name_a_dependency(project, way):
    path = lender(project, *[("sycl_ext_acme_swap", "sycl_ext_acme_old")] * (way == "file"))
    link = f"link:{path.name}[this one]" if project.suffix == "adoc" else f":doc:`this one <{path.stem}>`"
    named = {"capitals": path.stem.upper(), "link": link, "file": path.stem}[way]
    user = project.spec(("SYCL 2020", named), more=project.cpp("int main() { sycl::ext::acme::lane_count(); }"))
    assert project.lint(user) == []


def test_a_call_after_a_using_directive_needs_its_dependency(project):
    lender(project)
    project.spec(more=project.cpp("using namespace sycl::ext::acme;\nlane_count();"))
    message = "`lane_count` comes from sycl_ext_acme_lend, which is not among the dependencies"
    assert project.lint() == [("lane_count();", "missing-dependency", message)]


def test_a_ragged_or_unclosed_macro_table_is_one_finding(adoc):
    adoc.spec(("|First version.", "|First |version."))
    assert [rule for _, rule, _ in adoc.lint()] == ["ragged-table"]
    adoc.spec(more="--\n|====\n|a |b\n|===\n--\n")
    assert [rule for _, rule, _ in adoc.lint()] == ["unclosed-block"]


def test_an_extension_that_states_no_status_has_its_folders(project):
    path = project.spec(("This is a proposed extension.", "Working draft."), folder="supported")
    assert read_document(path, project.root).extension.status == "supported"


@pytest.mark.parametrize(
    ("call", "is_borrowed"),
    [("shuffle(g);", True), ("shuffle<4>(g);", True), ("memcpy(a, b, 4);", False), ("void shuffle(int);", False)],
)
def test_a_call_of_one_word_is_borrowed_unless_it_may_be_standard_or_local(project, call, is_borrowed):
    lent = "namespace sycl::ext::acme {\nvoid shuffle(int g);\nvoid memcpy(void *to);\n}"
    project.spec(name="sycl_ext_acme_lend", more=project.cpp(lent))
    project.spec(more=project.cpp(f"using namespace sycl::ext::acme;\n{call}"))
    message = "`shuffle` comes from sycl_ext_acme_lend, which is not among the dependencies"
    assert project.lint() == [(call, "missing-dependency", message)] * is_borrowed
