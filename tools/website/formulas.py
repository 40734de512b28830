"""Typeset the formulas with KaTeX while building, so that a page needs no script for them."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from bs4 import BeautifulSoup

VERSION = "0.16.22"
SCRIPT = Path(__file__).with_name("typeset.cjs")
FORMULA = re.compile(r'<span class="math (inline|display)">\\[(\[](.*?)\\[)\]]</span>', re.DOTALL)

Formula = tuple[str, str]  # "inline" or "display", and the LaTeX as it stands in HTML.


def install_katex(cache: Path) -> Path:
    """Return the folder of KaTeX's files, after installing it with npm if need be."""
    prefix = cache / f"katex-{VERSION}"
    folder = prefix / "node_modules" / "katex" / "dist"
    if not (folder / "katex.js").exists():
        prefix.mkdir(parents=True, exist_ok=True)
        options = ["--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
        command = ["npm", "install", "--prefix", str(prefix), *options, f"katex@{VERSION}"]
        subprocess.run(command, check=True)
    return folder


def to_html(formulas: list[Formula], katex: Path) -> dict[Formula, str]:
    """Return the HTML of each formula. One that does not parse gets the class katex-error."""
    request = json.dumps([[html.unescape(tex), kind == "display"] for kind, tex in formulas])
    command = ["node", str(SCRIPT), str(katex / "katex.js")]
    reply = subprocess.check_output(command, input=request, encoding="utf-8")
    return dict(zip(formulas, json.loads(reply), strict=True))


def to_text(typeset: str) -> str:
    """Return the symbols of a typeset formula as plain text."""
    mathml = BeautifulSoup(typeset.partition("<annotation")[0], "html.parser")
    return mathml.get_text()


def typeset_site(site: Path, katex: Path) -> dict[str, str]:
    """Typeset every page in place. Return plain text for each formula, by its LaTeX."""
    styles = site / "site_libs" / "katex"
    shutil.copytree(katex / "fonts", styles / "fonts")
    shutil.copy(katex / "katex.min.css", styles)
    shutil.copy(katex.parent / "LICENSE", styles)
    pages = {path: path.read_text(encoding="utf-8") for path in site.rglob("*.html")}
    typeset = to_html(sorted({f for page in pages.values() for f in FORMULA.findall(page)}), katex)
    for path, page in pages.items():
        page, count = FORMULA.subn(lambda match: typeset[match[1], match[2]], page)
        if count:
            sheet = Path(os.path.relpath(styles / "katex.min.css", path.parent)).as_posix()
            page = page.replace("</head>", f'<link rel="stylesheet" href="{sheet}">\n</head>', 1)
            path.write_text(page, encoding="utf-8")
    return {" ".join(html.unescape(tex).split()): to_text(out) for (_, tex), out in typeset.items()}
