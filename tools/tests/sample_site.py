"""A small project for the tests of the site, with made-up results."""

import shutil
from contextlib import contextmanager
from datetime import UTC, datetime

from bs4 import BeautifulSoup
from folders import Workspace
from prerequisites import require
from syclspec.readers import read_documents
from syclspec.results import LOCAL, Device, DeviceResults, Fingerprints, Language, Outcome, Result, record, relative
from syclspec.site.build import build

NAME = "sycl_ext_acme_twice"
SPEC = """\
===================
sycl_ext_acme_twice
===================

.. extension::
   :status: experimental
   :version: 1

Feature test macro
==================

An implementation predefines ``SYCL_EXT_ACME_TWICE`` to a value from this table.

=====  ==============
Value  Description
=====  ==============
1      First version.
=====  ==============

Doubling
========

.. code-block:: c++

   namespace sycl::ext::acme {

   // twice_of is exact.
   template <typename T>
   T twice_of(T value);

   } // namespace sycl::ext::acme

.. requirement:: doubles

   ``twice_of`` must return its argument added to itself. Pass --flag.

.. requirement:: keeps-type

   The result of :req:`doubles` must have the argument's type.

.. example:: small
   :covers: doubles

   assert 2 + 2 == 4

.. example:: small
   :language: cpp
   :covers: doubles

   int main() { return sycl::ext::acme::twice_of(0); }
"""


class Project(Workspace):
    def __init__(self, root):
        super().__init__(root)
        self.out = root / "build" / "site"
        self.write("pyproject.toml", "")

    def record(self, name, outcome="passed", *, hardware="Test rig", macros=None, tests=None, **details):
        """Gives each example in the device's language one outcome. `tests` maps test ids to what they cover."""
        device, hashes = Device(name, hardware, "1.0"), Fingerprints(self.root)
        common = {"outcome": Outcome(outcome), "recorded": datetime.now(UTC), "driver": "1.0", "line": 1, **details}
        results = [
            Result(
                f"{relative(document.path, self.root)}::{example.id}", hash=hashes.example(document, example), **common
            )
            for document in read_documents([self.root])
            for example in document.examples
            if Language.of_example(example) is device.language
        ]
        for test, covers in (tests or {}).items():
            results.append(
                Result(test, hash=hashes.test(test.split("::")[0], ()), is_test=True, covers=covers, **common)
            )
        run = DeviceResults(device, {result.id: result for result in results}, macros=macros or {})
        record(run, self.root / LOCAL)

    def build(self):
        return build(self.root)

    def page(self, name=NAME):
        return BeautifulSoup((self.out / f"{name}.html").read_text(), "html.parser")


def text_of(element):
    return " ".join(element.get_text().split())


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    require(program, "chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
