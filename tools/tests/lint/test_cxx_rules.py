"""The rules on synopses and programs."""

import pytest


def in_namespace(code):
    return f"namespace sycl::ext::acme {{\n{code}\n}}"


@pytest.mark.parametrize(
    ("code", "line", "cause"),
    [
        ("void f(int a,\nint b;\nvoid g();", "int b;", "`(` is not closed before `;`"),
        ("void f(int a)\nvoid g();", "void f(int a)", "`;` is missing"),
        ("struct s {\nint a;\n}\n", "}", "`;` is missing"),
        ("void f(int a));", "void f(int a));", "`{` is not closed before `)`"),
        ("namespace detail\nvoid f();\n}", "namespace detail", "`{` is missing"),
        ("template <typename T\nvoid f(T a);", "template <typename T", "`<` is never closed"),
        ("template <class P = decltype(p{})>\nvoid f(int a int b);", "void f(int a int b);", "unexpected `int b`"),
        ("void g();\nvoid f(int a int b);", "void f(int a int b);", "unexpected `int b`"),
    ],
)
def test_a_synopsis_that_does_not_parse(project, code, line, cause):
    project.spec(more=project.cpp(in_namespace(code)))
    assert project.lint() == [(line, "cxx-syntax", f"this synopsis does not parse: {cause}")]


@pytest.mark.parametrize(
    "code",
    [
        'struct s { void f(this s& self); void g() = delete("why"); s operator@=(s); };',
        "template <typename... Ts> using first = Ts...[0]; __regcall void f(); class __SYCL_TYPE(c) c {};",
        "SYCL_EXTERNAL SYCL_ESIMD_FUNCTION int f();\nint main() { g([=]() SYCL_ESIMD_KERNEL {}); }",
        "__global__ void k(int* a) {}\nint main() { k<<<1, 2>>>(0); }",
        'int main() { s a{.x = 1, .y{2}}; printf("%" PRIu64, typeid(int).hash_code()); auto p = new T*[n]; }',
        "int main() { (p->*m)(1); o.operator()(1); auto a = typename T::type{}, b = decltype(a){}; }",
        "int main() { auto f = [&] mutable {}; auto g = [] -> int { return 1; }; auto h = [] static (int) {}; }",
    ],
)
def test_rare_but_valid_code_parses_and_hides_no_fault(project, code):
    project.spec(more=project.cpp(in_namespace(code)))
    assert project.lint() == []
    project.spec(more=project.cpp(in_namespace(f"{code}\nvoid f(int a int b);")))
    assert [finding[:2] for finding in project.lint()] == [("void f(int a int b);", "cxx-syntax")]


def test_a_program_that_does_not_parse(project):
    project.spec(more=project.cpp("int main() {\nint a = 1\nreturn a;\n}"))
    assert project.lint() == [("int a = 1", "cxx-syntax", "this program does not parse: `;` is missing")]


@pytest.mark.parametrize(
    "code",
    [
        "q.submit([&](handler &h) {\n// and so on",
        "...\nvoid f(int a);\n};\n...",
        "template <typename T>\nclass lanes {\n  ...",
        "bool f() const",
    ],
)
def test_a_snippet_need_not_be_whole(project, code):
    project.spec(more=project.cpp(code))
    assert project.lint() == []


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("template <typename Ts...> void f(Ts&&... ts);", "write `typename... Ts`, not `typename Ts...`"),
        ("template <typename... Ts> void f(Ts&& ts...);", "write `Ts&&... ts`, not `Ts&& ts...`"),
        ("template <typename... Ts> void f(tuple<Ts> all);", "the pack `Ts` is used, but no `...` expands it"),
        ("void f(int a, ...Ts ts);", "write `Ts... ts`, not `...Ts ts`"),
        ("void f(Ts ts...); void g(int n...);", "write `Ts... ts`, not `Ts ts...`"),
        ("template <typename... Ts> void f(int a, Ts ts);", "write `Ts... ts`, not `Ts ts`"),
        (
            "template <typename... Ts, int N> class c {};",
            "the pack `Ts` must be the last parameter of a class template",
        ),
    ],
)
def test_a_misplaced_pack(project, code, message):
    project.spec(more=project.cpp(in_namespace(code)))
    assert project.lint() == [(code, "misplaced-pack", message)]


@pytest.mark.parametrize(
    "parameter", ["function<void(Ts t)>... each", "pair<Ts, Ts const>&... each", "all<(... && Ts::v)> a", "int Tsize"]
)
def test_a_pack_may_be_expanded_from_further_out(project, parameter):
    project.spec(more=project.cpp(in_namespace(f"template <typename... Ts> void f({parameter});")))
    assert project.lint() == []


def test_a_wrong_closing_comment(project):
    project.spec(("// namespace sycl::ext::acme", "// namespace acme::ext::sycl"))
    message = "this brace closes `sycl::ext::acme`, not `acme::ext::sycl`"
    assert project.lint() == [("} // namespace acme::ext::sycl", "namespace-comment", message)]


@pytest.mark.parametrize(
    "ending",
    [
        "} // namespace acme\n} // namespace sycl::ext\n} // namespace",
        "}}} // namespace sycl::ext::acme",
        "} /* namespace ext::acme */\n}\n} // end namespace sycl",
    ],
)
def test_the_ways_to_write_a_closing_comment(project, ending):
    project.spec(more=project.cpp(f"namespace sycl {{\nnamespace ext {{\nnamespace acme {{\nvoid f();\n{ending}"))
    assert project.lint() == []


def test_a_heading_that_names_another_function(project):
    project.spec(more=project.cpp(in_namespace("void group_flip();"), "group_flop"))
    ((line, *finding),) = project.lint()
    assert line.endswith("group_flop")
    assert finding == ["synopsis-heading", "the heading names `group_flop`, but the synopsis declares `group_flip`"]


def test_a_block_title_that_names_another_function(adoc):
    adoc.spec(
        more=".[apidef]#queue::ext_acme_flush#\n[source,role=synopsis]\n----\nbool ext_acme_empty() const\n----\n"
    )
    message = "the heading names `ext_acme_flush`, but the synopsis declares `ext_acme_empty`"
    assert adoc.lint() == [(".[apidef]#queue::ext_acme_flush#", "synopsis-heading", message)]


def test_a_heading_may_name_the_class_of_a_member(project):
    project.spec(
        more=project.cpp(in_namespace("class lanes { int count(); };")) + "\n" + project.cpp("int count();", "lanes")
    )
    assert project.lint() == []


@pytest.mark.parametrize("namespace", ["sycl::acme", "sycl::ext::other", "acme", "sycl", "sycl::khr"])
def test_a_namespace_that_is_not_the_vendors(project, namespace):
    project.spec(("sycl::ext::acme", namespace))
    message = f"`{namespace}::group_swap` is outside `sycl::ext::acme`"
    assert project.lint() == [(f"namespace {namespace} {{", "wrong-namespace", message)]


def test_what_may_be_declared_in_core_namespaces(project):
    code = """
        namespace sycl {
        class queue { public: queue(int); void ext_acme_flush(); event parallel_for(int); private: int impl; };
        enum class aspect : /*unspecified*/ { fp16, ext_acme_swap };
        class T { bool ext_acme_before(const T&); };
        template <> struct is_device_copyable<ext::acme::lanes>;
        float fma(ext::acme::tiny a);
        void stray();
        }
        namespace application { void helper(); }
        namespace std { template <> struct hash<sycl::ext::acme::lanes>; }
    """
    project.spec(more=project.cpp(code))
    assert project.lint() == [("void stray();", "wrong-namespace", "`sycl::stray` is outside `sycl::ext::acme`")]


@pytest.mark.parametrize(
    ("code", "name", "owner"),
    [
        ("namespace sycl { class queue { bool empty() const; }; }", "empty", "queue"),
        ("namespace sycl { enum class aspect { ext_other_swap }; }", "ext_other_swap", "aspect"),
        ("class device { void reset(); };", "reset", "device"),
        ("bool sycl::event::is_done() const;", "is_done", "event"),
    ],
)
def test_a_member_without_its_prefix(project, code, name, owner):
    project.spec(more=project.cpp(code))
    message = f"`{name}` is added to the core `{owner}`, so it must begin with `ext_acme_`"
    assert project.lint() == [(code, "missing-prefix", message)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("acme::group_swop(g, 1);", "`sycl::ext::acme::group_swop`; did you mean `group_swap`?"),
        ("auto x = group_swapp(g, 1);", "`group_swapp`; did you mean `group_swap`?"),
        ("q.ext_acme_flush();", "`ext_acme_flush`"),
    ],
)
def test_a_call_that_no_synopsis_declares(project, call, message):
    fine = "acme::group_swap(g, 1); // acme::gone()\nsycl::ext::far::away();"
    code = f"namespace acme = sycl::ext::acme;\nint main() {{\n{fine}\n{call}\n}}"
    project.spec(more=project.cpp(code))
    assert project.lint() == [(call, "undeclared-name", f"no synopsis declares {message}")]


def test_a_name_may_come_from_a_dependency_outside_the_project(project):
    project.spec(("SYCL 2020.", "sycl_ext_acme_far."), more=project.cpp("int main() { sycl::ext::acme::far(); }"))
    assert project.lint() == []


def test_a_name_may_come_from_a_backend_or_a_spec_in_markdown(project):
    project.write("sycl_ext_acme_old.md", "`int ext_acme_serial();`")
    project.spec(more=project.cpp("int main() { d.ext_acme_serial(); f(sycl::backend::ext_acme_fast); }"))
    assert project.lint() == []


BRANCHES = """\
#if defined(DEVICE)
#ifdef WIDE
class lanes : wide {
#else
class lanes : narrow {
#endif
#elif HOST
class lanes final {
#else
class lanes {
  int on_host();
#endif
};"""


def test_each_branch_of_a_condition_may_have_its_own_class_head(project):
    project.spec(more=project.cpp(in_namespace(BRANCHES)))
    assert project.lint() == []


@pytest.mark.parametrize("head", ["class lanes : wide {", "class lanes final {", "class lanes {"])
def test_a_fault_in_one_branch(project, head):
    project.spec(more=project.cpp(in_namespace(BRANCHES.replace(head, f"{head}\nvoid f(int a int b);"))))
    assert project.lint() == [
        ("void f(int a int b);", "cxx-syntax", "this synopsis does not parse: unexpected `int b`")
    ]


@pytest.mark.parametrize(("heading", "after"), [("The flip function", ""), ("More", "\n*Effects:* Flips.\n")])
def test_a_part_of_the_api_in_an_unrelated_namespace(project, heading, after):
    project.spec(more=project.cpp("namespace tools {\nvoid flip();\n}", heading) + after)
    assert project.lint() == [("namespace tools {", "wrong-namespace", "`tools::flip` is outside `sycl::ext::acme`")]


def test_a_call_through_the_wrong_namespace(project):
    call = "x::group_swap(g, 1);"
    right = project.cpp("namespace x = sycl::ext::acme;\nint main() { x::group_swap(g, 2); }")
    wrong = project.cpp(f"namespace x = sycl::ext::acme::experimental;\nint main() {{\n{call}\n}}", "Again")
    project.spec(more=f"{right}\n{wrong}")
    message = "`sycl::ext::acme::experimental::group_swap`; did you mean `sycl::ext::acme::group_swap`?"
    assert project.lint() == [(call, "undeclared-name", f"no synopsis declares {message}")]


@pytest.mark.parametrize(
    "code", ["inline namespace v1 { void flip(); }", "namespace v1 { void flip(); }\nusing v1::flip;"]
)
def test_a_name_may_be_visible_in_a_second_namespace(project, code):
    program = project.cpp("int main() { sycl::ext::acme::flip(); }", "Usage")
    project.spec(more=f"{project.cpp(in_namespace(code))}\n{program}")
    assert project.lint() == []


@pytest.mark.parametrize("delimiter", ["", "cl", '""', "==="])
def test_a_raw_string_is_not_code(project, delimiter):
    source = f'R"{delimiter}(\ntemplate <class Ts...> sycl::ext::acme::absent(; /* \'\n){delimiter}"'
    project.spec(more=project.cpp(f"int main() {{\nauto source = {source};\n}}"))
    assert project.lint() == []


@pytest.mark.parametrize(
    "code",
    [
        "void twice(__global int *data) {/*...*/}",
        "template <typename T>\nvoid use(T x) {\n  x = <a value>;\n}",
        "template <typename T> struct cell { T x; };\nlaunch<<<1, 2>>>(x);",
        "namespace cl {\nnamespace sycl::ext::acme {\nclass lanes;\n}\n} // namespace cl",
        "namespace sycl {\nenum class aspect { host, ext_acme_lanes };\nclass sampled_image_accessor;\n}",
    ],
)
def test_users_code_and_the_names_of_older_sycl_are_no_faults(project, code):
    project.spec(more=project.cpp(code))
    assert project.lint() == []


@pytest.mark.parametrize(("heading", "rules"), [("Section 4.5 Lanes", []), ("Lanes", ["wrong-namespace"])])
def test_a_change_to_a_core_listing_begins_inside_sycl(project, heading, rules):
    project.spec(more=project.cpp("namespace ext::acme {\nclass lanes;\n}", heading))
    assert [rule for _, rule, _ in project.lint()] == rules
