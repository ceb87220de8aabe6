"""Applies AsciiDoc's inline substitutions, in their order, to turn source text into marked text."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from syclspec.readers.asciidoc.inline import macros, replacements
from syclspec.readers.asciidoc.inline.marks import escape
from syclspec.readers.asciidoc.inline.passthroughs import hide_passthroughs, reveal_passthroughs
from syclspec.readers.asciidoc.inline.quotes import apply_quotes

Steps = tuple[str, ...]

NORMAL: Steps = ("specialcharacters", "quotes", "attributes", "replacements", "macros", "post_replacements")
VERBATIM: Steps = ("specialcharacters", "callouts")
HEADER: Steps = ("specialcharacters", "attributes")

# Text with none of these is left as it is by every normal substitution.
_MARKUP = re.compile(r"[<>&*`_#^~+$(\['@:]|--|\.\.\.")
_STEPS: dict[str, Callable[[str], str]] = {
    "specialcharacters": escape,
    "quotes": apply_quotes,
    "legacy_quotes": partial(apply_quotes, legacy=True),
    "replacements": replacements.apply_replacements,
    "macros": macros.apply_macros,
    "post_replacements": replacements.break_marked_lines,
    "hardbreaks": replacements.break_all_lines,
    "experimental": macros.apply_interface_macros,
    "hide-uri-scheme": macros.hide_schemes,
}
_NAMES: dict[str, Steps] = {
    **{name: (name,) for name in (*NORMAL, "callouts")},
    **{name[0]: (name,) for name in NORMAL[1:]},
    "c": ("specialcharacters",),
    "specialchars": ("specialcharacters",),
    "none": (),
    "n": NORMAL,
    "normal": NORMAL,
    "v": VERBATIM,
    "verbatim": VERBATIM,
}


def parse_steps(written: str, default: Steps = ()) -> Steps:
    """The substitutions that a list such as `quotes,macros` or `attributes+,-callouts` stands for."""
    names = [name for name in written.replace(" ", "").split(",") if name]
    steps = default if names and names[0].strip("+-") != names[0] else ()
    for name in names:
        named = _NAMES.get(name.strip("+-"), ())
        if name.startswith("-"):
            steps = tuple(step for step in steps if step not in named)
        else:
            steps = tuple(dict.fromkeys((*named, *steps) if name.endswith("+") else (*steps, *named)))
    return steps


def substitute(text: str, steps: Steps, expand_attributes: Callable[[str], str] = str) -> str:
    if "macros" not in steps:
        return _run(text, steps, expand_attributes)
    legacy = "legacy_quotes" in steps
    text = hide_passthroughs(text, lambda inner, named: _run(inner, parse_steps(named), expand_attributes), legacy)
    return reveal_passthroughs(_run(text, steps, expand_attributes))


@lru_cache(maxsize=1 << 15)
def substitute_fixed(text: str, steps: Steps) -> str:
    """For text that names no attribute. A chapter is read by itself and in its book, but substituted once."""
    return text if steps is NORMAL and not _MARKUP.search(text) else substitute(text, steps)


def _run(text: str, steps: Steps, expand_attributes: Callable[[str], str]) -> str:
    for step in steps:
        if step == "attributes":
            text = expand_attributes(text)
        elif step in _STEPS:
            text = _STEPS[step](text)
    return text
