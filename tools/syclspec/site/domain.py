"""The Sphinx domain that holds each page's record, answers the `req` role and feeds the search index."""

from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.builders import Builder
from sphinx.domains import Domain, ObjType
from sphinx.environment import BuildEnvironment
from sphinx.roles import XRefRole
from sphinx.util.nodes import make_refnode

from syclspec.site.page import Page, Target
from syclspec.site.sources import Sources

if TYPE_CHECKING:
    from syclspec.site.replay import Logged


class RequirementRole(XRefRole):
    """Cites a requirement, with or without the domain's prefix."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        self.name = "spec:req"
        return super().run()


class SpecDomain(Domain):
    name = "spec"
    label = "SYCL"
    object_types = {  # noqa: RUF012 (Sphinx declares these)
        "extension": ObjType("extension"),
        "requirement": ObjType("requirement", "req"),
        "declaration": ObjType("declaration"),
    }
    roles = {"req": RequirementRole(warn_dangling=True)}  # noqa: RUF012
    dangling_warnings = {"req": "no requirement is named %(target)s"}  # noqa: RUF012
    initial_data = {"pages": {}, "warnings": {}}  # noqa: RUF012

    def __init__(self, env: BuildEnvironment) -> None:
        super().__init__(env)
        self._requirements: dict[str, Target] | None = None

    @classmethod
    def of(cls, env: BuildEnvironment) -> SpecDomain:
        domain = env.get_domain(cls.name)
        assert isinstance(domain, cls)
        return domain

    @property
    def pages(self) -> dict[str, Page]:
        pages: dict[str, Page] = self.data["pages"]
        return pages

    @property
    def warnings(self) -> dict[str, tuple[Logged, ...]]:
        warnings: dict[str, tuple[Logged, ...]] = self.data["warnings"]
        return warnings

    def setup(self) -> None:
        super().setup()
        # No event comes before Sphinx's first walk over the folder, which would go through every virtual environment.
        self.env.project = Sources(self.env)

    def clear_doc(self, docname: str) -> None:
        self._requirements = None
        self.pages.pop(docname, None)
        self.warnings.pop(docname, None)

    def merge_domaindata(self, docnames: Set[str], otherdata: dict[str, Any]) -> None:
        for key in self.initial_data:
            self.data[key].update({docname: otherdata[key][docname] for docname in docnames})

    def find_requirement(self, name: str, docname: str) -> Target | None:
        """The requirement with that local id on the page, or else with that full id anywhere."""
        page = self.pages[docname]
        local = name.removeprefix(f"{page.document.name}.")
        if any(requirement.id == local for requirement in page.document.requirements):
            return page.requirement(local)
        if self._requirements is None:
            self._requirements = {target.anchor: target for target in self._all_requirements()}
        return self._requirements.get(name)

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: pending_xref,
        contnode: nodes.Element,
    ) -> nodes.reference | None:
        if (found := self.find_requirement(target, fromdocname)) is None:
            return None
        return make_refnode(builder, fromdocname, found.docname, found.anchor, contnode, found.anchor)

    def resolve_any_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        target: str,
        node: pending_xref,
        contnode: nodes.Element,
    ) -> list[tuple[str, nodes.reference]]:
        link = self.resolve_xref(env, fromdocname, builder, "req", target, node, contnode)
        return [] if link is None else [("spec:req", link)]

    def get_objects(self) -> Iterator[tuple[str, str, str, str, str, int]]:
        for docname, page in self.pages.items():
            if extension := page.document.extension:
                yield extension.name, extension.name, "extension", docname, "", 0
            for symbol in page.symbols:
                yield symbol.name, symbol.name, "declaration", docname, symbol.anchor, 1
        for target in self._all_requirements():
            yield target.anchor, target.anchor, "requirement", target.docname, target.anchor, 2

    def _all_requirements(self) -> Iterator[Target]:
        for _, page in sorted(self.pages.items()):
            yield from (page.requirement(requirement.id) for requirement in page.document.requirements)
