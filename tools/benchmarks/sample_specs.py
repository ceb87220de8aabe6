"""Writes a project of made-up extensions, each about the size of a short real one, for the toolkit's benchmarks."""

from pathlib import Path

HEAD = """\
{name}
{rule}

Status
======

This is a proposed extension specification.

Feature test macro
==================

An implementation predefines the macro ``{macro}`` to a value from this table.

=====  ==============
Value  Description
=====  ==============
1      First version.
=====  ==============
"""
FUNCTION = """
{function}
{rule}

.. code-block:: c++

   namespace sycl::ext::acme {{

   template <typename Group, typename T>
   T {function}(Group g, T value, uint32_t delta);

   }} // namespace sycl::ext::acme

Every work-item in ``g`` calls ``{function}`` in converged control flow, and with the same ``delta``. The call
synchronizes no memory: use a barrier where the work-items also share data through it.

{requirement}
"""
RETURNS = "The result of ``{function}`` is the ``value`` of the work-item that is ``delta`` places further on."
EXAMPLE = """
Example
=======

{directive}

   import numpy as np
   import syclref as sycl

   q = sycl.queue()
   out = sycl.malloc_shared(np.int32, 64, q)

   def kernel(i):
       out[i] = 7

   q.parallel_for(64, kernel).wait()
   assert np.asarray(out)[0] == 7
"""
FUNCTIONS = 6
TRIVIAL = "   total = sum(range({n}))\n   assert 2 * total == {n} * ({n} - 1)\n\n"


def write_specs(folder: Path, count: int, *, marked: bool = True) -> list[Path]:
    """Unless `marked`, the files use none of our directives, so that Sphinx alone can build them."""
    folder.mkdir(parents=True)
    (folder / "pyproject.toml").touch()
    paths = [folder / f"sycl_ext_acme_shift{number}.rst" for number in range(count)]
    for number, path in enumerate(paths):
        parts = [HEAD.format(name=path.stem, rule="#" * len(path.stem), macro=path.stem.upper())]
        functions = [f"shift{number}_by{step}" for step in range(FUNCTIONS)]
        for function in functions:
            label = f".. requirement:: {function}\n\n   " if marked else "*Returns:* "
            requirement = label + RETURNS.format(function=function)
            parts.append(FUNCTION.format(function=function, rule="=" * len(function), requirement=requirement))
        directive = f".. example:: all\n   :covers: {', '.join(functions)}" if marked else ".. code-block:: python"
        path.write_text("".join([*parts, EXAMPLE.format(directive=directive)]), encoding="utf-8")
    return paths


def write_examples(folder: Path, documents: int, examples: int) -> list[Path]:
    """Specs that hold nothing but examples, which take no time to run."""
    folder.mkdir(parents=True)
    listings = "".join(f".. example:: e{n}\n\n{TRIVIAL.format(n=n)}" for n in range(examples))
    paths = [folder / f"sycl_ext_acme_feature_{number}.rst" for number in range(documents)]
    for path in paths:
        path.write_text(f"{path.stem}\n{'=' * len(path.stem)}\n\n{listings}")
    return paths
