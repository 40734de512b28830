"""Write the search index, with an entry for each heading, statement, formula, parameter and name.

nbs/assets/search.js ranks the entries: how well one matches, times its weight.
"""

import json
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from lxml.html import HtmlElement

from .documents import HEADINGS, Document, text_of

# A page takes the weight of the first of these that its address starts with.
WEIGHTS = {
    "manual/changelog": 0.2,
    "manual/contributing": 0.8,
    "manual/sources": 0.6,
    "manual/claims": 0.6,
    "manual/glossary": 1.0,
    "manual/bibliography": 1.0,
    "manual/performance/": 1.2,
    "manual/inputs/": 2.0,
    "manual/": 3.0,
    "index.html": 3.0,
    "api/index": 0.4,
    "api/": 2.0,
    "library/": 0.6,
    "": 1.0,
}
STATEMENT_WEIGHT = 3.0
DEFINITION_WEIGHT = 0.4
UNREAD_TAGS = {"section", "dl", "nav", "script", "style", "annotation", *HEADINGS}
UNREAD_CLASSES = {"katex-html", "cell", "colophon", "download", "signature", "statement"}


def words(element: HtmlElement) -> str:
    """Return the text of an element, without code cells and what has an entry of its own."""
    parts = [element.text or ""]
    for child in element:
        is_element = isinstance(child.tag, str)
        if is_element and child.tag not in UNREAD_TAGS and UNREAD_CLASSES.isdisjoint(child.classes):
            parts.append(words(child))
        parts.append(child.tail or "")
    return "".join(parts)


def entries(document: Document) -> Iterator[dict[str, Any]]:
    weight = next(value for start, value in WEIGHTS.items() if document.url.startswith(start))
    title = " ".join(words(heading) for heading in document.select("h1.title"))

    def entry(anchor: str, heading: str, text: str, weight: float) -> dict[str, Any]:
        shown = {"title": title, "section": heading, "text": text}
        shown = {key: escape(" ".join(value.split()), quote=False) for key, value in shown.items()}
        return {"href": f"{document.url}#{anchor}", "weight": weight, **shown}

    yield entry("title-block-header", "", words(document.main), weight)
    for section in document.select("section[id]"):
        yield entry(section.get("id"), words(section[0]), words(section), weight)
    for quote in document.select(".statement"):
        label = words(quote.find(".//strong")).rstrip(".")
        yield entry(quote.get("id"), label, words(quote), STATEMENT_WEIGHT)
    for place in document.select('.place[id^="formula-"]'):
        number = place.get("id").removeprefix("formula-").replace("-", ".")
        lead = "".join(map(words, place.xpath("ancestor::p[1]/preceding-sibling::p[1]")))
        yield entry(place.get("id"), f"({number})", f"Formula {number}. {lead}", STATEMENT_WEIGHT)
    for field in document.select("dt .field"):
        (description,) = field.xpath("ancestor::dt/following-sibling::dd[1]")
        yield entry(field.get("id"), text_of(field), words(description), weight)
    for place in document.select('.place[id^="def-"]'):
        name, line = place.get("id").removeprefix("def-"), text_of(place.getparent())
        if not name.rpartition(".")[2].startswith("_"):
            yield entry(place.get("id"), name, line, DEFINITION_WEIGHT)


def write_index(documents: list[Document], site: Path) -> None:
    """Replace Quarto's index with ours."""
    index = json.dumps([entry for document in documents for entry in entries(document)])
    (site / "search-index.js").write_text(f"window.searchEntries = {index};\n", encoding="utf-8")
    (site / "search.json").unlink(missing_ok=True)
