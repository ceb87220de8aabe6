"""Migrates the kernels of a CUDA file to Python that uses `syclref`."""

import re
from dataclasses import dataclass
from pathlib import Path

from syclspec.errors import UsageError
from syclspec.migrate.context import Context, Needs, Unit
from syclspec.migrate.expressions import EXPRESSIONS
from syclspec.migrate.files import File, Piece
from syclspec.migrate.layout import wrapped
from syclspec.migrate.names import support_for
from syclspec.migrate.parsing import parse
from syclspec.migrate.preprocessor import preprocess
from syclspec.migrate.syntax import Refusal, descendants, first_line, require_well_formed
from syclspec.migrate.tokens import Token

MOST_BYTES = 4 << 20


@dataclass(frozen=True, slots=True)
class Migration:
    text: str
    launchers: tuple[str, ...]
    notes: tuple[str, ...]  # What was left out, each with its file and line.


def migrate(path: Path) -> Migration:
    """Raises UsageError, with a line for each function that is outside the subset."""
    try:
        preprocessed = preprocess(_read(path), _holds)
        file = File(parse(preprocessed.tokens), preprocessed.comments)
        refusals = file.refusals or [refusal for piece in file.pieces for refusal in _past_pythons_limits(piece)]
    except Refusal as refusal:
        refusals = [refusal]
    except RecursionError:
        raise UsageError(f"{path}: its macros or namespaces are nested too deeply") from None
    if refusals:
        refusals.sort(key=lambda each: each.line)
        raise UsageError("\nerror: ".join(f"{path}:{each.line}: {each}" for each in refusals))
    if not any(piece.is_function for piece in file.pieces):
        raise UsageError(f"{path}: there is no `__global__` or `__device__` function to migrate")
    left_out = file.left_out + [(line, f"`#include {header}`") for line, header in preprocessed.includes]
    notes = tuple(f"{path}:{line}: left out {what}" for line, what in sorted(left_out))
    return Migration(_module(path.name, file.pieces, bool(left_out)), tuple(file.kernels), notes)


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UsageError(f"{path}: the file is larger than {MOST_BYTES >> 20} MiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise Refusal(line, "the file is not UTF-8; save it in that encoding") from None


def _holds(condition: list[Token]) -> bool:
    opening, closing = ([Token(word, condition[0].line)] for word in ("int _ = (", ");"))
    root = parse(opening + condition + closing)
    require_well_formed(root)
    expression = next(each for each in descendants(root) if each.type == "parenthesized_expression")
    return Context(Unit([], lambda *_: Needs()), EXPRESSIONS, {}).constant(expression) != 0


def _past_pythons_limits(piece: Piece) -> list[Refusal]:
    """Python allows 20 nested loops, for one."""
    try:
        compile("\n".join(piece.lines), "", "exec")
    except (SyntaxError, RecursionError, MemoryError) as error:
        return [
            Refusal(first_line(piece.node), f"Python cannot express this: {getattr(error, 'msg', 'it is too complex')}")
        ]
    return []


def _calls_in(pieces: list[Piece]) -> set[str]:
    code = "\n".join(line for piece in pieces for line in piece.lines if not line.lstrip().startswith("#"))
    return set(re.findall(r"(\w+)\(", code))


def _module(source: str, pieces: list[Piece], leaves_out: bool) -> str:
    body = ""
    for piece in pieces:
        written = "\n".join(part for line in piece.lines for part in wrapped(line))
        written = re.sub(r"\n{3,}(?!def )", "\n\n", written)
        if piece.lines:
            body += f"\n\n{written.strip()}\n\n\n" if piece.is_function else f"{written}\n"
    # Constants are computed as the module loads, so what they call comes first.
    computed = [k for k, piece in enumerate(pieces) if not piece.is_function and _calls_in([piece])]
    early = support_for(_calls_in(pieces[: max(computed, default=-1) + 1]))
    late = [definition for definition in support_for(_calls_in(pieces)) if definition not in early]
    body = re.sub(r"\n{4,}", "\n\n\n", "\n\n\n".join([*early, body.strip(), *late]))
    imports = [
        f"import {module}" for module, name in (("numpy as np", "np."), ("syclref as sycl", "sycl.")) if name in body
    ]
    shown = re.sub(r"[^\w .+-]", "_", source)
    summary = f'"""Migrated from {shown}.{" Its host code and includes are left out." * leaves_out}"""'
    return "\n\n".join([summary, *imports]) + "\n\n" + "\n" * bool(re.match(r"(#.*\n)*def ", body)) + body + "\n"
