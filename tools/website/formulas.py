"""Typeset the formulas with KaTeX while building, so that a page needs no script for them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from lxml.html import HtmlElement, fragment_fromstring
from lxml.html.builder import CLASS, LINK, SPAN

from .documents import Document, relative, replace_matches

VERSION = "0.16.22"
SCRIPT = Path(__file__).with_name("typeset.cjs")
STYLES = "site_libs/katex"
DOLLARS = re.compile(r"\$(?=\S)([^$\n]+)(?<=\S)\$(?!\d)")


def install_katex(cache: Path) -> Path:
    """Return the folder of KaTeX's files, after installing it with npm if need be."""
    prefix = cache / f"katex-{VERSION}"
    folder = prefix / "node_modules" / "katex" / "dist"
    if not (folder / "katex.js").exists():
        prefix.mkdir(parents=True, exist_ok=True)
        options = ["--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
        command = ["npm", "install", "--prefix", str(prefix), *options, f"katex@{VERSION}"]
        subprocess.run(command, check=True)
    return folder


def find_formulas(document: Document) -> list[HtmlElement]:
    """Return the page's formulas, with those that Jupyter would see in a data frame."""
    for cell in document.select(".cell-output th, .cell-output td"):
        replace_matches(cell, DOLLARS, lambda m: SPAN(CLASS("formula formula-inline"), m[1]))
    return document.tree.cssselect("span.formula")


def typeset(documents: list[Document], site: Path, katex: Path) -> None:
    """Replace the LaTeX in the pages. A formula that does not parse becomes a .formula-error."""
    shutil.copytree(katex / "fonts", site / STYLES / "fonts", dirs_exist_ok=True)
    shutil.copy(katex / "katex.min.css", site / STYLES)
    shutil.copy(katex.parent / "LICENSE", site / STYLES)
    formulas = []
    for document in documents:
        if found := find_formulas(document):
            sheet = relative(document.url, f"{STYLES}/katex.min.css")
            document.tree.head.append(LINK(rel="stylesheet", href=sheet))
            formulas += found
    request = json.dumps([[span.text or "", "formula-block" in span.classes] for span in formulas])
    command = ["node", str(SCRIPT), str(katex / "katex.js")]
    reply = subprocess.check_output(command, input=request, encoding="utf-8")
    for span, html in zip(formulas, json.loads(reply), strict=True):
        span.text = None
        span.append(fragment_fromstring(html))
