"""Lay the pages out as a Quarto project in a folder of its own, and render it."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from .book import Page, Section, flatten
from .links import Links
from .markup import division

ASSETS = Path(__file__).with_name("assets")


def input_name(page: Page) -> str:
    return page.url.removesuffix(".html") + ".md"


def sidebar(entry: Page | Section) -> Any:
    if isinstance(entry, Page):
        return input_name(entry)
    return {"section": entry.title, "contents": [sidebar(inner) for inner in entry.entries]}


def colophon(page: Page) -> str:
    """Name the notebook and link its module, which has the cells that the page hides."""
    text = f"This page is the notebook `{page.source.as_posix()}`."
    if page.module:
        file = "../" * len(page.source.parent.parts) + page.module.replace(".", "/") + ".py"
        text += f" The code with a blue edge is part of [`{page.module}`]({file})."
    return division(text, "colophon")


def document(page: Page, links: Links) -> str:
    """Return the text that Quarto reads for a page."""
    header = {"title": page.title, "subtitle": links.rewrite(page, page.summary)}
    lines = [
        f"{key}: {json.dumps(text, ensure_ascii=False)}" for key, text in header.items() if text
    ]
    ending = colophon(page) if page.source.suffix == ".ipynb" else ""
    return "\n".join(["---", *lines, "---", "", links.rewrite(page, f"{page.body}\n\n{ending}\n")])


def render(entries: list[Page | Section], links: Links, project: Path, quarto: list[str]) -> Path:
    """Render the pages in the empty folder `project`, and return the folder of the site."""
    pages = flatten(entries)
    shutil.copytree(ASSETS, project, dirs_exist_ok=True)
    navigation = {"website": {"sidebar": {"contents": [sidebar(entry) for entry in entries]}}}
    (project / "_contents.yml").write_text(json.dumps(navigation), encoding="utf-8")
    for page in pages:
        path = project / input_name(page)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(document(page, links), encoding="utf-8")
        for name, image in page.figures.items():
            path.with_name(name).write_bytes(image)
    run = subprocess.run([*quarto, "render"], cwd=project, capture_output=True, text=True)
    if run.returncode:
        raise SystemExit(f"Quarto failed:\n{run.stdout}{run.stderr}")
    return project / "_site"
