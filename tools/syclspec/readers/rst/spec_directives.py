"""Our own directives: `extension`, `requirement` and `example`."""

import re

from syclspec.model import Example, Extension, Listing, Paragraph, Requirement, Status
from syclspec.readers.rst.builder import lines_of
from syclspec.readers.rst.call import Call

_ID = re.compile(r"[\w][\w.:-]*")


def extension(call: Call) -> None:
    _allow_options(call, "status", "version", "depends", "aspect", "probe")
    status, version = call.option("status"), call.option("version")
    if status is not None and status.lower() not in tuple(Status):
        call.complain(f"`{status}` is not a status; the statuses are {', '.join(Status)}", "status")
        status = None
    if version is not None and not re.fullmatch(r"[0-9]{1,18}", version):
        call.complain(f"the version is `{version}`; it must be a whole number", "version")
        version = None
    if call.builder.extension:
        call.complain("a document describes one extension, and this is its second header")
    else:
        call.builder.extension = Extension(
            call.position,
            name="",
            status=Status(status.lower()) if status else None,
            version=int(version) if version else None,
            depends=_names(call, "depends"),
            aspect=call.option("aspect"),
            probe=call.option("probe"),
        )
    call.parse(call.body)


def requirement(call: Call) -> None:
    _allow_options(call)
    blocks, start = call.builder.blocks, len(call.builder.blocks)
    call.parse(call.content)
    if _is_complete(call):
        texts = (block.text for block in blocks[start:] if isinstance(block, Paragraph | Listing))
        call.builder.requirements.append(Requirement(call.position, call.argument, " ".join(" ".join(texts).split())))


def example(call: Call) -> None:
    _allow_options(call, "covers", "requires", "language", "args", "output", "mode", "caption")
    options = tuple((key, value.text) for key, value in call.options.items())
    code = Listing(call.position, call.option("language") or "python", lines_of(call.content), "example", options)
    call.builder.blocks.append(code)
    if _is_complete(call):
        covers, requires = _names(call, "covers"), _names(call, "requires")
        call.builder.examples.append(Example(call.position, call.argument, code, covers, requires))


def _is_complete(call: Call) -> bool:
    if not _ID.fullmatch(call.argument):
        call.complain(f"`{call.name}` takes an id of one word, then a blank line")
    elif not call.content:
        call.complain(f"the {call.name} `{call.argument}` is empty; indent its content")
    else:
        return True
    return False


def _allow_options(call: Call, *keys: str) -> None:
    for key in call.options:
        if key not in keys:
            call.complain(f"`{call.name}` has no option `{key}`; it has {', '.join(keys) or 'none'}", key)


def _names(call: Call, key: str) -> tuple[str, ...]:
    return tuple((call.option(key) or "").replace(",", " ").split())
