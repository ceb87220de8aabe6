"""A waiver that names no rule, or gives no reason."""

from collections.abc import Iterator

from syclspec.errors import suggestion
from syclspec.lint.findings import Fault
from syclspec.lint.rules import all_rules
from syclspec.lint.subject import Subject
from syclspec.lint.waivers import waivers_in


def check(subject: Subject) -> Iterator[Fault]:
    for waiver in waivers_in(subject.document):
        unknown = [rule for rule in waiver.rules if rule not in all_rules()]
        if waiver.verb not in ("ignore", "ignore-file") or not waiver.rules:
            yield Fault(
                waiver.position, "a waiver is `syclspec: ignore RULE -- reason`, or the same with `ignore-file`"
            )
        elif unknown:
            yield Fault(waiver.position, f"`{unknown[0]}` is not a rule{suggestion(unknown[0], all_rules())}")
        elif not waiver.reason:
            yield Fault(waiver.position, "this waiver gives no reason; end it with `-- reason`")
