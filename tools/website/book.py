"""Find the pages in the repository, put them in reading order and hand them to Quarto."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbdev.config import nbpath2html

# The menu's titles for folders of nbs/. Any other goes by its name.
FOLDERS = {"library": "The library", "ecoc": "ECOC", "chained": "Draws and pooling"}
OUTPUT = Path("_docs")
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
            entries.append(Section(FOLDERS.get(inner.name, inner.name.capitalize()), found))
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
    for path in as_linked(list(root.glob("docs/*.md")), root / "README.md"):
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
    chapters = Section("The book", [page for page in loose if page not in front])
    return [*front, manual(root), reference, chapters, *entries[len(loose) :]]


def menu(entry: Page | Section) -> Any:
    if isinstance(entry, Page):
        return entry.input.as_posix()
    return {"section": entry.title, "contents": [menu(inner) for inner in entry.entries]}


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
    """Write the menu and the pages that are not notebooks into Quarto's project."""
    entries = contents(root, reference)
    sidebar = {"website": {"sidebar": {"contents": [menu(entry) for entry in entries]}}}
    write_if_changed(project / "sidebar.yml", json.dumps(sidebar, indent=1))
    taken: dict[str, Page] = {}
    for page in flatten(entries):
        if taken.setdefault(page.url, page) != page:
            raise ValueError(f"{taken[page.url].source} and {page.source} are both {page.url}.")
        if not page.is_notebook:
            write_if_changed(project / page.input, with_front_matter(page.markdown))
