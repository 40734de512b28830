"""Typeset the formulas with KaTeX while building, so that a page needs no script for them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from lxml.html import HtmlElement, fragment_fromstring
from lxml.html.builder import CLASS, LINK, SPAN

from .documents import Document, relative, replace_matches, text_of

VERSION = "0.16.22"
SCRIPT = Path(__file__).with_name("typeset.cjs")
STYLES = "site_libs/katex"
WIDE_SPACE = re.compile(r"(?<!\\)\\q?quad\b")
SHORT_FORMULA = 24  # Characters. One of no more fits a phone's line with room to spare.
SHORT_SIDE = 4  # Characters, as in "Q =".
PUNCTUATION = re.compile(r"[.,;:)?]+")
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


def group(parts: list[HtmlElement], kind: str) -> None:
    holder = SPAN(CLASS(kind))
    parts[0].addprevious(holder)
    holder.extend(parts)


def keep_clauses_whole(formula: HtmlElement) -> None:
    """KaTeX lets a line break after any relation or operator. Allow less, so that sense survives.

    A formula in the text keeps the punctuation after it, and a short one never breaks. A displayed
    one breaks between its clauses, which a wide space parts; within a clause only if it must, and
    then not after a lone "Q =".
    """
    parts = formula.cssselect(".katex-html > .base")
    if "formula-block" not in formula.classes:
        if len(parts) > 1 and sum(len(text_of(part)) for part in parts) <= SHORT_FORMULA:
            group(parts, "unbroken")
        if marks := PUNCTUATION.match(formula.tail or ""):
            formula[-1].tail, formula.tail = marks[0], formula.tail[marks.end() :]
        return
    clauses: list[list[HtmlElement]] = [[]]
    for part in parts:
        clauses[-1].append(part)
        if part.find_class("allowbreak") or part.getnext() not in parts:
            clauses.append([])
    for clause in (clause for clause in clauses if len(clause) > 1):
        group(clause, "clause")
        if len(text_of(clause[0])) <= SHORT_SIDE:
            group(clause[:2], "unbroken")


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
    sources = [WIDE_SPACE.sub(r"\g<0>\\allowbreak ", span.text or "") for span in formulas]
    are_blocks = ["formula-block" in span.classes for span in formulas]
    request = json.dumps(list(zip(sources, are_blocks, strict=True)))
    command = ["node", str(SCRIPT), str(katex / "katex.js")]
    reply = subprocess.check_output(command, input=request, encoding="utf-8")
    for span, html in zip(formulas, json.loads(reply), strict=True):
        span.text = None
        span.append(fragment_fromstring(html))
        keep_clauses_whole(span)
