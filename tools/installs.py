"""Use the package as a user would, from each kind of installation.

Each gets a new environment with only the run-time requirements, outside the checkout, with
downloads turned off. The git URL installs the last commit; the others, the working tree.
The wheel then gets the extras that the front page names, and runs the tour and the recipes of
the README and the manual, each page as one script.
"""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from . import ROOT

PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
BARE = """
from mdmissing import AutoImputer, LocalImputer

print(AutoImputer(), LocalImputer().fit_transform([[1, 10], [2, 20], [2, None]]))
"""


def recipes() -> dict[str, str]:
    """Return the fenced Python of the README and of each page of the manual that has some."""
    found = {}
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        if blocks := PYTHON_BLOCK.findall(page.read_text(encoding="utf-8")):
            found[page.relative_to(ROOT).as_posix()] = "\n".join(blocks)
    return found


def build_distributions(folder: Path) -> dict[str, str]:
    """Build the package into `folder` and return what to give pip for each kind of installation."""
    subprocess.run([sys.executable, "-m", "build", "-q", "-o", folder, ROOT], check=True)
    return {
        "a wheel": str(next(folder.glob("*.whl"))),
        "an sdist": str(next(folder.glob("*.tar.gz"))),
        "a git URL": f"git+{ROOT.as_uri()}",
    }


def code_of(notebook: Path) -> str:
    """Return a notebook's code cells as one script."""
    cells = nbformat.read(notebook, as_version=4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "code")


def front_page_extras() -> str:
    """Return the extras, such as "[data]", that the front page's install command names."""
    cells = nbformat.read(ROOT / "nbs" / "index.ipynb", as_version=4).cells
    found = re.search(r'pip install "?\.(\[[\w,]+\])?', "".join(cell.source for cell in cells))
    if found is None:
        raise SystemExit("The front page has no install command.")
    return found[1] or ""


def run_examples(steps: dict[str, dict[str, str]]) -> None:
    """In one new environment, install each requirement in turn and run its scripts, by title."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "venv", with_pip=True, symlinks=True)
        python = [str(folder / "venv" / "bin" / "python"), "-I"]
        install = ["-m", "pip", "install", "-q", "--disable-pip-version-check", "--no-compile"]
        env = os.environ | {"MDMISSING_OFFLINE": "1", "MDMISSING_DATA": name, "MPLBACKEND": "Agg"}
        for requirement, scripts in steps.items():
            subprocess.run([*python, *install, requirement], cwd=folder, check=True)
            for title, code in scripts.items():
                print(f"Running {title}", flush=True)
                (folder / "example.py").write_text(code, encoding="utf-8")
                subprocess.run([*python, "example.py"], cwd=folder, env=env, check=True)


def main() -> None:
    scripts = {**recipes(), "the tour": code_of(ROOT / "nbs" / "tour.ipynb")}
    with TemporaryDirectory() as folder:
        for kind, requirement in build_distributions(Path(folder)).items():
            print(f"Installed from {kind}:", flush=True)
            steps = {requirement: {"a first fill": BARE}}
            if kind == "a wheel":
                steps.setdefault(requirement + front_page_extras(), {}).update(scripts)
            run_examples(steps)


if __name__ == "__main__":
    main()
