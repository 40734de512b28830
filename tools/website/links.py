"""Point links that work in the repository at the same places on the site."""

import posixpath
import re
import shutil
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer, TextLexer

from .book import OUTPUT, Page
from .markup import replace_links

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
        taken: dict[str, Path] = {}
        for page in pages:
            if taken.setdefault(page.url, page.source) != page.source:
                raise ValueError(f"{taken[page.url]} and {page.source} would both be {page.url}.")
            self.urls[page.source.as_posix()] = page.url
            self.urls[f"{OUTPUT.as_posix()}/{page.url}"] = page.url
            # A link to a folder leads to its first page.
            self.urls.setdefault(page.source.parent.as_posix(), page.url)

    def rewrite(self, page: Page, text: str) -> str:
        """Return `text`, which belongs to `page`, with the site's links."""
        return replace_links(text, lambda target: self.resolve(page, target))

    def resolve(self, page: Page, target: str) -> str:
        """Return the new target. One that leads nowhere is marked so that the checks find it."""
        parts = urlsplit(target)
        if parts.scheme or parts.netloc:
            return target
        if not parts.path:
            return f"#{heading_id(parts.fragment)}"
        path = posixpath.normpath((page.source.parent / unquote(parts.path)).as_posix())
        fragment = parts.fragment
        if path in self.urls:
            url = self.urls[path]
            fragment = fragment if url.startswith("api/") else heading_id(fragment)
        elif (self.root / path).is_file() and not path.startswith(("../", "/")):
            url = f"source/{path.lstrip('.')}" + ("" if Path(path).suffix in COPIED else ".html")
            self.files[url] = self.root / path
            fragment = re.sub(r"^L(\d+).*", r"L-\1", fragment)
        else:
            return f"missing:{target}"
        relative = posixpath.relpath(url, posixpath.dirname(page.url) or ".")
        return quote(relative) + (f"#{fragment}" if fragment else "")

    def write_files(self, site: Path) -> None:
        """Copy the linked pictures to the site, and write a listing of each other linked file."""
        for url, path in self.files.items():
            (site / url).parent.mkdir(parents=True, exist_ok=True)
            if path.suffix in COPIED:
                shutil.copyfile(path, site / url)
            else:
                (site / url).write_text(self.listing(path), encoding="utf-8")

    def listing(self, path: Path) -> str:
        lexer = PythonLexer() if path.suffix == ".py" else TextLexer()
        formatter = HtmlFormatter(linenos="inline", lineanchors="L", nobackground=True)
        code = highlight(path.read_text(encoding="utf-8"), lexer, formatter)
        name = path.relative_to(self.root).as_posix()
        return (
            f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{name}</title>\n'
            f"<style>{formatter.get_style_defs()}\n"
            "body { margin: 2em; font-family: sans-serif } span.linenos { color: #999 }</style>\n"
            f"<h2><code>{name}</code></h2>\n{code}</html>\n"
        )
