"""Reads each directive by its shape. No directive's own class runs, so a document can reach no file and no code."""

from collections.abc import Callable

from docutils import nodes

from syclspec.model import Anchor, Listing
from syclspec.readers.rst import includes, spec_directives, tables
from syclspec.readers.rst.builder import lines_of
from syclspec.readers.rst.call import Call
from syclspec.readers.rst.inline import split_target
from syclspec.readers.rst.vocabulary import DIRECTIVE_SHAPES, in_domain
from syclspec.readers.source import Refused


def is_directive(name: str) -> bool:
    return name in _SPECIAL or name in DIRECTIVE_SHAPES


def read_directive(call: Call) -> None:
    if label := call.options.get("name"):
        call.builder.anchors.append(Anchor(label.position, nodes.fully_normalize_name(label.text)))
        call.builder.defined.add(f"{nodes.fully_normalize_name(label.text)}_")
    if call.name in _SPECIAL:
        _SPECIAL[call.name](call)
    elif call.name in DIRECTIVE_SHAPES:
        shape = DIRECTIVE_SHAPES[call.name]
        if shape == "titled":
            call.parse(call.head)
        if shape != "opaque":
            call.parse(call.body if shape == "prose" else call.content)
    elif in_domain(call.name):
        call.builder.blocks.append(Listing(call.position, "text", lines_of(call.head), role="signature"))
        call.parse(call.content)
    else:
        call.builder.report_unknown(call.position, "directive", call.name, (*_SPECIAL, *DIRECTIVE_SHAPES))


def _code_block(call: Call) -> None:
    if len(call.argument.split()) > 1:
        call.complain(f"`{call.name}` takes a language, then a blank line")
    options = {key: value.text for key, value in call.options.items()}
    role = "synopsis" if "synopsis" in options.get("class", "").split() else None
    language = call.argument or call.builder.language
    call.builder.blocks.append(Listing(call.position, language, lines_of(call.content), role, tuple(options.items())))


def _contents(call: Call) -> None:
    call.builder.defined.add(f"{call.argument or 'contents'}_")
    call.parse(call.head)


def _highlight(call: Call) -> None:
    call.builder.language = call.argument


def _image(call: Call) -> None:
    name = "".join(line.strip() for line in call.head.data)
    if ":" not in name and not name.endswith(".*"):
        call.builder.link_to_file(call.position, name.replace("\\ ", " "))
    if (target := call.options.get("target")) and not target.text.endswith("_"):
        call.builder.link_to_uri(target.position, target.text)
    call.parse(call.content)


def _raw(call: Call) -> None:
    if name := call.option("file"):
        try:
            includes.read_included(call, name)
        except Refused as refusal:
            includes.report_refusal(call, name, refusal)


def _role(call: Call) -> None:
    call.builder.defined.add(f":{call.argument.partition('(')[0].strip().lower()}:")


def _toctree(call: Call) -> None:
    for line in lines_of(call.body):
        page = split_target(line.text.strip())[1]
        if page and not ("glob" in call.options and set(page) & set("*?[")):
            call.builder.link_to_page(line.position, page)


_SPECIAL: dict[str, Callable[[Call], None]] = {
    "code": _code_block,
    "code-block": _code_block,
    "contents": _contents,
    "csv-table": tables.csv_table,
    "example": spec_directives.example,
    "extension": spec_directives.extension,
    "figure": _image,
    "highlight": _highlight,
    "image": _image,
    "include": includes.include,
    "list-table": tables.list_table,
    "literalinclude": includes.literalinclude,
    "raw": _raw,
    "requirement": spec_directives.requirement,
    "role": _role,
    "sourcecode": _code_block,
    "toctree": _toctree,
}
