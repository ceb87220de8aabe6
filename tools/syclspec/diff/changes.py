"""Compares two versions of one specification."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from syclspec import cxx
from syclspec.model import Document, Requirement


class Action(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    # The words changed. Of a declaration, only the names of its parameters did.
    REWORDED = "reworded"
    CHANGED = "changed"


class Topic(StrEnum):
    REQUIREMENT = "requirement"
    DECLARATION = "declaration"


@dataclass(frozen=True, slots=True)
class Change:
    """`name` is a requirement's id or a declaration's qualified name. `tests` are those that the change touches."""

    action: Action
    topic: Topic
    name: str
    before: str | None
    after: str | None
    tests: tuple[str, ...] = ()

    @property
    def alters_api(self) -> bool:
        return self.topic is Topic.DECLARATION and self.action is not Action.REWORDED


def compare(old: Document | None, new: Document | None) -> list[Change]:
    return [*_requirement_changes(old, new), *_declaration_changes(old, new)]


def pair_up[T](old: Sequence[T], new: Sequence[T], *keys: Callable[[T], Hashable]) -> list[tuple[T | None, T | None]]:
    """Pairs the items that agree in the first key, then of the rest those that agree in the second, and so on."""
    partners: dict[int, T] = {}
    unpaired = dict(enumerate(old))
    for key in keys:
        waiting = defaultdict(list)
        for index, item in reversed(unpaired.items()):
            waiting[key(item)].append(index)
        for index, item in enumerate(new):
            if index not in partners and (candidates := waiting.get(key(item))):
                partners[index] = unpaired.pop(candidates.pop())
    removed = ((item, None) for item in unpaired.values())
    return [*((partners.get(index), item) for index, item in enumerate(new)), *removed]


def _requirement_changes(old: Document | None, new: Document | None) -> Iterator[Change]:
    olds, news = (document.requirements if document else () for document in (old, new))
    for before, after in pair_up(olds, news, lambda each: (_family(each), _words(each)), _family):
        if before and after and _words(before) != _words(after):
            yield Change(Action.REWORDED, Topic.REQUIREMENT, after.id, before.text, after.text)
        elif before and not after:
            yield Change(Action.REMOVED, Topic.REQUIREMENT, before.id, before.text, None)
        elif after and not before:
            yield Change(Action.ADDED, Topic.REQUIREMENT, after.id, None, after.text)


def _family(requirement: Requirement) -> str:
    """A new overload renumbers the derived ids of those after it."""
    return re.sub(r"-\d+$", "", requirement.id) if requirement.derived else requirement.id


def _words(requirement: Requirement) -> str:
    return " ".join(requirement.text.replace("`", "").split())


def _declaration_changes(old: Document | None, new: Document | None) -> Iterator[Change]:
    olds, news = (_distinct(cxx.declarations(document) if document else ()) for document in (old, new))
    for before, after in pair_up(olds, news, lambda each: (each.path, each.interface), lambda each: each.path):
        if before and after and before.signature != after.signature:
            action = Action.REWORDED if before.interface == after.interface else Action.CHANGED
            yield Change(action, Topic.DECLARATION, after.qualified_name, before.signature, after.signature)
        elif before and not after:
            yield Change(Action.REMOVED, Topic.DECLARATION, before.qualified_name, before.signature, None)
        elif after and not before:
            yield Change(Action.ADDED, Topic.DECLARATION, after.qualified_name, None, after.signature)


def _distinct(declarations: Iterable[cxx.Declaration]) -> list[cxx.Declaration]:
    """A spec often shows a declaration twice: in a synopsis, and above its description."""
    first: dict[tuple[tuple[str, ...], str], cxx.Declaration] = {}
    for declaration in declarations:
        first.setdefault((declaration.path, declaration.interface), declaration)
    return list(first.values())
