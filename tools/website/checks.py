"""Check a built site: links, formulas, figures, public names and independence of the network."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .documents import parse, text_of

RAW_LATEX = re.compile(r"\\[A-Za-z]+|\\[(\[]|\$(?!\d)|[_^]\{")
STYLE_URL = re.compile(r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s]*))|@import\s*["']([^"']*)""")
SCRIPT_IMPORT = re.compile(r"""\b(?:import|from)\s*\(?\s*["']((?:https?:)?//[^"']+)""")
DESCRIPTION = re.compile(r"(?:\S+\s+){3}\S")  # Four words at least, so not "Figure 1".
LOADED = "link[href]:not([rel=canonical]), [src], object[data]"


@dataclass
class Facts:
    """What the checks need to know about one page."""

    anchors: set[str]
    links: list[str]
    resources: list[str]  # What the browser loads to show it.
    formula_errors: list[str]
    undescribed: list[str]  # The figures that have no description.
    prose: str


def style_urls(css: str) -> list[str]:
    return ["".join(groups) for groups in STYLE_URL.findall(css)]


def read_facts(path: Path) -> Facts:
    tree = parse(path)
    resources = [t.get("src") or t.get("href") or t.get("data") for t in tree.cssselect(LOADED)]
    for css in tree.xpath("//style/text() | //@style[contains(., 'url')]"):
        resources += style_urls(css)
    for script in tree.xpath("//script/text()"):
        resources += SCRIPT_IMPORT.findall(script)
    anchors, links = set(map(str, tree.xpath("//@id"))), list(map(str, tree.xpath("//a/@href")))
    errors = [text_of(error) for error in tree.find_class("formula-error")]
    images = [image for image in tree.iter("img") if not DESCRIPTION.search(image.get("alt", ""))]
    for element in tree.cssselect("pre, code, script, style, .katex, .formula-error"):
        element.drop_tree()
    undescribed = [image.get("src") for image in images]
    return Facts(anchors, links, resources, errors, undescribed, text_of(tree))


class Site:
    """A built site. Each check yields one line for each problem."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.pages = {path: read_facts(path) for path in sorted(self.folder.rglob("*.html"))}

    def name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def locate(self, origin: Path, url: str) -> Path | None:
        """Return the file at `url`, if it would still be there with the site under a prefix."""
        relative = unquote(urlsplit(url).path)
        path = (origin.parent / relative).resolve() if relative else origin
        path = path / "index.html" if path.is_dir() else path
        inside = path.is_relative_to(self.folder) and not relative.startswith("/")
        return path if inside and path.is_file() else None

    def broken_links(self) -> Iterator[str]:
        for path, page in self.pages.items():
            for link in page.links:
                parts = urlsplit(link)
                if parts.netloc or parts.scheme == "mailto":
                    continue
                target = None if parts.scheme else self.locate(path, link)
                anchor = unquote(parts.fragment)
                if target is None:
                    yield f"{self.name(path)}: broken link {link.removeprefix('missing:')}"
                elif anchor and target in self.pages and anchor not in self.pages[target].anchors:
                    yield f"{self.name(path)}: broken anchor {link}"

    def bad_resources(self) -> Iterator[str]:
        loads = {path: page.resources for path, page in self.pages.items()}
        for path in sorted(self.folder.rglob("*.css")):
            loads[path] = style_urls(path.read_text(encoding="utf-8"))
        for path in sorted(self.folder.rglob("*.js")):
            loads[path] = SCRIPT_IMPORT.findall(path.read_text(encoding="utf-8"))
        for path, urls in loads.items():
            for url in urls:
                if urlsplit(url).netloc:
                    yield f"{self.name(path)}: external resource {url}"
                elif not url.startswith("data:") and self.locate(path, url) is None:
                    yield f"{self.name(path)}: missing resource {url.removeprefix('missing:')}"

    def bad_formulas(self) -> Iterator[str]:
        for path, page in self.pages.items():
            for error in page.formula_errors:
                yield f"{self.name(path)}: unparsable LaTeX: {error}"
            if found := RAW_LATEX.search(page.prose):
                context = page.prose[max(found.start() - 30, 0) : found.end() + 40]
                yield f"{self.name(path)}: raw LaTeX in '{context}'"

    def undescribed_figures(self) -> Iterator[str]:
        for path, page in self.pages.items():
            yield from (f"{self.name(path)}: no fig-alt for {image}" for image in page.undescribed)

    def missing_names(self, names: Iterable[str]) -> Iterator[str]:
        reference = [page for path, page in self.pages.items() if path.parent.name == "api"]
        anchors = {anchor for page in reference for anchor in page.anchors}
        yield from (f"api: missing public name {name}" for name in names if name not in anchors)


def find_problems(folder: Path, public_names: Iterable[str]) -> list[str]:
    """Run every check on the site in `folder`."""
    site = Site(folder)
    problems = [*site.broken_links(), *site.bad_resources(), *site.bad_formulas()]
    problems += [*site.undescribed_figures(), *site.missing_names(public_names)]
    return list(dict.fromkeys(problems))
