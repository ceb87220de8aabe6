"""`syclspec.cxx`: the notation that it accepts, and the declarations that it finds."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from syclspec import cxx
from syclspec.cxx.parsing import parse
from syclspec.readers import read_document

VALID = [
    "using id_type = /* ... */; static constexpr /*unspecified*/ x = /* see below */;",
    "enum class e : /*unspecified*/ {\n...\na,\n// ...\nb, ...\n};",
    "class c {\n...\npublic:\n/* unspecified */ f(int a /* = 3 */, /* more */);\n\N{HORIZONTAL ELLIPSIS}\n};",
    "using t = implementation-defined; auto g() -> /*unspecified*/; template <...> class y;",
    "T f(int a);   (1)\nT f(long a,   (2)\n    int b);  <3>",
    "bool f() const\n\ntemplate <typename T>\nvoid g(T a,\nint b) noexcept\nusing t = int",
    "#if A >= 2 && __has_include(<b>)\nvoid f();\n#endif",
    "void f(const list& = {}, range<2> r = {1, 2}, T* = nullptr) = delete;",
    "struct [[deprecated]] alignas(8) x final {}; extern template class s<2>; x<T C::*> v;",
    "template <typename... Ts> constexpr bool all = (... && Ts::v); void f(Ts... ts) { (g(ts), ...); h(Ts{}...); }",
    "SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((nd_range_kernel<1>))\nvoid k(int a) {}\nSYCL_EXTERNAL int f();",
    "int main() { f([=] [[intel::x]] () { ... }); float x = ...; for (...) {} m[i] = /*...*/; }",
    "int main() { g(\"/* é\", ')', 1'000); }",
    "class c {\n\N{VERTICAL ELLIPSIS}\n..\n. . .\n};",
    "class c {\nfriend c operator OP(c a, c b);  (6, 7)\noperator /*unspecified*/();\n};",
    "void f() {\nint* p = ...\ng(p);\n}",
    "inline constexpr /*unspecified*/ tag{}; struct s : public /*unspecified*/ {};",
    "template <int N, typename = enable_if_t<N >= 4>> void f();",
    "template <typename... Ts> struct s : Ts... { using Ts::operator()...; using a::b, a::c; };",
]


@pytest.mark.parametrize("code", VALID)
def test_what_parses(code):
    assert parse(code + "\n").fault is None


def declared(project, *listings):
    path = project.spec(more="\n".join(project.cpp(code, f"Part {i}") for i, code in enumerate(listings)))
    lines = path.read_text().split("\n")
    found = cxx.declarations(read_document(path, project.root))[1:]
    assert all(each.name.removeprefix("operator") in lines[each.position.line - 1] for each in found)
    return found


def test_names_kinds_and_signatures(project):
    code = """
        namespace sycl::ext { namespace acme {
        template <int N = 1>
        class lanes : public base<N> {
         public:
          enum class mode { fast };
          using size_type = /* unspecified */;
          const T  &
          operator[]( size_t  index ) const { return at(index); } // Checked.
          friend bool operator==(lanes, lanes);
         private:
          int hidden;
        };
        inline constexpr lanes<2> both;
        }}
        #define ACME_LANES 2
    """
    assert [
        (each.qualified_name.removeprefix("sycl::ext::acme::"), each.kind, each.signature)
        for each in declared(project, code)
    ] == [
        ("lanes", "class", "template <int N = 1> class lanes : public base<N>"),
        ("lanes::mode", "enum", "enum class mode"),
        ("lanes::mode::fast", "enumerator", "fast"),
        ("lanes::size_type", "alias", "using size_type = /*unspecified*/"),
        ("lanes::operator[]", "function", "const T& operator[](size_t index) const"),
        ("operator==", "function", "friend bool operator==(lanes, lanes)"),
        ("both", "variable", "inline constexpr lanes<2> both"),
        ("ACME_LANES", "macro", "# define ACME_LANES 2"),
    ]


def test_a_member_shown_alone_has_the_scope_of_its_synopsis(project):
    synopsis = "namespace sycl::ext::acme { struct lanes { lanes(int n); int count(int a) const; }; }"
    _, _, _, constructor, count = declared(project, synopsis, "lanes(int n);", "int count(int b) const")
    assert (constructor.qualified_name, constructor.is_member) == ("sycl::ext::acme::lanes::lanes", True)
    assert (count.qualified_name, count.interface) == ("sycl::ext::acme::lanes::count", "int count(int) const")


def test_snippets_and_programs_declare_nothing(project):
    assert (
        declared(project, "auto x = q.submit(f);", "void helper();\nint main() {}", "queue q(device);\nq.wait();") == []
    )


TOKENS = st.sampled_from(
    [*" ".join(VALID).split(" "), "namespace", "sycl::khr", "{", "}", "::", "\n", "operator", "friend"]
)


@settings(
    derandomize=True, max_examples=200, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.lists(TOKENS, min_size=1, max_size=30))
def test_no_jumble_of_tokens_crashes_the_rules(adoc, tokens):
    adoc.spec(more=adoc.cpp("namespace sycl {\n" + " ".join(tokens) + "\n}"))
    assert (
        "cxx-syntax" in [rule for _, rule, _ in adoc.lint()]
        or parse("namespace sycl {\n" + " ".join(tokens) + "\n}\n").fault is None
    )
