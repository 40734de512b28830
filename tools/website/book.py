"""Find the pages in the repository and put them in reading order."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from .markup import find_links, split_title
from .notebooks import read_notebook

# Folders of nbs/ in reading order, without their numbers. Any other comes before the last.
CHAPTERS = {
    "imputation": "Thesis 1. Filling gaps",
    "ecoc": "Thesis 2. Error-correcting codes",
    "experiments": "Thesis 3. Experiments",
    "delaunay": "Paper: a separating hypersurface",
    "hierarchy": "Paper: a hierarchy of features",
    "auto": "The automatic imputer",
    "structure": "Relations, groups and time",
    "inference": "Multiple imputation",
    "library": "The library",
}
OUTPUT = Path("docs/site")


@dataclass
class Page:
    """One page of the site, as Markdown whose links still work in the repository."""

    source: Path  # Relative to the repository. Links start from its folder.
    url: str
    title: str
    body: str
    summary: str = ""
    module: str | None = None  # What the notebook exports, such as "mdmissing.ecoc.codes".
    figures: dict[str, bytes] = field(default_factory=dict)  # Files that go beside the page.


@dataclass
class Section:
    """A titled group of pages in the table of contents."""

    title: str
    entries: "list[Page | Section]"


def flatten(entries: list[Page | Section]) -> list[Page]:
    """Return the pages in reading order."""
    nested = ([entry] if isinstance(entry, Page) else flatten(entry.entries) for entry in entries)
    return [page for pages in nested for page in pages]


def unnumbered(name: str) -> str:
    """Drop the number from a file's name, so that addresses survive renumbering."""
    return re.sub(r"^\d+[a-z]?_", "", name)


def notebook_page(root: Path, path: Path) -> Page:
    url = "/".join(map(unnumbered, path.relative_to(root / "nbs").with_suffix(".html").parts))
    notebook = read_notebook(path, unnumbered(path.stem))
    title, summary, body = split_title(notebook.markdown)
    source = path.relative_to(root)
    return Page(source, url, title or path.stem, body, summary, notebook.module, notebook.figures)


def manual_page(root: Path, path: Path) -> Page:
    source = path.relative_to(root)
    name = source.with_suffix(".html").as_posix().removeprefix("docs/").lower()
    title, summary, body = split_title(path.read_text(encoding="utf-8"))
    return Page(source, f"manual/{name}", title or path.stem, body, summary)


def chapter_rank(folder: Path) -> tuple[float, str]:
    name = unnumbered(folder.name)
    return list(CHAPTERS).index(name) if name in CHAPTERS else len(CHAPTERS) - 1.5, folder.name


def chapters(root: Path) -> list[Section]:
    """Return a section for each folder of notebooks."""
    sections = []
    for folder in sorted((root / "nbs").glob("[!.]*/"), key=chapter_rank):
        name = unnumbered(folder.name)
        if paths := sorted(folder.rglob("*.ipynb")):
            title = CHAPTERS.get(name, name.replace("_", " ").capitalize())
            sections.append(Section(title, [notebook_page(root, path) for path in paths]))
    return sections


def as_linked(paths: list[Path], guide: Path) -> list[Path]:
    """Order `paths` by the last link to each in `guide`. Those without one follow, by name."""
    links = find_links(guide.read_text(encoding="utf-8")) if guide.exists() else []
    places = {(guide.parent / link.partition("#")[0]).resolve(): i for i, link in enumerate(links)}
    return sorted(paths, key=lambda path: (places.get(path.resolve(), len(links)), path.name))


def manual(root: Path) -> Section:
    """Return docs/ in the order of the README's table of pages, and then the changelog.

    A folder is a section. The page `NAME.md` beside it, or its README.md or index.md, opens it.
    """
    docs = root / "docs"
    folders = [path for path in docs.glob("*/") if path != root / OUTPUT and any(path.glob("*.md"))]
    folder_of = {}
    for folder in folders:
        openings = [folder.with_suffix(".md"), folder / "README.md", folder / "index.md"]
        folder_of[next(filter(Path.exists, openings), folder)] = folder
    entries: list[Page | Section] = []
    for path in as_linked([*{*docs.glob("*.md"), *folder_of}], root / "README.md"):
        if path not in folder_of:
            entries.append(manual_page(root, path))
            continue
        opening, guide = ([path], path) if path.is_file() else ([], root / "README.md")
        rest = as_linked([page for page in folder_of[path].glob("*.md") if page != path], guide)
        title = folder_of[path].name.capitalize()
        entries.append(Section(title, [manual_page(root, page) for page in opening + rest]))
    entries += [manual_page(root, path) for path in root.glob("CHANGELOG.md")]
    return Section("Manual", entries)


def contents(root: Path) -> list[Page | Section]:
    """Return the front page, the tour, the chapters and the manual."""
    loose = sorted((root / "nbs").glob("*.ipynb"))
    loose.sort(key=lambda path: (path.stem != "index", path.stem != "tour"))
    return [*(notebook_page(root, path) for path in loose), *chapters(root), manual(root)]
