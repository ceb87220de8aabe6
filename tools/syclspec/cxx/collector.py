"""Collects the namespaces and the declarations of one parsed listing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from tree_sitter import Node

from syclspec.cxx.parsing import Parsed
from syclspec.model import Line, Position

_MAX_DEPTH = 64
_TYPES = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")
_WITH_DECLARATORS = ("declaration", "field_declaration", "function_definition", "type_definition")
_TRANSPARENT = ("ERROR", "declaration_list", "linkage_specification")
_TOKEN = re.compile(r"//.*|/\*[\s\S]*?\*/|\.\.\.|\w+(?:\.\w+)*|::|->|\|\||[-=!|+/%^]=|(?:[&*]|<<?|>>?)=(?=\s*\()|\S")
_PLACEHOLDER = re.compile(r"/\*\W*(unspecified|implementation.defined|see below)\W*\*/")
_TIGHT = re.compile(r" (?=[,)\]}>(\[&*]|::|\.\.\.)|(?<=[(\[{<~]) |(?<=::) |(?<!template) (?=<)|(?<=operator) (?=\W)")


class Kind(StrEnum):
    CLASS = "class"
    ENUM = "enum"
    ENUMERATOR = "enumerator"
    FUNCTION = "function"
    VARIABLE = "variable"
    ALIAS = "alias"
    CONCEPT = "concept"
    MACRO = "macro"


_NAMED = {
    "alias_declaration": Kind.ALIAS,
    "concept_definition": Kind.CONCEPT,
    "enumerator": Kind.ENUMERATOR,
    "preproc_def": Kind.MACRO,
    "preproc_function_def": Kind.MACRO,
}


class Namespace(NamedTuple):
    """One `namespace a::b { ... }`. `path` begins with the namespaces around it; `end` is its closing brace."""

    position: Position
    path: tuple[str, ...]
    written: str
    end: Position
    outer: Namespace | None = None


class Declaration(NamedTuple):
    """`position` is the line of the name. `path` is the qualified name, as far as the document shows it.

    `written` is the declaration without its body, and `unnamed` is that without the names of the parameters.
    """

    position: Position
    path: tuple[str, ...]
    kind: Kind
    written: str
    unnamed: str
    is_member: bool = False
    is_specialization: bool = False
    namespace: Namespace | None = None

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def signature(self) -> str:
        return _evenly_spaced(self.written)

    @property
    def interface(self) -> str:
        """As `signature`, but it changes only when callers could tell."""
        return _evenly_spaced(self.unnamed)

    @property
    def qualified_name(self) -> str:
        return "::".join(self.path)


class _Scope(NamedTuple):
    path: tuple[str, ...] = ()
    namespace: Namespace | None = None
    is_class: bool = False
    is_specialization: bool = False
    depth: int = 0


class Collector:
    def __init__(self, parsed: Parsed, lines: Sequence[Line]) -> None:
        self.parsed = parsed
        self.lines = lines
        self.declarations: list[Declaration] = []
        self.namespaces: list[Namespace] = []

    def collect(self) -> Collector:
        self._visit_all(self.parsed.body, _Scope())
        return self

    def _visit_all(self, children: Iterable[Node], scope: _Scope) -> None:
        if scope.depth < _MAX_DEPTH:
            scope = scope._replace(depth=scope.depth + 1)
            for child in children:
                if child.is_named:
                    self._visit(child, child, scope)

    def _visit(self, node: Node, whole: Node, scope: _Scope) -> None:
        """`whole` is `node` with its template heads."""
        while node.type == "template_declaration" and node.named_child_count > 1:
            node = node.named_children[-1]
        if node.type == "namespace_definition":
            self._namespace(node, scope)
        elif node.type in _TYPES:
            self._type(node, whole, scope)
        elif node.type in _WITH_DECLARATORS:
            self._declarators(node, whole, scope)
        elif node.type == "friend_declaration" and node.named_children and scope.is_class:
            self._declarators(node.named_children[-1], whole, scope._replace(path=scope.path[:-1], is_class=False))
        elif node.type in _TRANSPARENT:
            self._visit_all(node.children, scope)
        elif node.type in _NAMED and (name := node.child_by_field_name("name")):
            self._add(name, _NAMED[node.type], whole, whole.end_byte, _Scope() if "preproc" in node.type else scope)

    def _namespace(self, node: Node, scope: _Scope) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        written = "".join(self.parsed.text(name).replace("inline ", "").split()) if name else ""
        path = (*scope.path, *filter(None, written.split("::")))
        start, end = self._position(node.start_byte), self._position(node.end_byte - 1)
        namespace = Namespace(start, path, written, end, scope.namespace)
        self.namespaces.append(namespace)
        self._visit_all(body.children if body else (), _Scope(path, namespace, depth=scope.depth))

    def _type(self, node: Node, whole: Node, scope: _Scope) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        kind = Kind.ENUM if node.type == "enum_specifier" else Kind.CLASS
        added = self._add(name, kind, whole, body.start_byte if body else node.end_byte, scope) if name else None
        if added:
            scope = scope._replace(path=added.path, is_class=True, is_specialization=added.is_specialization)
        if body:
            self._visit_all(_not_private(body.children), scope)

    def _declarators(self, node: Node, whole: Node, scope: _Scope) -> None:
        declarators = node.children_by_field_name("declarator")
        specifier, body = node.child_by_field_name("type"), node.child_by_field_name("body")
        if specifier and specifier.type in _TYPES and (specifier.child_by_field_name("body") or not declarators):
            self._type(specifier, whole, scope)
        for declarator in declarators:
            name, parameters = _unwrap(declarator)
            kind = Kind.ALIAS if node.type == "type_definition" else Kind.FUNCTION if parameters else Kind.VARIABLE
            end = declarator.end_byte if body else whole.end_byte
            self._add(name, kind, whole, end, scope, parameters)

    def _add(
        self, name: Node, kind: Kind, whole: Node, end: int, scope: _Scope, parameters: Node | None = None
    ) -> Declaration | None:
        path, is_specialization = self._path(name)
        if not path[-1].strip("_"):
            return None
        span = slice(self.parsed.span(whole).start, end - self.parsed.shift)
        written = self.parsed.source.written
        unnamed, position = [], span.start
        for parameter in _parameter_names(parameters):
            unnamed.append(written[position : self.parsed.span(parameter).start])
            position = self.parsed.span(parameter).stop
        declaration = Declaration(
            self._position(name.start_byte),
            _without_legacy_prefix((*scope.path, *path) if path[0] != "sycl" else path),
            kind,
            written[span],
            " ".join((*unnamed, written[position : span.stop])),
            is_member=scope.is_class,
            is_specialization=is_specialization or scope.is_specialization,
            namespace=scope.namespace,
        )
        self.declarations.append(declaration)
        return declaration

    def _path(self, name: Node) -> tuple[tuple[str, ...], bool]:
        """The parts of a name without their template arguments, and whether the last had any."""
        path = []
        while name.type == "qualified_identifier" and (inner := name.child_by_field_name("name")):
            if qualifier := name.child_by_field_name("scope"):
                path.append(self.parsed.text(qualifier).partition("<")[0].strip())
            name = inner
        if name.type == "operator_cast":
            return (*path, _evenly_spaced(self.parsed.text(name).partition("(")[0])), False
        template = name.child_by_field_name("name") if name.type.startswith("template_") else None
        return (*path, "".join(self.parsed.text(template or name).split())), template is not None

    def _position(self, byte: int) -> Position:
        return self.lines[min(self.parsed.source.row(byte - self.parsed.shift), len(self.lines) - 1)].position


def _without_legacy_prefix(path: tuple[str, ...]) -> tuple[str, ...]:
    """`cl::sycl` is SYCL 1.2.1's name for `sycl`."""
    return path[1:] if path[:2] == ("cl", "sycl") else path


def _not_private(members: Iterable[Node]) -> Iterator[Node]:
    """What follows `private:` is for exposition. A class that names no access at all is showing its interface."""
    private = False
    for member in members:
        if member.type == "access_specifier":
            private = member.text == b"private"
        elif not private:
            yield member


def _unwrap(declarator: Node) -> tuple[Node, Node | None]:
    """The name inside a declarator and, for a function, its parameters."""
    parameters = None
    while declarator.type.endswith("_declarator") and declarator.named_child_count:
        parameters = declarator.child_by_field_name("parameters") or parameters
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return declarator, declarator if declarator.type == "operator_cast" else parameters


def _parameter_names(parameters: Node | None) -> Iterator[Node]:
    for parameter in parameters.named_children if parameters and parameters.type == "parameter_list" else ():
        declarator = parameter.child_by_field_name("declarator")
        if declarator and (name := _unwrap(declarator)[0]).type == "identifier":
            yield name


def _evenly_spaced(text: str) -> str:
    tokens = [token for token in _TOKEN.findall(text) if token[:2] not in ("//", "/*") or _PLACEHOLDER.match(token)]
    spaced = _TIGHT.sub("", " ".join(tokens)).rstrip("; ")
    return _PLACEHOLDER.sub(r"/*\1*/", spaced) if "/*" in spaced else spaced
