"""Offer the notebooks for download, and say on each one's page where its code goes.

A notebook links to many others and imports the package, so they come in one archive, laid out as
the repository is. A browser also saves an archive where it would only display a notebook's JSON.
"""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from lxml.html.builder import CLASS, CODE, P

from .definitions import Module
from .documents import Document, prepend
from .links import Links

ARCHIVE = "download/mdmissing.zip"
ARCHIVED = [
    *("*.md", "LICENSE", "MANIFEST.in", "Makefile", "pyproject.toml", "settings.ini", "setup.py"),
    *(f"{folder}/**/*" for folder in ("nbs", "docs", "mdmissing", "experiments", "benchmarks")),
    *(f"{folder}/**/*" for folder in ("tests", "tools", ".ci", ".github")),
]


def archived_files(root: Path) -> list[Path]:
    """Return the repository's sources, without caches and hidden files."""
    paths = [path for pattern in ARCHIVED for path in root.glob(pattern) if path.is_file()]
    files = sorted(path.relative_to(root) for path in paths)
    unwanted = (".", "__pycache__")
    return [file for file in files if not any(p.startswith(unwanted) for p in file.parts[1:])]


def write_archive(root: Path, site: Path) -> None:
    (site / ARCHIVE).parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(site / ARCHIVE, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in archived_files(root):
            archive.write(root / file, "mdmissing" / file)


def offer_download(document: Document, module: Module | None) -> None:
    text = [document.link(ARCHIVE, "Download this notebook", download="")]
    text += [". It is ", CODE(document.page.source.as_posix()), " in a zip of the whole book"]
    if module:
        text += [", and its module is ", CODE(module.file.as_posix())]
    text += [". ", document.link("index.html#install", "What it needs to run"), "."]
    document.select("#title-block-header")[0].append(P(CLASS("download"), *text))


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
