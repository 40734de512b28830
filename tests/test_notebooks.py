"""The notebooks run, are stored with their outputs, and match the exported modules."""

import ast
import filecmp
import re
import shutil
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import nbformat
import pytest

from tools.forks import run_forked
from tools.installs import code_of, front_page_extras, recipes
from tools.notebook import ROOT, clean

NOTEBOOKS = sorted(
    path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts
)
each_notebook = pytest.mark.parametrize(
    "path", NOTEBOOKS, ids=[str(path.relative_to(ROOT / "nbs")) for path in NOTEBOOKS]
)


def shown(notebook):
    """Return, for each code cell, whether it shows anything and how many figures it draws."""
    return [
        (
            cell.source,
            any(output.get("name") != "stderr" for output in cell.outputs),
            sum("image/png" in output.get("data", {}) for output in cell.outputs),
        )
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]


def errors(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output for output in outputs if output.output_type == "error"]


def test_a_fork_reports_an_error_stops_there_and_leaves_nothing_behind(tmp_path):
    lines = ["import pandas; print(hasattr(pandas, 'mark'))", "pandas.mark = 1 / 1", "1 / 0", "2"]
    path = tmp_path / "a.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, lines)]), path)
    for _ in range(2):
        notebook = nbformat.reads(run_forked(path), 4)
        assert notebook.cells[0].outputs[0].text == "False\n"
        assert [error.ename for error in errors(notebook)] == ["ZeroDivisionError"]
        assert not notebook.cells[-1].outputs


@each_notebook
def test_notebook_runs(path):
    notebook = nbformat.reads(run_forked(path), 4)
    for error in errors(notebook):
        if error.ename == "DatasetUnavailableError":
            pytest.skip(error.evalue)
        pytest.fail("".join(error.traceback), pytrace=False)
    assert shown(nbformat.read(path, 4)) == shown(notebook), "Run the notebook and save it."


@each_notebook
def test_notebook_is_stored_with_outputs_and_without_warnings(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert all(cell.outputs for cell in cells if "#| fig-alt" in cell.source)
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr", output.text


@each_notebook
def test_nbdev_clean_changes_nothing(path, tmp_path):
    copy = Path(shutil.copy(path, tmp_path))
    clean(copy)
    assert filecmp.cmp(copy, path, shallow=False), "Run `nbdev-clean`."


@each_notebook
def test_notebook_opens_with_a_title_cell(path):
    """nbdev keeps the title and one line of summary from that cell, and drops the rest of it."""
    assert re.fullmatch(r"# .+\n\n> .+", nbformat.read(path, 4).cells[0].source.strip())


def modules(root: Path):
    package = root / "mdmissing"
    return {
        str(path.relative_to(package)): path.read_text(encoding="utf-8")
        for path in package.rglob("*.py")
        if path.name != "_modidx.py"
    }


def test_exported_modules_match_the_notebooks(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for path in (ROOT / "mdmissing").rglob("__init__.py*"):
        (tmp_path / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tmp_path / path.relative_to(ROOT))
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=tmp_path, check=True)
    assert modules(tmp_path) == modules(ROOT), "Run `make export`."


def imported_packages(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def not_installed(scripts, extras):
    """Return what the scripts import that the package with these extras would not bring."""
    settings = ConfigParser(default_section="")
    settings.read(ROOT / "settings.ini", encoding="utf-8")
    lists = [settings["DEFAULT"]["requirements"], *(settings["extras"][name] for name in extras)]
    installed = {*re.findall(r"[\w-]+", " ".join(lists)), "mdmissing", "sklearn", "mpl_toolkits"}
    imported = {name for code in scripts for name in imported_packages(code)}
    return imported - installed - sys.stdlib_module_names


def test_the_lab_extra_has_all_that_the_notebooks_import():
    missing = not_installed(map(code_of, NOTEBOOKS), ["lab"])
    assert missing <= {"IPython", "experiments", "benchmarks"}


def test_the_front_page_installs_all_that_the_recipes_import():
    """`make test-install` runs them too."""
    assert "statsmodels" in recipes()["docs/choosing.md"]
    assert not not_installed(recipes().values(), re.findall(r"\w+", front_page_extras()))
