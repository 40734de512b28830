"""Offer each notebook for download, and say on its page where its code goes."""

import re
import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from lxml.html.builder import CLASS, CODE, P

from .definitions import Module
from .documents import Document, prepend
from .links import Links

# Packages of the repository that pip does not install.
UNSHIPPED = ["experiments", "benchmarks"]
IMPORTS_UNSHIPPED = re.compile(rf'"\s*(?:from|import) (?:{"|".join(UNSHIPPED)})\b')


def write_download(root: Path, notebook: Path, site: Path) -> str:
    """Put the notebook on the site, zipped with any code that it needs. Return its address."""
    url = Path("download", *notebook.parts[1:])
    (site / url).parent.mkdir(parents=True, exist_ok=True)
    if not IMPORTS_UNSHIPPED.search((root / notebook).read_text(encoding="utf-8")):
        shutil.copyfile(root / notebook, site / url)
        return url.as_posix()
    helpers = [path for package in UNSHIPPED for path in sorted(root.glob(f"{package}/*.py"))]
    with ZipFile(site / url.with_suffix(".zip"), "w", ZIP_DEFLATED) as archive:
        for path in [root / notebook, *helpers]:
            archive.write(path, path.relative_to(root))
    return url.with_suffix(".zip").as_posix()


def offer_download(document: Document, url: str) -> None:
    link = document.link(url, "Download this notebook", download="")
    zipped = ", zipped with the code that it imports" if url.endswith(".zip") else ""
    needs = document.link("index.html#install", "What it needs to run")
    document.select("#title-block-header")[0].append(
        P(CLASS("download"), link, zipped, " · ", needs)
    )


def add_colophon(document: Document, module: Module | None, links: Links) -> None:
    """Name the notebook and link its module, which has the cells that the page hides."""
    text = ["This page is the notebook ", CODE(document.page.source.as_posix()), "."]
    if module:
        shown = document.select(".cell[data-exports]")
        lead = " The code with a blue edge is part of " if shown else " It exports "
        text += [lead, document.link(links.file_url(module.file), CODE(module.name)), "."]
    document.main.append(P(CLASS("colophon"), *text))


def name_repository(document: Document, address: str) -> None:
    """Start the front page's install command with a clone, if the repository has an address."""
    commands = document.select("#install pre > code")
    if address and commands:
        line = commands[0].makeelement("span")
        line.text = f"git clone {address} mdmissing && cd mdmissing"
        prepend(commands[0], line)
        line.tail = "\n"
