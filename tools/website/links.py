"""Point links that work in the repository at the same places on the site."""

import posixpath
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .book import OUTPUT, Page
from .documents import Document, relative

MARK = "repository:"  # nbs/assets/filter.lua puts it before each relative link.
COPIED = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf"}


def heading_id(fragment: str) -> str:
    """Accept a heading's anchor in the spelling of Jupyter or of GitHub."""
    return re.sub(r"[^\w\-]", "", unquote(fragment).lower())


class Links:
    """The site's address for each file of the repository that a page may link to."""

    def __init__(self, root: Path, pages: list[Page]) -> None:
        self.root = root
        self.urls = {"README.md": "index.html"}
        self.files: dict[str, Path] = {}  # The linked files that are not pages, by address.
        for page in pages:
            self.urls[page.source.as_posix()] = page.url
            self.urls[f"{OUTPUT.as_posix()}/{page.url}"] = page.url
            # A link to a folder leads to its first page.
            self.urls.setdefault(page.source.parent.as_posix(), page.url)

    def file_url(self, file: Path) -> str:
        """Return the address of a file's copy or listing, and remember that it needs one."""
        url = f"source/{file.as_posix().lstrip('.')}" + ("" if file.suffix in COPIED else ".html")
        self.files[url] = file
        return url

    def resolve(self, page: Page, target: str) -> str:
        """Return the new target. One that leads nowhere is marked so that the checks find it."""
        parts = urlsplit(target)
        path = posixpath.normpath((page.source.parent / unquote(parts.path)).as_posix())
        fragment = parts.fragment
        if path in self.urls or not parts.path:
            url = self.urls[path] if parts.path else page.url
            fragment = fragment if url.startswith("api/") else heading_id(fragment)
        elif (self.root / path).is_file() and not path.startswith(("../", "/")):
            url = self.file_url(Path(path))
            fragment = re.sub(r"^L(\d+).*", r"L-\1", fragment)
        else:
            return f"missing:{target}"
        return relative(page.url, f"{url}#{fragment}" if fragment else url)

    def rewrite(self, document: Document) -> None:
        for link in document.tree.cssselect(f'a[href^="{MARK}"]'):
            link.set("href", self.resolve(document.page, link.get("href").removeprefix(MARK)))
