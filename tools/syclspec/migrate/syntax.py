"""Reads tree-sitter's nodes, and refuses what is outside the subset."""

from collections.abc import Iterator

from tree_sitter import Node

NO_TYPE = "__value__"  # `(__value__, a)` stands for `(a)`, which the parser might take for a cast.
NAMED_CASTS = frozenset({"static_cast", "const_cast", "reinterpret_cast"})
_CONSTRUCTS = {
    "class_specifier": "a class",
    "compound_literal_expression": "a compound literal",
    "delete_expression": "`delete`",
    "for_range_loop": "a range-based `for`",
    "gnu_asm_expression": "inline assembly (`asm`)",
    "goto_statement": "`goto`",
    "labeled_statement": "a label for `goto`",
    "lambda_expression": "a lambda",
    "new_expression": "`new`",
    "struct_specifier": "a struct",
    "template_declaration": "a template",
    "union_specifier": "a union",
}


class Refusal(Exception):
    """The source cannot be migrated, because of what is at a line."""

    def __init__(self, where: Node | int, cause: str) -> None:
        super().__init__(cause)
        self.line = where if isinstance(where, int) else first_line(where)


def unsupported(node: Node, what: str = "", advice: str = "") -> Refusal:
    what = what or _CONSTRUCTS.get(node.type) or quoted(node)
    return Refusal(node, f"{what} is not supported" + (f": {advice}" if advice else ""))


def unusable(node: Node, name: str, cause: Refusal) -> Refusal:
    """For the use of a name whose declaration was refused."""
    return Refusal(node, f"`{name}` cannot be used: at line {cause.line}, {cause}")


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def text(node: Node) -> str:
    return (node.text or b"").decode()


def quoted(node: Node) -> str:
    words = "".join(filter(str.isprintable, " ".join(text(node).replace(f"{NO_TYPE},", "").split())))
    return f"`{words[:60]}{'...' * (len(words) > 60)}`"


def field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    if child is None:
        raise unsupported(node)
    return child


def descendants(node: Node) -> Iterator[Node]:
    """In the order of the source, beginning with the node itself."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(current.named_children)


def bare(node: Node) -> Node:
    while node.type == "parenthesized_expression":
        node = node.named_children[0]
        if node.type == "comma_expression" and text(node.children[0]) == NO_TYPE:
            node = field(node, "right")
    return node


def addressed(node: Node) -> Node | None:
    """The `x` of `&x`."""
    return field(node, "argument") if node.type == "pointer_expression" and node.children[0].type == "&" else None


def keywords(node: Node) -> set[str]:
    """The specifiers of a declaration, such as `const` and `__shared__`."""
    kinds = ("type_qualifier", "storage_class_specifier")
    return {text(child) for child in node.children if child.type in kinds or not child.is_named}


def split_name(node: Node) -> tuple[str, str, list[Node]]:
    """`a::b::c<x, y>` gives `b`, `c` and the template arguments."""
    scope = ""
    while node.type == "qualified_identifier":
        outer = node.child_by_field_name("scope")
        scope, node = text(outer) if outer else "::", field(node, "name")
    if node.type in ("template_function", "template_type", "template_method"):
        return scope, text(field(node, "name")), field(node, "arguments").named_children
    return scope, text(node), []


def require_well_formed(node: Node) -> None:
    if not node.has_error:
        return
    while faulty := next((child for child in node.children if child.has_error), None):
        node = faulty
    if node.is_missing:
        raise Refusal(node, f"syntax error: expected `{node.type}`")
    raise Refusal(node, f"syntax error at {quoted(node)}")
