"""Turn a notebook and its stored outputs into Markdown. Nothing is executed."""

import base64
import re
from dataclasses import dataclass, field
from pathlib import Path

import nbformat

from .markup import division, fenced

DIRECTIVE = re.compile(r"^#\| *(\w+) *(.*)\n?", re.MULTILINE)
HIDDEN = {"default_exp", "export", "exporti", "hide"}
TERMINAL_COLOR = re.compile(r"\x1b\[[\d;]*m")
IMAGES = {"image/png": "png", "image/jpeg": "jpg", "image/svg+xml": "svg"}


@dataclass
class Notebook:
    """A notebook's text, the module that it exports and its figures by file name."""

    name: str
    markdown: str = ""
    module: str | None = None
    figures: dict[str, bytes] = field(default_factory=dict)

    def add(self, block: str) -> None:
        self.markdown += f"{block}\n\n"

    def add_code(self, cell: nbformat.NotebookNode) -> None:
        directives = dict(DIRECTIVE.findall(cell.source))
        if "default_exp" in directives:
            self.module = f"mdmissing.{directives['default_exp'].strip()}"
        code = DIRECTIVE.sub("", cell.source).strip()
        if HIDDEN & directives.keys() or not code:
            return
        block = fenced(code, "python")
        self.add(division(block, "library") if "exports" in directives else block)
        for output in cell.outputs:
            self.add(division(self.show(output), "result"))

    def show(self, output: nbformat.NotebookNode) -> str:
        """Return the richest form of an output that needs no script."""
        if output.output_type == "error":
            raise ValueError(f"The notebook {self.name} is stored with an error: {output.ename}.")
        data = output.get("data", {})
        for kind, suffix in IMAGES.items():
            if kind in data:
                number = len(self.figures) + 1
                file = f"{self.name}-{number}.{suffix}"
                image = data[kind].encode() if suffix == "svg" else base64.b64decode(data[kind])
                self.figures[file] = image
                return fenced(f'<img src="{file}" alt="Figure {number}">', "{=html}")
        if "text/html" in data and "<script" not in data["text/html"]:
            return fenced(plain_tables(data["text/html"]), "{=html}")
        for kind in ("text/markdown", "text/latex"):
            if kind in data:
                return data[kind]
        text = output.get("text", data.get("text/plain", ""))
        return fenced(TERMINAL_COLOR.sub("", text).rstrip(), "")


def plain_tables(html: str) -> str:
    """Drop the style that pandas gives a frame, and mark formulas as Jupyter would see them."""
    html = re.sub(r'<style scoped>.*?</style>| border="1"', "", html, flags=re.DOTALL)
    formula = r"\$(?=\S)([^$<>\n]+)(?<=\S)\$(?!\d)"
    return re.sub(formula, r'<span class="math inline">\\(\1\\)</span>', html)


def read_notebook(path: Path, name: str) -> Notebook:
    """Read a notebook. Its figures' file names start with `name`."""
    notebook = Notebook(name)
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            notebook.add(cell.source)
        elif cell.cell_type == "code":
            notebook.add_code(cell)
    return notebook
