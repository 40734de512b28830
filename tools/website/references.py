"""Turn mentions of names, statements and formulas into links to the very place."""

import re
from functools import partial

from lxml.html import HtmlElement

from . import anchors
from .documents import Document, prose_elements, relative, replace_matches, text_of, wrap
from .names import DISTINCTIVE, NAME, Names

BLOCKS = ("tr", "dd", "li", "p")
OF_PAGE = re.compile(r"\d\s(?:of|in)\s(?:the\s)?$")
FORMULA_NUMBER = re.compile(r"\((\d\.\d\d?)\)")


def block_of(element: HtmlElement) -> HtmlElement:
    """Return the table row, item or paragraph that holds `element`."""
    return element if element.tag in BLOCKS else next(element.iterancestors(*BLOCKS), element)


def is_source_map(document: Document) -> bool:
    return document.url.startswith("manual/sources/")


def subject_of(document: Document) -> str:
    """Return "ecoc" for nbs/2_ecoc.ipynb and for the notebooks in nbs/library/ecoc."""
    source = document.page.source
    return source.stem.partition("_")[2] if source.parent.name == "nbs" else source.parent.name


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{5,}", text.lower())}


class References:
    """What each page has to offer to the links of the others."""

    def __init__(self, documents: list[Document], names: Names) -> None:
        self.names = names
        self.by_url = {document.url: document for document in documents}
        self.notebooks = [document for document in documents if document.page.is_notebook]
        # The source maps say which notebook treats each formula and option.
        self.mapped: dict[str, str] = {}
        for document in filter(is_source_map, documents):
            for row in document.select("tbody tr"):
                self.read_row(document, row)

    def linked(self, document: Document, element: HtmlElement) -> list[Document]:
        """Return the notebooks that the links in `element` lead to."""
        urls = [document.target(link).partition("#")[0] for link in element.iter("a")]
        found = [self.by_url[url] for url in dict.fromkeys(urls) if url in self.by_url]
        return [target for target in found if target.page.is_notebook]

    def chapter(self, document: Document) -> list[Document]:
        """Return the chapter and the library's notebooks on a page's subject."""
        return [other for other in self.notebooks if subject_of(other) == subject_of(document)]

    def read_row(self, document: Document, row: HtmlElement) -> None:
        named = [option for option in anchors.options_in(row) if option.count("-") == 2]
        for target in self.linked(document, row)[:1]:
            for key in [*anchors.citations_in(text_of(row)), *named]:
                place = target.find(key, re.sub(r"^option-\w+", "option", key))
                self.mapped.setdefault(key, place or self.row_place(row, target) or target.url)

    def row_place(self, row: HtmlElement, target: Document) -> str | None:
        """Return where `target` has what a row is about: its statement, formula, code or words."""
        text = " | ".join(map(text_of, row))
        names = [found[1] for code in row.iter("code") if (found := NAME.fullmatch(text_of(code)))]
        defined = [local for name in names for _, local in self.names.candidates(name, [target])]
        place = target.find(
            *anchors.statements_in(text),
            *anchors.citations_in(text),
            *(f"def-{local}" for local in defined),
            *anchors.options_in(row),
        )
        subject = stems(" ".join(text_of(cell) for cell in row if not cell.findall(".//a")))
        shared = {
            heading.getparent().get("id"): len(stems(text_of(heading)) & subject)
            for heading in target.select("section > h2")
        }
        best = max(shared, key=shared.__getitem__, default=None)
        return place or (target.find(best) if best and shared[best] else None)

    def sharpen(self, document: Document, link: HtmlElement) -> str | None:
        """Return a closer target for a link to a notebook, or for a table's link to a section."""
        url, _, section = document.target(link).partition("#")
        target, text, block = self.by_url.get(url), text_of(link), block_of(link)
        if target is None or not target.page.is_notebook:
            return None
        if section:
            first = text_of(block[0]) if block.tag == "tr" else ""
            formulas = [key for key in anchors.citations_in(first) if key.startswith("formula")]
            is_subject = len(self.linked(document, block)) == 1 and link is block.find(".//a")
            return target.find(*anchors.statements_in(first), *formulas) if is_subject else None
        if anchors.NUMBERED_STATEMENT.fullmatch(text):  # The checks report it if it is not there.
            return f"{target.url}#{anchors.statements_in(text)[0]}"
        if place := target.find(*anchors.statements_in(text), *anchors.citations_in(text)):
            return place
        name = NAME.fullmatch(text) if link.find("code") is not None else None
        if name and not document.page.is_notebook and (full := self.names.public(name[1])):
            return self.names.reference[full]
        if name and (found := self.names.candidates(name[1], [target])):
            return target.find(f"def-{found[0][1]}")
        if block.tag == "tr" and is_source_map(document):
            return self.row_place(block, target)
        return None

    def statement(self, document: Document, element: HtmlElement, anchor: str) -> str | None:
        """Place "lemma 2": on this page, on one that it links, or on the only one to have it."""
        block = block_of(element)
        beside = self.linked(document, block)
        # In "lemma 1 of [another notebook]", the link wins over this page's own lemma 1.
        names_page = any(map(OF_PAGE.search, block.xpath("a/preceding-sibling::text()[1]")))
        groups = [
            beside if names_page else [],
            [document],
            beside,
            self.linked(document, document.main),
            self.chapter(document),
            self.notebooks if anchor.count("-") == 2 else [],  # "2.1" names its chapter.
        ]
        for pages in groups:
            if len(places := {page.find(anchor) for page in pages} - {None}) == 1:
                return places.pop()
        return None

    def option(self, document: Document, code: HtmlElement) -> str | None:
        """Place a choice such as `"hamming"`, in the description of a parameter."""
        found = anchors.OPTION.fullmatch(text_of(code))
        terms = code.xpath("ancestor::dd[1]/preceding-sibling::dt[1]//code")
        homes = code.xpath("preceding::a[@class='home'][1]")
        if not (found and terms and homes):
            return None
        parameter, value = found[1] or text_of(terms[0]), found[2]
        key = f"option-{parameter}-{value}"
        users = document.main.xpath(".//dd[.//code = $text]", text=f'"{value}"')
        for home in self.linked(document, homes[0]):
            chapter = self.chapter(home)
            mapped = self.mapped.get(key, "")
            places = [
                mapped if self.by_url.get(mapped.partition("#")[0]) in chapter else None,
                *(page.find(key) for page in [home, *chapter]),
                home.find(f"option-{value}"),
            ]
            if len(users) == 1:  # No other parameter has this choice, so its bare name will do.
                places.append(self.names.definition(value, chapter))
                places += [page.find(f"option-{value}") for page in chapter]
            return next(filter(None, places), None)
        return None

    def name(self, document: Document, code: HtmlElement, owners: list[str]) -> str | None:
        """Place a name. `owners` are the public names that the page has mentioned so far."""
        found = NAME.fullmatch(text_of(code))
        if found is None:
            return self.names.file(text_of(code))
        name, rest = found[1], found[2] or ""
        if full := self.names.public(name):
            # `label_weights` may be a method of the class in hand, as well as a plot.
            method = self.names.member(name, owners, anywhere=False) if "_" in name else None
            return method or self.names.reference[full]
        block = block_of(code)
        row = self.linked(document, block) if block.tag == "tr" else []
        is_distinctive = bool(DISTINCTIVE.search(name))
        places = []
        if not rest.startswith("="):
            places += [self.names.definition(name, row), self.names.module(name, row)]
        if not document.page.is_notebook and len(name) > 1:
            is_shared = len(self.names.members.get(name, {})) > 1
            places.append(
                self.names.member(name, owners, is_distinctive or is_shared or bool(rest))
            )
        if is_distinctive and not rest.startswith("=") and name not in self.names.members:
            places += [self.names.definition(name), self.names.module(name)]
        return next(filter(None, places), None)

    def is_stale(self, document: Document, code: HtmlElement) -> bool:
        """Say whether a source map's row gives a dotted name that nothing has."""
        found = NAME.fullmatch(text_of(code))
        in_row = is_source_map(document) and block_of(code).tag == "tr"
        return bool(
            in_row and found and "." in found[1] and not self.names.candidates(found[1], None)
        )

    def link_names(self, document: Document) -> None:
        owners = [name for name in document.anchors if name in self.names.entries]
        prose = set(prose_elements(document.main))
        own = list(owners)
        for code in document.select("code"):
            found = NAME.fullmatch(text_of(code))
            if found and (full := self.names.public(found[1])):
                owners.append(full)
            if code.getparent() not in prose:
                continue
            around = code.xpath("ancestor::section/@id")
            url = self.option(document, code) or self.name(document, code, [*owners, *own, *around])
            if url and (not document.page.is_notebook or url.partition("#")[0] != document.url):
                wrap(code, document.link(url))
            elif not url and self.is_stale(document, code):
                wrap(code, code.makeelement("a", href=f"missing:{text_of(code)}"))

    def link_statement(
        self, document: Document, element: HtmlElement, match: re.Match[str]
    ) -> HtmlElement | None:
        is_label = element.tag == "strong" and element.xpath("ancestor::blockquote")
        url = self.statement(document, element, anchors.anchor_name(*match.groups()))
        return document.link(url, match[0]) if url and not is_label else None

    def link_formula(self, document: Document, match: re.Match[str]) -> HtmlElement | None:
        url = self.mapped.get(anchors.anchor_name("formula", match[1]))
        return document.link(url, match[0]) if url else None

    def link(self, document: Document) -> None:
        """Add and sharpen the links of one page."""
        closer = [(link, self.sharpen(document, link)) for link in document.select("a[href]")]
        self.link_names(document)
        for element in list(prose_elements(document.main)):
            statement = partial(self.link_statement, document, element)
            replace_matches(element, anchors.NUMBERED_STATEMENT, statement)
            if document.url.startswith("api/") or is_source_map(document):
                replace_matches(element, FORMULA_NUMBER, partial(self.link_formula, document))
        for link, url in closer:
            if url:
                link.set("href", relative(document.url, url))
