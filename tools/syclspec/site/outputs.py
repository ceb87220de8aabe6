"""Names the files that a build writes beside the pages, from the top of the site."""

import filecmp
from collections.abc import Iterable, Iterator
from pathlib import Path

from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment
from sphinx.util.matching import get_matching_files

BUILD_INFO = (".buildinfo", ".buildinfo.bak")
REQUIREMENTS = "requirements.json"
NAVIGATION = "_static/syclspec-pages.js"
VIEWS = ".syclspec-views"


def written_views(site: Path) -> dict[str, str]:
    """For each document whose page is current, the digest of what the page shows."""
    lines = (site / VIEWS).read_text(encoding="utf-8").splitlines() if (site / VIEWS).is_file() else []
    return {docname: digest for digest, _, docname in (line.partition(" ") for line in lines)}


def attachments(env: BuildEnvironment) -> Iterator[str]:
    yield from (f"_images/{name}" for _, name in env.images.values())
    yield from (f"_downloads/{name}" for _, name in env.dlfiles.values())


def beside_pages(builder: StandaloneHTMLBuilder) -> Iterator[str]:
    config, index = builder.config, builder.searchindex_filename
    yield from (*BUILD_INFO, "objects.inv", index, f"{index}.tmp", NAVIGATION)
    yield from (f"{name}{builder.out_suffix}" for name in config.html_additional_pages)
    yield from (f"_static/{name}" for name in _static_files(builder))
    yield from attachments(builder.env)
    for docname in builder.env.found_docs if config.html_copy_source else ():
        suffix = str(builder.env.doc2path(docname, False))[len(docname) :]
        yield f"_sources/{docname}{suffix}{config.html_sourcelink_suffix * (suffix != config.html_sourcelink_suffix)}"


def extra_files(builder: StandaloneHTMLBuilder) -> Iterator[tuple[str, bool]]:
    """Each copy that `html_extra_path` asks for, and whether it must be written: Sphinx leaves an equal file alone."""
    for name, source in _copied(builder, builder.config.html_extra_path, builder.config.exclude_patterns):
        copy = builder.outdir / name
        yield name, not (source.is_file() and copy.is_file() and filecmp.cmp(source, copy, shallow=False))


def _static_files(builder: StandaloneHTMLBuilder) -> Iterator[str]:
    config = builder.config
    yield from ("pygments.css", "pygments_dark.css", "translations.js")
    yield from (Path(picture).name for picture in (config.html_logo, config.html_favicon) if picture)
    if indexer := getattr(builder, "indexer", None):  # There is none until the documents are read.
        yield from (Path(script).name for script in indexer.get_js_stemmer_rawcodes())
    themes = (Path(folder, "static") for folder in builder.theme.get_theme_dirs())
    folders = (*themes, *builder._registry.static_dirs, *config.html_static_path)
    for name, _ in _copied(builder, folders, ["**/.*", ".*"]):
        yield name.removesuffix(".jinja").removesuffix("_t")


def _copied(
    builder: StandaloneHTMLBuilder, entries: Iterable[str | Path], excluded: list[str]
) -> Iterator[tuple[str, Path]]:
    """The name of each copy that Sphinx makes of these files and folders, and its source."""
    for entry in (Path(builder.confdir, entry) for entry in entries):
        if entry.is_file():
            yield entry.name, entry
        else:
            yield from ((name, entry / name) for name in get_matching_files(entry, exclude_patterns=excluded))
