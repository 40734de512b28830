"""The notebooks run, are stored with their outputs, and match the exported modules."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from tools.notebook import ROOT, execute

NOTEBOOKS = sorted(
    path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts
)
each_notebook = pytest.mark.parametrize(
    "path", NOTEBOOKS, ids=[str(path.relative_to(ROOT / "nbs")) for path in NOTEBOOKS]
)


@each_notebook
def test_notebook_runs(path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    try:
        notebook = execute(path)
    except CellExecutionError as error:
        if error.ename == "DatasetUnavailableError":
            pytest.skip(error.evalue)
        raise
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")


@each_notebook
def test_notebook_is_stored_executed_and_without_warnings(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr", output.text


def modules(root: Path):
    package = root / "mdmissing"
    return {
        str(path.relative_to(package)): path.read_text(encoding="utf-8")
        for path in package.rglob("*.py")
        if path.name not in ("__init__.py", "_modidx.py")
    }


def test_exported_modules_match_the_notebooks(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    export = "import sys, nbdev.export as e; [e.nb_export(path) for path in sys.argv[1:]]"
    copies = [tmp_path / path.relative_to(ROOT) for path in NOTEBOOKS]
    subprocess.run([sys.executable, "-c", export, *copies], cwd=tmp_path, check=True)
    assert modules(tmp_path) == modules(ROOT), "Run `make export`."
