"""Give an anchor to each statement, numbered formula, option and definition in a notebook."""

import re

from lxml.html import HtmlElement
from lxml.html.builder import CLASS, SPAN

from .definitions import Module, defined_names
from .documents import Document, prepend, text_of

KINDS = "theorem|lemma|proposition|corollary"
NUMBER = r"\d+(?:\.\d+)?"
STATEMENT = re.compile(rf"\b({KINDS})\s({NUMBER})\b", re.IGNORECASE)
# What the three works number: "definition 2.2", "formulas 2 and 3", or just "(2.15)".
CITATION = re.compile(
    rf"\b(formula|definition|table|figure)s?\s\(?({NUMBER})\b|\((\d\.\d\d?)\)", re.IGNORECASE
)
TAG = re.compile(rf"\\tag\{{({NUMBER})\}}")
OPTION = re.compile(r'(?:(\w+)=)?"(\w+)"')


def anchor_name(kind: str, number: str) -> str:
    """Return an anchor such as "theorem-1-1"."""
    return "-".join([kind.lower(), *number.split(".")])


def statements_in(text: str) -> list[str]:
    return [anchor_name(*match.groups()) for match in STATEMENT.finditer(text)]


def citations_in(text: str) -> list[str]:
    return [anchor_name(m[1] or "formula", m[2] or m[3]) for m in CITATION.finditer(text)]


def options_in(element: HtmlElement) -> list[str]:
    """Return "option-VALUE" for each `"VALUE"`, and "option-NAME-VALUE" too for `NAME="VALUE"`."""
    found = [option for code in element.iter("code") for option in OPTION.findall(text_of(code))]
    named = [f"option-{name}-{value}" for name, value in found if name]
    return named + [f"option-{value}" for _, value in found]


def mark(element: HtmlElement, anchor: str) -> None:
    prepend(element[0] if element.tag == "tr" else element, SPAN(CLASS("place"), id=anchor))


def add_anchors(document: Document, module: Module | None) -> None:
    for label in document.select("blockquote > p:first-child > strong:first-child"):
        if found := STATEMENT.match(text_of(label)):
            quote, anchor = label.getparent().getparent(), anchor_name(*found.groups())
            if not document.main.xpath(".//*[@id=$name]", name=anchor):  # A heading may have it.
                quote.set("id", anchor)
                quote.classes.add("statement")

    taken = set(document.main.xpath(".//@id"))
    for formula in document.select("p span.formula-block"):
        for number in TAG.findall(formula.text or ""):
            if (anchor := anchor_name("formula", number)) not in taken:
                mark(next(formula.iterancestors("p")), anchor)
                taken.add(anchor)

    # A heading is taken to define what it names. So is the first block that mentions a thing,
    # unless that is a formula, which must be written out.
    blocks = document.main.xpath(".//*[self::p or self::tr or self::li][not(ancestor::header)]")
    outputs = set(document.select(".cell *"))
    for block in [*document.select("h2, h3"), *(b for b in blocks if b not in outputs)]:
        for anchor in [*citations_in(text_of(block)), *options_in(block)]:
            if anchor not in taken and not anchor.startswith("formula"):
                mark(block, anchor)
                taken.add(anchor)

    for code in document.select(".cell[data-exports] code.sourceCode") if module else []:
        for name, line in defined_names(code.text_content()):
            if (anchor := f"def-{name}") not in taken:
                mark(code[line - 1], anchor)
                taken.add(anchor)
