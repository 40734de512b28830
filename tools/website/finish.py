"""Complete the pages that Quarto has just rendered. A preview renders only a few at a time."""

from pathlib import Path

from nbdev.config import get_config

from . import book, downloads, formulas, layout
from .anchors import add_anchors
from .definitions import Module, read_modules
from .documents import Document, parse
from .links import Links
from .listings import write_listings
from .names import Names
from .references import References
from .search import write_index


def list_pages(root: Path, site: Path) -> list[book.Page]:
    """Return the book's pages and those of the reference, which are known by their files."""
    urls = [path.relative_to(site).as_posix() for path in sorted(site.glob("api/*.html"))]
    reference = book.Section("", [book.Page(book.OUTPUT / url, url) for url in urls])
    return book.flatten(book.contents(root, reference))


def cross_link(
    fresh: list[Document], documents: list[Document], modules: list[Module], links: Links
) -> None:
    """Give the `fresh` pages their anchors, and their links into all the `documents`."""
    exported = {module.notebook: module for module in modules}
    for document in fresh:
        links.rewrite(document)
        if document.page.is_notebook:
            add_anchors(document, exported.get(document.page.source))
    references = References(documents, Names(documents, modules, links))
    for document in fresh:
        references.link(document)


def finish_site(root: Path, site: Path) -> None:
    pages, modules, config = list_pages(root, site), read_modules(root), get_config(root)
    links = Links(root, pages)
    documents = [Document(p, parse(site / p.url)) for p in pages if (site / p.url).exists()]
    documents = [document for document in documents if document.main is not None]  # No redirects.
    fresh = [document for document in documents if not document.is_finished]
    cross_link(fresh, documents, modules, links)
    formulas.typeset(fresh, site, formulas.install_katex(root / "build"))

    exported = {module.notebook: module for module in modules}
    for document in fresh:
        source = document.page.source
        if document.page.is_notebook:
            downloads.offer_download(document, exported.get(source))
            downloads.add_colophon(document, exported.get(source), links)
        if document.url == "index.html":
            downloads.name_repository(document, config.git_url)
        layout.mend(document)
        document.write(site)
    downloads.write_archive(root, site)
    layout.unmodule_script(site)
    write_listings(site, links, modules)
    write_index(documents, site)
    if not config.doc_host:  # These need the site's own address.
        (site / "sitemap.xml").unlink(missing_ok=True)
        (site / "robots.txt").unlink(missing_ok=True)
