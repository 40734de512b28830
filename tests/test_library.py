"""Each notebook of the library shows an example, and each check shows what it found."""

import ast

import nbformat
import pytest

from tools import ROOT

LIBRARY = ROOT / "nbs" / "library"
NOTEBOOKS = sorted(p for p in LIBRARY.rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts)


def checks(node):
    """Tell whether running this code makes a check. A function that is only defined makes none."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return False
    is_check = isinstance(node, ast.Assert) or (
        isinstance(node, ast.Name) and node.id == "test_fail"
    )
    return is_check or any(map(checks, ast.iter_child_nodes(node)))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: str(path.relative_to(LIBRARY)))
def test_notebook_shows_an_example_and_checks_nothing_in_silence(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert any(cell.outputs for cell in cells), "No example is shown."
    silent = [cell.source for cell in cells if not cell.outputs and checks(ast.parse(cell.source))]
    assert not silent, "Show what these cells found."
