"""Find the pages in the repository, put them in reading order and hand them to Quarto."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbdev.config import nbpath2html

# The menu's titles for folders of nbs/. Any other goes by its name.
FOLDERS = {"library": "The library", "ecoc": "ECOC", "chained": "Draws and pooling"}
BACK_MATTER = ["glossary", "bibliography"]  # The pages of docs/ that follow the chapters.
OUTPUT = Path("_docs")
SIDEBAR = {"title": "mdmissing", "style": "docked", "collapse-level": 1, "search": True}
TITLE = re.compile(r"\s*# (.+)\n")
LINKED_FILE = re.compile(r"\]\(([^\s()#]+)")


@dataclass(frozen=True)
class Page:
    """One page of the site."""

    source: Path  # Relative to the repository. The page's links start from its folder.
    url: str
    markdown: str = ""  # Empty for a notebook, which nbdev hands to Quarto itself.

    @property
    def is_notebook(self) -> bool:
        return self.source.suffix == ".ipynb"

    @property
    def input(self) -> Path:
        """Where Quarto finds the page, within its project."""
        if self.is_notebook:
            return self.source.relative_to("nbs")
        return Path(self.url).with_suffix(".md")


@dataclass
class Section:
    """A titled group of pages in the menu."""

    title: str
    entries: "list[Page | Section]"
    folder: str = ""  # If set, only this folder's pages list the entries; others link the first.


def flatten(entries: list[Page | Section]) -> list[Page]:
    """Return the pages in reading order."""
    nested = ([entry] if isinstance(entry, Page) else flatten(entry.entries) for entry in entries)
    return [page for pages in nested for page in pages]


def notebook_page(source: Path) -> Page:
    return Page(source, nbpath2html(source.relative_to("nbs")).as_posix())


def notebooks(root: Path, folder: Path) -> list[Page | Section]:
    """Return the notebooks of a folder by name, and then a section for each folder in it."""
    paths = sorted(folder.glob("[!._]*.ipynb"), key=lambda path: (path.stem != "index", path.name))
    entries: list[Page | Section] = [notebook_page(path.relative_to(root)) for path in paths]
    for inner in sorted(folder.glob("[!._]*/")):
        if found := notebooks(root, inner):
            title = FOLDERS.get(inner.name, inner.name.capitalize())
            entries.append(Section(title, found, inner.relative_to(root / "nbs").as_posix()))
    return entries


def manual_page(root: Path, path: Path) -> Page:
    source = path.relative_to(root)
    name = source.with_suffix(".html").as_posix().removeprefix("docs/").lower()
    return Page(source, f"manual/{name}", path.read_text(encoding="utf-8"))


def as_linked(paths: list[Path], guide: Path) -> list[Path]:
    """Order `paths` by the last link to each in `guide`. Those without one follow, by name."""
    links = LINKED_FILE.findall(guide.read_text(encoding="utf-8")) if guide.exists() else []
    places = {(guide.parent / link).resolve(): place for place, link in enumerate(links)}
    return sorted(paths, key=lambda path: (places.get(path.resolve(), len(links)), path.name))


def manual(root: Path) -> Section:
    """Return docs/ in the order of the README's links, and then the changelog.

    A page `NAME.md` opens a section if there is a folder `NAME`, and its links order that folder.
    """
    entries: list[Page | Section] = []
    paths = [path for path in root.glob("docs/*.md") if path.stem not in BACK_MATTER]
    for path in as_linked(paths, root / "README.md"):
        inner = as_linked(list(path.with_suffix("").glob("*.md")), path)
        pages: list[Page | Section] = [manual_page(root, page) for page in [path, *inner]]
        entries.append(Section(path.stem.capitalize(), pages) if inner else pages[0])
    entries += [manual_page(root, path) for path in root.glob("CHANGELOG.md")]
    return Section("Manual", entries)


def contents(root: Path, reference: Section) -> list[Page | Section]:
    """Return the front page, the tour, the manual, the reference, the book and its library."""
    entries = notebooks(root, root / "nbs")
    loose = [entry for entry in entries if isinstance(entry, Page)]
    front = [page for page in loose if not page.source.name[0].isdigit()]
    back = [manual_page(root, p) for name in BACK_MATTER for p in root.glob(f"docs/{name}.md")]
    chapters = Section("The book", [page for page in [*loose, *back] if page not in front])
    return [*front, manual(root), reference, chapters, *entries[len(loose) :]]


def menu(entry: Page | Section, folder: str) -> Any:
    """Return an entry as the pages in `folder` show it."""
    if isinstance(entry, Page):
        return entry.input.as_posix()
    if entry.folder and not Path(folder).is_relative_to(entry.folder):
        return {"text": entry.title, "href": flatten(entry.entries)[0].input.as_posix()}
    return {"section": entry.title, "contents": [menu(inner, folder) for inner in entry.entries]}


def folders(entries: list[Page | Section]) -> list[str]:
    """Return the folders that have a menu of their own."""
    sections = [entry for entry in entries if isinstance(entry, Section)]
    return [name for each in sections for name in [each.folder, *folders(each.entries)] if name]


def write_if_changed(path: Path, text: str) -> None:
    """Spare an unchanged file, so that a preview does not render it again."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def with_front_matter(markdown: str) -> str:
    """Turn the opening `# Title` into Quarto's form."""
    found = TITLE.match(markdown)
    if found is None:
        return markdown
    title = json.dumps(found[1], ensure_ascii=False)
    return f"---\ntitle: {title}\n---\n{markdown[found.end() :]}"


def stage(root: Path, reference: Section, project: Path) -> None:
    """Write the menus and the pages that are not notebooks into Quarto's project.

    Quarto renders the menu anew for each page. One that listed them all took most of the build.
    """
    entries = contents(root, reference)
    sidebars = []
    for folder in [".", *folders(entries)]:
        name = Path("menu", folder).as_posix().replace("/", "-")
        items = [menu(entry, folder) for entry in entries]
        sidebars.append({"id": name, **SIDEBAR, "contents": items})
        if folder != ".":
            write_if_changed(project / folder / "_metadata.yml", f"sidebar: {name}\n")
    write_if_changed(project / "sidebar.yml", json.dumps({"website": {"sidebar": sidebars}}))
    taken: dict[str, Page] = {}
    for page in flatten(entries):
        if taken.setdefault(page.url, page) != page:
            raise ValueError(f"{taken[page.url].source} and {page.source} are both {page.url}.")
        if not page.is_notebook:
            write_if_changed(project / page.input, with_front_matter(page.markdown))
