"""Rewrites a function so that every thread reaches each group operation, even one that CUDA would leave out.

A branch or a loop that holds such an operation becomes a flag, and a jump clears the flags of what it leaves.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from syclspec.migrate import memory
from syclspec.migrate.c_types import Array, Pointer
from syclspec.migrate.context import ACTIVE, INDENT, Context, Meeting

_JUMP = re.compile(r"(return|break|continue)\b ?(.*)")
_MARKS = {each.value for each in Meeting if each is not Meeting.NONE}


@dataclass(slots=True)
class _Line:
    text: str
    inner: list[_Line] = field(default_factory=list)

    @property
    def keyword(self) -> str:
        return self.text.split(" ")[0].removesuffix(":")

    @property
    def is_loop(self) -> bool:
        return self.keyword in ("for", "while")

    @property
    def test(self) -> str:
        return self.text.removeprefix(self.keyword)[1:-1]

    def marks(self) -> set[str]:
        return ({self.text[:1]} & _MARKS).union(*(each.marks() for each in self.inner))

    def jumps(self) -> set[str]:
        """Those that leave this statement."""
        found = {jump[1]} if (jump := _JUMP.match(self.text)) else set().union(*(each.jumps() for each in self.inner))
        return found & {"return"} if self.is_loop else found

    def written(self) -> list[str]:
        inner = [line for each in self.inner for line in each.written()]
        return [self.text.removeprefix(Meeting.NONE.value), *_indented(inner)]


@dataclass(frozen=True, slots=True)
class _Flags:
    """One for each enclosing construct, outermost first. The last implies the others."""

    names: tuple[str, ...]
    cleared_from: dict[str, int]  # By kind of jump.

    def within(self, name: str, *jumps: str) -> _Flags:
        return _Flags((*self.names, name), self.cleared_from | dict.fromkeys(jumps, len(self.names)))


def masked(cx: Context, lines: list[str], flag: str, result: str, all_run: bool) -> list[str]:
    """`flag` says whether a thread runs, and `result` is the variable that takes what the function returns."""
    return [*_placeholders(cx), *_Masker(cx, result).run(_nested(lines), _Flags((flag,), {"return": 0}), all_run)]


def _placeholders(cx: Context) -> Iterator[str]:
    """Unlike a number, memory must have been assigned on every path that leads to its use."""
    for name, kind in cx.held.items():
        if isinstance(kind, Pointer):
            yield f"{name} = {memory.placeholder(kind).code}"
        elif isinstance(kind, Array):
            yield f"{name} = {memory.private_memory(replace(kind, spelled=()))}"


def _nested(lines: list[str]) -> list[_Line]:
    levels: list[list[_Line]] = [[]]
    for line in lines:
        if text := line.lstrip(" "):
            del levels[(len(line) - len(text)) // len(INDENT) + 1 :]
            levels[-1].append(parsed := _Line(text))
            levels.append(parsed.inner)
    return levels[0]


def _indented(lines: list[str]) -> list[str]:
    return [INDENT + line for line in lines]


def _statements(lines: list[_Line]) -> Iterator[list[_Line]]:
    """An `if` comes with its other branches."""
    for index, line in enumerate(lines):
        if line.keyword not in ("elif", "else"):
            others = takewhile(lambda each: each.keyword in ("elif", "else"), lines[index + 1 :])
            yield [line, *others]


def _guarded(flag: str, lines: list[str], all_run: bool) -> list[str]:
    return lines if all_run or all(line.startswith("#") for line in lines) else [f"if {flag}:", *_indented(lines)]


def _both(flag: str, test: str) -> str:
    return flag if test == "True" else f"{flag} and bool({test})"


@dataclass(frozen=True, slots=True)
class _Masker:
    cx: Context
    result: str

    def run(self, lines: list[_Line], flags: _Flags, all_run: bool = False) -> Iterator[str]:
        """`all_run` if the flags are known to be set in every thread that gets here."""
        flag = flags.names[-1]
        pending: list[str] = []
        for statement in _statements(lines):
            first, jumps = statement[0], any(each.jumps() for each in statement)
            is_for_all = first.text.startswith(Meeting.NONE.value) or any(each.marks() for each in statement)
            if is_for_all or (jumps and first.is_loop):
                yield from _guarded(flag, pending, all_run)
                yield from self._for_all(statement, flags)
            elif jumps:
                yield from _guarded(flag, [*pending, *self._jumping(statement, flags)], all_run)
            else:
                pending += [line for each in statement for line in each.written()]
                continue
            pending, all_run = [], all_run and not jumps
        yield from _guarded(flag, pending, all_run)

    def _jumping(self, statement: list[_Line], flags: _Flags) -> Iterator[str]:
        if jump := _JUMP.match(statement[0].text):
            kind, rest = jump[1], jump[2].strip()
            if rest:
                yield rest if rest.startswith("#") else f"{self.result} = {rest}"
            yield " = ".join([*flags.names[flags.cleared_from[kind] :], "False"])
            return
        for branch in statement:
            yield branch.text
            yield from _indented(list(self.run(branch.inner, flags, all_run=True)))

    def _for_all(self, statement: list[_Line], flags: _Flags) -> Iterator[str]:
        first = statement[0]
        if not first.inner:
            yield first.text[1:].replace(ACTIVE, flags.names[-1])
        elif first.is_loop:
            yield from self._loop(first, flags)
        else:
            yield from self._branches(statement, flags)

    def _branches(self, statement: list[_Line], flags: _Flags) -> Iterator[str]:
        """A jump out of a branch clears the outer flag too, so that no later branch is taken."""
        remaining = [flags.names[-1]]
        for branch in statement:
            taken = self.cx.new_name("taken")
            yield f"{taken} = {_both(' and not '.join(remaining), branch.test or 'True')}"
            yield from self.run(branch.inner, flags.within(taken))
            remaining.append(taken)

    def _loop(self, loop: _Line, flags: _Flags) -> Iterator[str]:
        looping, marks = self.cx.new_name("looping"), loop.marks()
        yield f"{looping} = {_both(flags.names[-1], loop.test)}"
        if Meeting.BLOCK.value in marks:
            yield f"while sycl.any_of_group({self.cx.item('get_group()')}, {looping}):"
        elif marks:
            yield f"while sycl.any_of_group({self.cx.item('get_sub_group()')}, {looping}):"
        else:
            yield f"while {looping}:"
        flags = flags.within(looping, "break")
        if any("continue" in each.jumps() for each in loop.inner):
            flags = flags.within(self.cx.new_name("in_turn"), "continue")
            yield f"{INDENT}{flags.names[-1]} = {looping}"
        yield from _indented(list(self.run(loop.inner, flags)))
        if loop.test != "True":
            yield f"{INDENT}{looping} = {_both(looping, loop.test)}"
