"""A run reports each name in a synopsis that the prototype lacks."""

import re
import textwrap

import pytest
from runner_project import NAME, SPEC, example, spec

PROTOTYPE = f"spec/{NAME}.py"
SYNOPSIS = """
namespace sycl::ext::acme {
int present(int x);
int absent(int x);
float absent(float x);
int forgotten(int x);
template <typename T> T lambda(T x);
inline constexpr int no_limit = 4;
class box {
 public:
  using value_type = int;
  static constexpr int width = 2;
  box(int x);
  ~box();
  bool operator==(const box& other) const;
  operator int() const;
  int get() const;
  void no_set(int x);
 private:
  void hidden();
};
class no_crate { public: int get() const; };
enum class colour { red, no_blue };
enum flags { loud };
struct turbo_key { using value_t = int; };
template <typename T> struct is_box;
template <typename T> inline constexpr bool is_box_v = is_box<T>::value;
using box_ref = box&;
namespace detail { void helper(); }
namespace info::device {
struct tiles { using return_type = int; };
struct no_slices { using return_type = int; };
}
}
namespace sycl {
enum class aspect { ext_acme_turbo, ext_acme_no_warp };
class queue {
 public:
  void wait();
  bool ext_acme_idle() const;
  bool ext_acme_no_busy() const;
};
template <int Dimensions> class nd_item { public: int ext_acme_lane() const; int ext_acme_no_tile() const; };
class stream { public: void ext_acme_rewind(); };
template <> struct is_property<ext::acme::box>;
}
namespace std { template <> struct hash<sycl::ext::acme::box>; }
"""
WHOLE = f"""
import enum
import syclref as sycl
from syclref.extension import Extension

extension = Extension("{NAME}")
class box:
    def get(self): ...
def forgotten(x): ...
extension.add(box, present=abs, lambda_=abs, colour=enum.Enum("colour", "red"), loud=1, flags=int)
extension.aspect("ext_acme_turbo")
@extension.descriptor(sycl.info.device)
def tiles(device): ...
@extension.member(sycl.queue)
def ext_acme_idle(self): ...
@extension.member(sycl.nd_item)
def ext_acme_lane(self): ...
"""


def with_synopsis(code, *examples, **header):
    return f"{spec(*examples, **header)}.. code-block:: c++\n\n{textwrap.indent(code.strip(), '   ')}\n"


def lacking(done):
    return {name: int(line) for line, name in re.findall(r"^\S+:(\d+): the prototype lacks `(.*)`", done.stdout, re.M)}


def test_each_kind_of_name_at_its_line(project):
    project.write(SPEC, with_synopsis(SYNOPSIS, example("one", "pass")))
    project.write(PROTOTYPE, WHOLE)
    done = project.syclspec("run", "--device", "reference", "--device", "python")
    expected = ["absent", "forgotten", *re.findall(r"\w*\bno_\w+|ext_acme_no_\w+", SYNOPSIS)]
    assert done.returncode == 1
    assert {name.rpartition("::")[2]: line for name, line in lacking(done).items()} == {
        name: project.line_of(SPEC, name) for name in expected
    }
    assert "sycl::queue::ext_acme_no_busy" in lacking(done)
    assert "1 failed, 2 passed" in done.stdout


def test_a_plain_module_holds_the_names_itself(project):
    code = "namespace sycl::ext::acme {\nint one();\nint two();\nstruct box { int get(); int set(); };\n}"
    project.write(SPEC, with_synopsis(code, example("one", "pass")))
    project.write(PROTOTYPE, "def one(): ...\nclass box:\n    def get(self): ...\n")
    assert list(lacking(project.syclspec("run"))) == ["sycl::ext::acme::two", "sycl::ext::acme::box::set"]


def test_a_declaration_with_no_scope_may_be_anywhere(project):
    project.write(SPEC, with_synopsis("bool ext_acme_idle() const;\nbool ext_acme_busy() const;"))
    project.write(PROTOTYPE, WHOLE)
    assert list(lacking(project.syclspec("run"))) == ["ext_acme_busy"]


@pytest.mark.parametrize(("examples", "names"), [([], []), ([example("one", "pass")], ["sycl::khr::this_planet"])])
def test_a_built_in_extension_answers_for_a_spec_that_uses_it(project, examples, names):
    name, code = "sycl_khr_work_item_queries", "namespace sycl::khr {\nint this_group();\nint this_planet();\n}"
    project.write(f"spec/{name}.rst", with_synopsis(code, *examples, name=name))
    assert list(lacking(project.syclspec("run"))) == names


def test_the_right_names_alone_are_no_pass_and_an_edit_makes_them_stale(project):
    project.write(SPEC, with_synopsis("namespace sycl::ext::acme {\nint present();\n}"))
    project.write(PROTOTYPE, WHOLE)
    assert "nothing ran" in project.syclspec("run").stderr
    project.edit(SPEC, "present", "presents")
    assert list(lacking(project.syclspec("run", "--stale"))) == ["sycl::ext::acme::presents"]


@pytest.mark.parametrize(
    ("arguments", "warnings"),
    [
        (f"'{NAME}', version=2", []),
        (f"'{NAME}', version=3", [f"defines {NAME.upper()} as 3, which is not in the spec's table"]),
        ("'sycl_ext_acme_other'", [f"does not define {NAME.upper()}; check the name that it gives to Extension"]),
    ],
)
def test_the_macro_is_held_against_the_spec(project, arguments, warnings):
    project.write(SPEC, with_synopsis("int present();", example("one", "pass")))
    project.edit(
        SPEC,
        ".. requirement",
        "=====  ===\nValue  Use\n=====  ===\n1      Old\n2      New\n=====  ===\n\n.. requirement",
    )
    project.write(PROTOTYPE, f"from syclref.extension import Extension\npresent = Extension({arguments})")
    done = project.syclspec("run")
    assert (done.returncode, re.findall(r"Warning: the prototype (.*)", done.stdout)) == (0, warnings)
