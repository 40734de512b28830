"""Show files that are not pages: modules, tests and the like."""

import shutil
from html import escape
from pathlib import Path

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer, TextLexer

from .definitions import Module
from .documents import relative
from .links import COPIED, Links

PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>{name}</title>
<style>{style}
body {{ margin: 0; font-family: sans-serif }}
nav {{ position: sticky; top: 0; padding: 0.7rem 1rem; background: #f1f3f5 }}
main {{ margin: 1rem }}
h1 {{ font-size: 1.1rem; overflow-wrap: anywhere }}
pre {{ white-space: pre-wrap; overflow-wrap: anywhere }}
pre a {{ scroll-margin-top: 4rem }}
span.linenos {{ color: #6c757d; user-select: none }}
a:target + .linenos {{ background: #f0c419; color: black }}
</style></head>
<body><nav>{back}</nav><main><h1>{name}</h1>{code}</main></body></html>
"""


def listing(root: Path, file: Path, back: dict[str, str]) -> str:
    """Return a page with a file's numbered lines. `back` has the addresses of links by text."""
    lexer = PythonLexer() if file.suffix == ".py" else TextLexer()
    formatter = HtmlFormatter(linenos="inline", lineanchors="L", nobackground=True)
    return PAGE.format(
        name=escape(file.as_posix()),
        style=formatter.get_style_defs(),
        back=" · ".join(f'<a href="{href}">{text}</a>' for text, href in back.items()),
        code=highlight((root / file).read_text(encoding="utf-8"), lexer, formatter),
    )


def write_listings(site: Path, links: Links, modules: list[Module]) -> None:
    """Copy each linked picture to the site, and write a listing of each other linked file."""
    notebooks = {module.file: module.notebook.as_posix() for module in modules if module.notebook}
    for url, file in links.files.items():
        (site / url).parent.mkdir(parents=True, exist_ok=True)
        if file.suffix in COPIED:
            shutil.copyfile(links.root / file, site / url)
            continue
        back = {"mdmissing": relative(url, "index.html")}
        if notebook := links.urls.get(notebooks.get(file, "")):
            back["This module's notebook"] = relative(url, notebook)
        (site / url).write_text(listing(links.root, file, back), encoding="utf-8")
