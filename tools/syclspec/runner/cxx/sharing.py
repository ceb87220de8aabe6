"""Puts many examples in one translation unit, since parsing SYCL's headers is most of a build.

Each example gets a namespace, and still runs in a process of its own. Only a pass is taken from a shared build, so
the rules here have one aim: nothing may pass in company that would fail alone.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from syclspec.model import Mode
from syclspec.runner.cxx.implementation import SYCL_HEADER, source_file
from syclspec.runner.cxx.program import Program

MEMBER_VARIABLE = "SYCLSPEC_MEMBER"

_CPP = Language(tree_sitter_cpp.language())
# What reaches beyond a namespace, runs before main, or can tell where it stands.
_UNSAFE = re.compile(
    r"#\s*(?!(?:if|ifdef|ifndef|elif|else|endif|error|pragma\s+unroll)\b)[a-z]|\b(?:inline\s+static|static\s+inline|extern"
    r"|friend|asm|_Pragma|__attribute__|gnu|__FILE__|__LINE__|__COUNTER__|__PRETTY_FUNCTION__|source_location|typeid"
    r"|get_kernel_ids)\b"
)
_LOOKUP_CHANGES = ("using_declaration", "namespace_alias_definition")
_NAMED = ("class_specifier", "struct_specifier", "alias_declaration")


@dataclass(frozen=True, slots=True)
class Member:
    """Members may share a build if their `prelude` and flags are equal, so that none relies on another's includes."""

    program: Program
    prelude: str
    body: str
    names: tuple[str, ...]
    lookup_changes: tuple[str, ...]


def as_member(program: Program, already_included: Collection[str]) -> Member | None:
    """None for a program that must be built alone."""
    code = program.code.encode()
    tree = Parser(_CPP).parse(code).root_node
    nodes = [node for node in tree.named_children if node.type != "comment"]
    includes = [node for node in nodes if node.type == "preproc_include"]
    nodes = nodes[len(includes) :]
    names = [_declared_name(node) for node in nodes]
    if program.directions.mode is not Mode.RUN or tree.has_error or None in names or names.count("main") != 1:
        return None
    main = nodes[names.index("main")]
    if not re.match(r"int\s+main\s*\([^()]*\)\s*\{", _text(main)):
        return None
    # Only the real main may run off its end.
    body = (code[nodes[0].start_byte : main.end_byte - 1] + b"return 0;" + code[main.end_byte - 1 :]).decode()
    if _UNSAFE.search(body):
        return None
    return Member(
        program,
        program.prelude + _includes(includes, already_included),
        body,
        tuple(dict.fromkeys(name for name in names if name and name != "main")),
        tuple(_text(node) for node in nodes if node.type in _LOOKUP_CHANGES),
    )


def shared_source(members: Sequence[Member]) -> str:
    cases = " ".join(f"SYCLSPEC_CASE({number})" for number in range(len(members)))
    parts = (_enclosed(member, number) for number, member in enumerate(members))
    main = f'#line 1 "main"\n#define SYCLSPEC_CASES {cases}\n{source_file("dispatch.cpp")}'
    return "".join((members[0].prelude, *parts, main))


def blamed(diagnostics: str) -> set[int]:
    """The numbers of the members in which the compiler found an error, or from which it reached one."""
    pattern = r"^member-(\d+):[\d:]+ +(?:(?:fatal )?error|note: in instantiation|required from)"
    return {int(number) for number in re.findall(pattern, diagnostics, re.MULTILINE)}


def _enclosed(member: Member, number: int) -> str:
    """In a namespace, a name would hide a global one with which it clashes alone. The check makes that an error."""
    fresh = " ".join(f"struct {name};" for name in member.names)
    uses = " ".join(f"using syclspec_{name} = {name};" for name in member.names)
    lookup = "\n".join(member.lookup_changes)
    return (
        f'#line 1 "member-{number}"\n'
        f"namespace syclspec_fresh_{number} {{ {fresh} }}\n"
        f"namespace syclspec_check_{number} {{ using namespace syclspec_fresh_{number};\n{lookup}\n{uses} }}\n"
        f"namespace syclspec_member_{number} {{\n{member.body}}}\n"
    )


def _includes(nodes: list[Node], already_included: Collection[str]) -> str:
    lines = [f"#include {_text(node.child_by_field_name('path'))}" for node in nodes]
    redundant = {f"#include <{name}>" for name in already_included} if SYCL_HEADER in lines else set()
    return "".join(f"{line}\n" for line in lines if line not in redundant)


def _declared_name(node: Node) -> str | None:
    """The one name that a harmless declaration introduces, "" if it has none, and None for any other declaration."""
    if node.type in (*_LOOKUP_CHANGES, "static_assert_declaration"):
        return ""
    if node.type == "template_declaration":
        return _declared_name(node.named_children[-1])
    is_constant = node.type == "declaration" and re.match(r"(?:\w+\s+)?constexpr\b|const \w+ \w+ = \d+;", _text(node))
    if node.type in _NAMED or re.match(r"enum\s+class[^{]*\{[^}]*\}$", _text(node)):
        name = node.child_by_field_name("name")
    elif (is_constant or node.type == "function_definition") and len(node.children_by_field_name("declarator")) == 1:
        name = node
        while inner := name.child_by_field_name("declarator"):
            name = inner
    else:
        return None
    return _text(name) if name and name.type in ("identifier", "type_identifier") else None


def _text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""
