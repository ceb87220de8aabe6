"""One small extension in both formats, and a project on disk to lint it in."""

from dataclasses import dataclass
from textwrap import dedent, indent

from folders import Workspace
from syclspec.lint import lint

NAME = "sycl_ext_acme_swap"
FORMATS = ("rst", "adoc")
SYNOPSIS = """\
namespace sycl::ext::acme {

template <typename T>
T group_swap(sub_group g, T value);

} // namespace sycl::ext::acme
"""
RST = f"""\
==============================
{NAME}
==============================

Dependencies
============

This extension is written against SYCL 2020.

Status
======

This is a proposed extension.

Feature test macro
==================

An implementation predefines ``SYCL_EXT_ACME_SWAP`` to a value from this table.

=====  ==================
Value  Description
=====  ==================
1      First version.
=====  ==================

.. _swapping:

group_swap
==========

.. code-block:: c++

{indent(SYNOPSIS, "   ")}
.. requirement:: pairs

   Neighbours exchange their values. See :ref:`swapping`.

Example
=======

.. example:: once
   :covers: pairs

   import syclref as sycl
   print(sycl.ext.acme.group_swap(1, 2))
"""
ADOC = f"""\
= {NAME}

== Dependencies

This extension is written against SYCL 2020.

== Status

This is a proposed extension.

== Feature test macro

An implementation predefines `SYCL_EXT_ACME_SWAP` to a value from this table.

[%header,cols="1,5"]
|===
|Value |Description
|1      |First version.
|===

[[swapping]]
== group_swap

[source,c++]
----
{SYNOPSIS}----

[#pairs.requirement]
Neighbours exchange their values. See <<swapping>>.

== Example

[source,python,role=example,id=once,covers="pairs"]
----
import syclref as sycl
print(sycl.ext.acme.group_swap(1, 2))
----
"""


@dataclass
class Folder(Workspace):
    """A project whose documents are in one format."""

    suffix: str = "rst"

    def __post_init__(self):
        self.write("pyproject.toml", "")

    def write(self, name, text):
        return super().write(name, dedent(text))

    def spec(self, *edits, more="", name=NAME, folder=""):
        """The sample, with each (old, new) edit made, and `more` before its example."""
        text = RST if self.suffix == "rst" else ADOC
        example = "Example\n=======" if self.suffix == "rst" else "== Example"
        text = text.replace(example, f"{more}\n{example}") if more else text
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        text = text.replace(NAME, name).replace(NAME.upper(), name.upper())
        return self.write(f"{folder}/{name}.{self.suffix}".lstrip("/"), text)

    def heading(self, title):
        return f"{title}\n{'=' * len(title)}\n\n" if self.suffix == "rst" else f"== {title}\n\n"

    def cpp(self, code, heading="More"):
        code = dedent(code).strip("\n") + "\n"
        block = (
            f".. code-block:: c++\n\n{indent(code, '   ')}"
            if self.suffix == "rst"
            else f"[source,c++]\n----\n{code}----\n"
        )
        return self.heading(heading) + block

    def comment(self, text):
        return f".. {text}\n\n" if self.suffix == "rst" else f"// {text}\n"

    def lint(self, *paths):
        """Each finding as (the line that it points at, rule, message)."""
        return [
            (each.path.read_text(errors="replace").splitlines()[each.line - 1].strip(), each.rule, each.message)
            for each in lint(paths or [self.root])
        ]
