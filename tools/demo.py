"""Run the tour, print its results and save it as a page. The notebook is left unchanged."""

import re
import textwrap
from collections.abc import Iterator

from nbconvert import HTMLExporter
from nbformat import NotebookNode

from . import ROOT
from .notebook import execute

TOUR = ROOT / "nbs" / "tour.ipynb"
PAGE = ROOT / "build" / "tour.html"


def results(notebook: NotebookNode) -> Iterator[str]:
    """Yield the notebook's headings and, indented under them, its outputs as text."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            prose = re.sub(r"```.*?```", "", cell.source, flags=re.DOTALL)
            yield from re.findall(r"^#+ (.+)", prose, re.MULTILINE)
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            text = output.get("text", data.get("text/plain", ""))
            if "image/png" in data:
                text = "(a figure: see the page)"
            yield textwrap.indent(text.rstrip(), "    ")


def to_page(notebook: NotebookNode) -> str:
    """Return the notebook as one HTML file that loads nothing from the network."""
    page, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": "mdmissing"}})
    page = re.sub(r"<script\b.*?</script>", "", page, flags=re.DOTALL)
    # The tour's relative links start from its own folder.
    return re.sub(r'(<a href=")(?!#|\w+:)', r"\1../nbs/", page)


def main() -> None:
    print(f"Running {TOUR.relative_to(ROOT)}. The first run also compiles the kernels.", flush=True)
    notebook = execute(TOUR)
    print("", *results(notebook), sep="\n\n")
    PAGE.parent.mkdir(exist_ok=True)
    PAGE.write_text(to_page(notebook), encoding="utf-8")
    print(f"\nThe whole tour, with its text and figures: {PAGE}")


if __name__ == "__main__":
    main()
