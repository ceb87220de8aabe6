"""All that a page shows which does not come from its own source. A page is written again when its view changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from syclspec.model import Example
from syclspec.site.domain import SpecDomain
from syclspec.site.evidence import Coverage, Evidence, Verdicts
from syclspec.site.page import Page, Target
from syclspec.site.symbols import SymbolTable


@dataclass(frozen=True, slots=True)
class Definition:
    """A feature-test macro in one implementation. `listed`: the spec's table has that value."""

    value: int | None
    listed: bool


@dataclass(frozen=True, slots=True)
class View:
    depends: Mapping[str, Target | None]
    macro: Mapping[str, Definition]
    requirements: Mapping[str, Coverage]
    forms: Mapping[tuple[str, str | None], Verdicts]
    covers: Mapping[str, Mapping[str, Target | None]]
    synopsis: Verdicts
    overall: Verdicts
    links: Mapping[str, Target]

    @property
    def covered(self) -> int:
        return sum(bool(coverage.witnesses) for coverage in self.requirements.values())


class Views:
    """The view of every page, as the sources and the results are now."""

    def __init__(self, domain: SpecDomain, root: Path) -> None:
        self._domain = domain
        self.root = root
        self.pages = dict(sorted(domain.pages.items()))
        self.evidence = Evidence(root, self.pages.values())
        self._symbols = SymbolTable(self.pages.values())
        self.of = {docname: self._view(page) for docname, page in self.pages.items()}

    def _view(self, page: Page) -> View:
        document = page.document
        requirements = {item.id: self.evidence.of_requirement(page, item.id) for item in document.requirements}
        forms = {(item.id, item.code.language): self.evidence.of_example(page, item) for item in document.examples}
        extension, synopsis = document.extension, self.evidence.of_synopsis(page)
        # As in a run, it is no pass that a prototype has the right names.
        parts = [*forms.values(), *(item.verdicts for item in requirements.values()), synopsis.without_passes()]
        return View(
            depends={name: self._symbols.extension(name) for name in extension.depends} if extension else {},
            macro=self._definitions(extension.macro, page.macro_values) if extension and extension.macro else {},
            requirements=requirements,
            forms=forms,
            covers=self._covers(page, document.examples),
            synopsis=synopsis,
            overall=self.evidence.overall(parts),
            links=self._symbols.links(page),
        )

    def _covers(self, page: Page, examples: Iterable[Example]) -> dict[str, dict[str, Target | None]]:
        covers: dict[str, dict[str, Target | None]] = {}
        for example in examples:
            found = {name: self._domain.find_requirement(name, page.docname) for name in example.covers}
            covers.setdefault(example.id, {}).update(found)
        return covers

    def _definitions(self, macro: str, listed: tuple[int, ...]) -> dict[str, Definition]:
        probed = {label: self.evidence.matrix.macros(device) for device, label in self.evidence.labels.items()}
        values = {label: macros[macro] for label, macros in probed.items() if macro in macros}
        return {label: Definition(value, value is not None and value in listed) for label, value in values.items()}
