"""`switch`, as a chain of `if` and `elif`. A case that falls through repeats the ones that follow it."""

from tree_sitter import Node

from syclspec.migrate import arithmetic, memory
from syclspec.migrate.blocks import comment_lines, controlling, final_statement, jumps, sequence, taken_before
from syclspec.migrate.c_types import promoted
from syclspec.migrate.context import Context
from syclspec.migrate.syntax import Refusal, field, first_line, unsupported
from syclspec.migrate.values import Value, call, converted

MOST_CASES = 200
_JUMPS = ("break_statement", "continue_statement", "return_statement")


def switch(cx: Context, node: Node) -> None:
    inner = field(node, "body")
    cases = inner.named_children
    if stray := next((each for each in cases if each.type != "case_statement"), None):
        raise unsupported(stray, "a statement before the first `case`")
    if len(cases) > MOST_CASES:
        raise Refusal(node, f"a `switch` has at most {MOST_CASES} cases")
    cx.implied_breaks |= set(map(final_statement, cases))
    with cx.scope():
        subject = memory.as_index(controlling(cx, field(node, "condition")), node)
        subject = subject if subject.code.isidentifier() else cx.saved(subject, "selector")
        if set(jumps(inner, "break_statement")) <= cx.implied_breaks:
            _chain(cx, subject, cases)
        else:
            _breakable_chain(cx, subject, inner)


def _breakable_chain(cx: Context, subject: Value, inner: Node) -> None:
    """A loop that runs once gives `break` something to leave. A `continue` must then get out of that loop first."""
    flag = cx.new_name("continuing") if jumps(inner, "continue_statement") and cx.on_continue else None
    if flag:
        cx.emit(f"{flag} = False")
        cx.on_continue.append(lambda: cx.emit(f"{flag} = True", "break"))
    with cx.aside() as lines:
        _chain(cx, subject, inner.named_children)
    cx.emit_block("while True:", [*lines, "break"])
    if flag:
        cx.on_continue.pop()
        with cx.aside() as lines:
            cx.on_continue[-1]()
        cx.emit_block(f"if {flag}:", lines)


def _chain(cx: Context, subject: Value, cases: list[Node]) -> None:
    branches: list[tuple[list[Value | None], list[str]]] = []
    labels: list[Value | None] = []
    falling: list[list[str]] = []
    for case in cases:
        label = case.child_by_field_name("value")
        if label:
            cx.constant(label)
        labels.append(converted(cx.value(label), promoted(subject.scalar)) if label else None)
        statements = case.named_children[bool(label) :]
        if not statements and case != cases[-1]:
            continue
        with cx.aside() as lines:
            sequence(cx, statements)
            if final_statement(case).type not in _JUMPS and case.next_named_sibling:
                cx.emit(*comment_lines(taken_before(cx, first_line(case.next_named_sibling))))
        branches.append((labels, []))
        falling.append(branches[-1][1])
        for branch in falling:
            branch += lines
        labels, falling = [], [] if final_statement(case).type in _JUMPS else falling
    _emit(cx, subject, branches)


def _emit(cx: Context, subject: Value, branches: list[tuple[list[Value | None], list[str]]]) -> None:
    word, default = "if", []
    for labels, lines in branches:
        values = [each for each in labels if each]
        if len(values) < len(labels):
            default = lines
            continue
        matches = (
            f"{subject.code} in {call('', *values)}" if values[1:] else arithmetic.binary("==", subject, values[0]).code
        )
        cx.emit_block(f"{word} {matches}:", lines)
        word = "elif"
    if word == "if":
        cx.emit(*default)
    elif any(default):
        cx.emit_block("else:", default)
