"""Goes through a file's declarations: device code is translated, and host code is left out."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node

from syclspec.migrate import declarations
from syclspec.migrate.blocks import attach, comment_lines
from syclspec.migrate.context import Context, Function, Needs, Unit
from syclspec.migrate.expressions import EXPRESSIONS
from syclspec.migrate.functions import Translation, function_declarator, signature, translate
from syclspec.migrate.statements import DECLARATIONS
from syclspec.migrate.syntax import (
    Refusal,
    descendants,
    field,
    first_line,
    keywords,
    last_line,
    require_well_formed,
    text,
    unsupported,
)
from syclspec.migrate.tokens import Comment
from syclspec.migrate.values import Value

_DEVICE_WORDS = ("__global__", "__device__")


@dataclass(frozen=True, slots=True)
class Piece:
    """What one declaration became."""

    node: Node
    lines: list[str]
    is_function: bool = False


class File:
    def __init__(self, root: Node, comments: list[Comment]) -> None:
        self.refusals: list[Refusal] = []
        self.left_out: list[tuple[int, str]] = []
        self.kernels: list[str] = []
        self._unit = Unit(comments, self._needs_of)
        self._translations: dict[str, Translation | Refusal | None] = {}  # None while it is under way.
        self._functions: dict[Node, Function] = {}
        self._written: dict[Node, list[str]] = {}
        nodes = list(_declarations_in(root))
        for step in self._declare, self._define:
            for node in nodes:
                try:
                    step(node)
                except Refusal as refusal:
                    self.refusals.append(refusal)
                except RecursionError:
                    self.refusals.append(Refusal(node, "this declaration is nested too deeply"))
        if not self.refusals:
            self._define_masked_forms()
        self.pieces = list(self._commented(nodes))

    def _declare(self, node: Node) -> None:
        source, declarator = text(node), function_declarator(node)
        mentions_device = any(word in source for word in _DEVICE_WORDS)
        if mentions_device:
            require_well_formed(node)
        if declarator and (mentions_device or "constexpr" in keywords(node)):
            self._declare_function(node, declarator)
        elif node.type == "template_declaration" and mentions_device:
            self._poison(node, unsupported(node))
            raise unsupported(node)
        elif "__global__" in source:
            raise unsupported(node)
        elif not declarator:
            self._declare_data(node)
        elif node.type == "function_definition":
            self.left_out.append((first_line(node), f"the host function `{text(field(declarator, 'declarator'))}`"))

    def _declare_data(self, node: Node) -> None:
        """What cannot be translated may be the host's, so it is an error only if device code uses it."""
        cx = Context(self._unit, EXPRESSIONS, DECLARATIONS | {"declaration": declarations.declaration})
        repeated = [name for name in _declared_names(node) if isinstance(self._unit.symbols.get(name), Value)]
        try:
            require_well_formed(node)
            cx.statement(node)
            self._written[node] = cx.lines
        except Refusal as refusal:
            self._poison(node, refusal)
            self.left_out.append((first_line(node), "a declaration that device code does not use"))
        for name in repeated:
            self._unit.symbols[name] = unsupported(node, f"a second constant named `{name}`", "rename one")

    def _poison(self, node: Node, refusal: Refusal) -> None:
        for name in _declared_names(node):
            self._unit.symbols[name] = refusal

    def _declare_function(self, node: Node, declarator: Node) -> None:
        name = text(field(declarator, "declarator"))
        earlier = self._unit.symbols.get(name)
        try:
            if field(declarator, "declarator").type != "identifier":
                raise unsupported(node, "an operator or a member function")
            result, parameters = signature(Context(self._unit, EXPRESSIONS, {}), node, declarator)
        except Refusal as refusal:
            self._unit.symbols[name] = refusal
            raise
        if isinstance(earlier, Function):
            differs = [each.type for each in earlier.parameters] != [each.type for each in parameters]
            if differs or earlier.node.type == node.type == "function_definition":
                raise unsupported(node, f"a second function named `{name}`", "rename one")
            if node.type != "function_definition":
                return
            pairs = zip(parameters, earlier.parameters, strict=True)
            parameters = tuple(replace(new, default=new.default or old.default) for new, old in pairs)
        python = earlier.python if isinstance(earlier, Function) else self._unit.new_name(name)
        function = Function(name, python, node, result, parameters, "__global__" in keywords(node))
        self._unit.symbols[name] = function
        if node.type == "function_definition":
            self._functions[node] = function

    def _define(self, node: Node) -> None:
        if function := self._functions.get(node):
            if isinstance(translation := self._translated(function), Translation):
                self._written[node] = translation.lines
            self.kernels += [function.python] * function.is_kernel

    def _define_masked_forms(self) -> None:
        """Each may call for more."""
        defined: set[Function] = set()
        while function := next((each for each in self._unit.masked_forms if each not in defined), None):
            defined.add(function)
            lines = translate(self._unit, function, self._unit.masked_forms[function]).lines
            self._written[function.node] += ["", "", *lines]

    def _translated(self, function: Function) -> Translation | Refusal | None:
        if function.name not in self._translations:
            self._translations[function.name] = None
            try:
                self._translations[function.name] = translate(self._unit, function)
            except Refusal as refusal:
                self._translations[function.name] = refusal
                self.refusals.append(refusal)
        return self._translations[function.name]

    def _needs_of(self, function: Function, call: Node) -> Needs:
        if function.node.type != "function_definition":
            raise Refusal(call, f"`{function.name}` is not defined in this file")
        translation = self._translated(function)
        if translation is None:
            raise unsupported(call, f"recursion through `{function.name}`", "SYCL forbids it")
        return translation.needs if isinstance(translation, Translation) else Needs()

    def _commented(self, nodes: list[Node]) -> Iterator[Piece]:
        """The comments that stand right above something that is left out go with it."""
        pending = deque(self._unit.comments)
        for node in nodes:
            above: list[Comment] = []
            within: list[Comment] = []
            while pending and pending[0].line <= last_line(node):
                (above if pending[0].line < first_line(node) else within).append(pending.popleft())
            above = [each for each in above if not each.follows_code]
            lines, is_function = self._written.get(node, []), node in self._functions
            if node not in self._written:
                while above and above[-1].lines:
                    above.pop()
            elif lines and not is_function:
                attach(lines, 0, within)
            yield Piece(node, comment_lines(above) + lines, is_function)


def _declarations_in(node: Node) -> Iterator[Node]:
    if node.type in ("translation_unit", "declaration_list"):
        for child in node.named_children:
            yield from _declarations_in(child)
    elif node.type in ("namespace_definition", "linkage_specification"):
        yield from _declarations_in(field(node, "body"))
    elif text(node).strip() != ";":
        yield node


def _declared_names(node: Node) -> Iterator[str]:
    if node.type == "template_declaration":
        node = node.named_children[-1]
    specifier = node.child_by_field_name("type")
    for owner in (node, specifier) if specifier and specifier.child_by_field_name("body") else (node,):
        if name := owner.child_by_field_name("name"):
            yield text(name)
    for declarator in node.children_by_field_name("declarator"):
        yield next((text(each) for each in descendants(declarator) if each.type.endswith("identifier")), "")
