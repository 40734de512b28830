"""Rendered pages as trees, and the links between them."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import lxml.html
from lxml.html import HtmlElement
from lxml.html.builder import A

from .book import Page

HEADINGS = ("h1", "h2", "h3", "h4", "h5")
NOT_PROSE = {"a", "code", "pre", "script", "style", "dt", *HEADINGS}


def parse(path: Path) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    return lxml.html.document_fromstring(path.read_bytes(), parser)


def text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def relative(origin: str, url: str) -> str:
    """Return the link from the page at `origin` to `url`. Both start from the site's root."""
    path, mark, anchor = url.partition("#")
    if path == origin and anchor:
        return mark + anchor
    return quote(posixpath.relpath(path, posixpath.dirname(origin) or ".")) + mark + anchor


def wrap(element: HtmlElement, wrapper: HtmlElement) -> None:
    wrapper.tail, element.tail = element.tail, None
    element.addprevious(wrapper)
    wrapper.append(element)


def prepend(parent: HtmlElement, child: HtmlElement) -> None:
    child.tail, parent.text = parent.text, None
    parent.insert(0, child)


def replace_matches(
    element: HtmlElement,
    pattern: re.Pattern[str],
    make: Callable[[re.Match[str]], HtmlElement | None],
) -> None:
    """Put what `make` returns in place of each match in the text directly inside `element`."""
    for holder, side in [(element, "text"), *((child, "tail") for child in element)]:
        text = getattr(holder, side) or ""
        place = 0 if side == "text" else element.index(holder) + 1
        for match in reversed(list(pattern.finditer(text))):
            if (made := make(match)) is not None:
                made.tail, text = text[match.end() :], text[: match.start()]
                setattr(holder, side, text)
                element.insert(place, made)


def prose_elements(element: HtmlElement) -> Iterator[HtmlElement]:
    """Yield the elements whose own text is prose that may gain a link."""
    is_literal = "formula" in element.classes or "cell" in element.classes
    if element.tag not in NOT_PROSE and not is_literal:
        children = list(element.iterchildren("*"))
        yield element
        for child in children:
            yield from prose_elements(child)


class Document:
    """A page of the book as Quarto rendered it, or as an earlier run finished it."""

    def __init__(self, page: Page, tree: HtmlElement) -> None:
        self.page, self.url, self.tree = page, page.url, tree
        self.main = tree.find(".//main")
        self.is_finished = "data-finished" in tree.attrib

    @cached_property
    def anchors(self) -> dict[str, HtmlElement]:
        """The elements by id. Read it only once the page has all its anchors."""
        return {element.get("id"): element for element in self.main.xpath(".//*[@id]")}

    def find(self, *anchors: str) -> str | None:
        """Return the address of the first of these anchors that the page has."""
        return next((f"{self.url}#{anchor}" for anchor in anchors if anchor in self.anchors), None)

    def select(self, selector: str) -> list[HtmlElement]:
        return self.main.cssselect(selector)

    def link(self, url: str, *content: object, **attributes: str) -> HtmlElement:
        return A(*content, href=relative(self.url, url), **attributes)

    def target(self, link: HtmlElement) -> str:
        """Return where a link leads, from the site's root; or "" if it leaves the site."""
        parts = urlsplit(link.get("href", "missing:"))
        if parts.scheme or parts.netloc:
            return ""
        path = posixpath.join(posixpath.dirname(self.url), unquote(parts.path))
        page = posixpath.normpath(path) if parts.path else self.url
        return page + (f"#{parts.fragment}" if parts.fragment else "")

    def write(self, site: Path) -> None:
        self.tree.set("data-finished", "")
        html = lxml.html.tostring(self.tree, encoding="utf-8", doctype="<!DOCTYPE html>")
        (site / self.url).write_bytes(html)
