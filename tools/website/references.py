"""Turn mentions of names, statements and formulas into links to the very place."""

import re
from functools import cache, partial

from lxml.html import HtmlElement

from . import anchors
from .documents import Document, prose_elements, relative, replace_matches, text_of, wrap
from .names import DISTINCTIVE, NAME, Names

BLOCKS = ("tr", "dd", "li", "p")
FORMULA_NUMBER = re.compile(r"\((\d\.\d\d?)\)")
# The heading of a column of another package's names, and the words before one such name.
FOREIGN_COLUMN = re.compile(r"\b[Ii]n (?:mice|R)$")
FOREIGN_OWNER = re.compile(r"\b(?:mice|R|scikit-learn|statsmodels|pandas)['’]s?\s$")


def block_of(element: HtmlElement) -> HtmlElement:
    """Return the table row, item or paragraph that holds `element`."""
    return element if element.tag in BLOCKS else next(element.iterancestors(*BLOCKS), element)


def is_source_map(document: Document) -> bool:
    return document.url.startswith("manual/sources/")


def subject_of(document: Document) -> str:
    """Return "ecoc" for nbs/2_ecoc.ipynb and for the notebooks in nbs/library/ecoc."""
    source = document.page.source
    return source.stem.partition("_")[2] if source.parent.name == "nbs" else source.parent.name


def is_foreign(code: HtmlElement) -> bool:
    """Say whether the page gives a name to another package, as in "R's `summary`"."""
    for cell in code.iterancestors("td"):
        place = cell.getparent().index(cell) + 1
        heading = cell.xpath("string(ancestor::table[1]/thead/tr/th[$place])", place=place)
        if FOREIGN_COLUMN.search(heading):
            return True
    return bool(FOREIGN_OWNER.search(code.xpath("string(preceding-sibling::node()[1])")))


class References:
    """What each page has to offer to the links of the others."""

    def __init__(self, documents: list[Document], names: Names) -> None:
        self.names = names
        self.by_url = {document.url: document for document in documents}
        self.classes = cache(self.find_classes)
        self.notebooks = [document for document in documents if document.page.is_notebook]
        # The source maps say where each choice, such as `decoder="hamming"`, is treated.
        self.choices: dict[str, str | None] = {}
        for document in filter(is_source_map, documents):
            for row in document.select("tbody tr"):
                for target in self.linked(document, row)[:1]:
                    for option in anchors.options_in(row):
                        self.choices.setdefault(option, self.row_place(row, target))

    def linked(self, document: Document, element: HtmlElement) -> list[Document]:
        """Return the notebooks that the links in `element` lead to."""
        urls = [document.target(link).partition("#")[0] for link in element.iter("a")]
        found = [self.by_url[url] for url in dict.fromkeys(urls) if url in self.by_url]
        return [target for target in found if target.page.is_notebook]

    def chapter(self, document: Document) -> list[Document]:
        """Return the chapter and then the library's notebooks on a page's subject."""
        return [other for other in self.notebooks if subject_of(other) == subject_of(document)]

    def numbered(self, anchor: str) -> str | None:
        """Place a statement or formula. Its number starts with its chapter's, so it is unique."""
        return next(filter(None, (page.find(anchor) for page in self.notebooks)), None)

    def row_place(self, row: HtmlElement, target: Document) -> str | None:
        """Return where `target` has what a row is about: its statement, formula, code or option."""
        text = " | ".join(map(text_of, row))
        names = [found[1] for code in row.iter("code") if (found := NAME.fullmatch(text_of(code)))]
        defined = [local for name in names for _, local in self.names.candidates(name, [target])]
        return target.find(
            *anchors.statements_in(text),
            *anchors.citations_in(text),
            *(f"def-{local}" for local in defined),
            *anchors.options_in(row),
        )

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
        if anchors.STATEMENT.fullmatch(text):  # The checks report it if it is not there.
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

    def option(self, document: Document, code: HtmlElement) -> str | None:
        """Place a choice such as `"hamming"`, in the description of a parameter."""
        found = anchors.OPTION.fullmatch(text_of(code))
        terms = code.xpath("ancestor::dd[1]/preceding-sibling::dt[1]//code")
        homes = code.xpath("preceding::a[@class='home'][1]")
        if not (found and terms and homes):
            return None
        parameter, value = found[1] or text_of(terms[0]), found[2]
        users = document.main.xpath(".//dd[.//code = $text]", text=f'"{value}"')
        for home in self.linked(document, homes[0]):
            chapter, key = self.chapter(home), f"option-{parameter}-{value}"
            places = [self.choices.get(key), *(page.find(key) for page in chapter)]
            places.append(home.find(f"option-{value}"))
            if len(users) == 1:  # No other parameter has this choice, so its bare name will do.
                places.append(self.names.definition(value, chapter))
                places += [page.find(f"option-{value}") for page in chapter]
            return next(filter(None, places), None)
        return None

    def mentioned(self, codes: list[HtmlElement]) -> list[str]:
        """Return the public classes and functions among `codes`, in order."""
        found = [NAME.fullmatch(text_of(code)) for code in codes if not is_foreign(code)]
        names = [self.names.public(name[1]) for name in found if name]
        return [name for name in dict.fromkeys(names) if name and name in self.names.entries]

    def find_classes(self, element: HtmlElement) -> list[str]:
        names = self.mentioned(element.xpath(".//code[not(parent::pre)]"))
        return [name for name in names if name.rpartition(".")[2][0].isupper()]

    def owners(self, document: Document, code: HtmlElement, subject: list[str]) -> list[str]:
        """Return what is under discussion at `code`, likeliest first.

        In the reference that is the entry which holds it. Elsewhere it is what its own paragraph or
        row names, and then the page's `subject`, unless the section speaks of other classes.
        """
        sections = list(code.iterancestors("section"))
        near = list(block_of(code).iter("code"))
        place = near.index(code) if code in near else 0
        beside = self.mentioned([*reversed(near[:place]), *near[place:]])
        if document.url.startswith("api/"):
            return [*(section.get("id", "") for section in sections), *subject, *beside]
        here = self.classes(sections[0]) if sections else []
        if len(here) == 1:
            return [*beside, *here, *subject]
        return beside if here and not set(subject) & set(here) else [*beside, *subject]

    def name(self, document: Document, code: HtmlElement, subject: list[str]) -> str | None:
        """Place a name, or a file."""
        found = NAME.fullmatch(text_of(code))
        if found is None:
            return self.names.file(text_of(code))
        name, is_given_a_value = found[1], (found[2] or "").startswith("=")
        is_distinctive = bool(DISTINCTIVE.search(name))
        member = None
        if name in self.names.members and len(name) > 1 and not document.page.is_notebook:
            member = self.names.member(name, self.owners(document, code, subject))
        if full := self.names.public(name):
            # `label_weights` may be a method of the class in hand, as well as a plot.
            return member if member and is_distinctive else self.names.reference[full]
        if is_given_a_value:
            return member
        block = block_of(code)
        row = self.linked(document, block) if block.tag == "tr" else []
        places = [self.names.definition(name, row), self.names.module(name, row), member]
        if is_distinctive and name not in self.names.members:
            places += [self.names.definition(name), self.names.module(name)]
        return next(filter(None, places), None)

    def link_names(self, document: Document) -> None:
        own = [name for name in document.anchors if name in self.names.entries]
        subject = (own or self.classes(document.main))[:1]
        prose = set(prose_elements(document.main))
        codes = [c for c in document.select("code") if c.getparent() in prose and not is_foreign(c)]
        urls = [self.option(document, code) or self.name(document, code, subject) for code in codes]
        for code, url in zip(codes, urls, strict=True):
            if url and (not document.page.is_notebook or url.partition("#")[0] != document.url):
                wrap(code, document.link(url))

    def link_statement(self, document: Document, match: re.Match[str]) -> HtmlElement | None:
        url = self.numbered(anchors.anchor_name(*match.groups()))
        return document.link(url, match[0]) if url else None

    def link_formula(self, document: Document, match: re.Match[str]) -> HtmlElement | None:
        """Link "(2.10)" where it cannot be a measurement: in the reference, maps and chapter 2."""
        url = self.numbered(anchors.anchor_name("formula", match[1]))
        if url is None:
            return None
        is_at_home = document in self.chapter(self.by_url[url.partition("#")[0]])
        is_citing = is_at_home or document.url.startswith("api/") or is_source_map(document)
        return document.link(url, match[0]) if is_citing else None

    def link(self, document: Document) -> None:
        """Add and sharpen the links of one page."""
        closer = [(link, self.sharpen(document, link)) for link in document.select("a[href]")]
        self.link_names(document)
        labels = set(document.select("blockquote strong"))
        for element in [each for each in prose_elements(document.main) if each not in labels]:
            replace_matches(element, anchors.STATEMENT, partial(self.link_statement, document))
            replace_matches(element, FORMULA_NUMBER, partial(self.link_formula, document))
        for link, url in closer:
            if url:
                link.set("href", relative(document.url, url))
