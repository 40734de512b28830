"""Use the package as a user would, from each kind of installation.

Each gets a new environment with only the run-time requirements, outside the checkout, with
downloads turned off. The git URL installs the last commit; the others, the working tree.
The wheel then gets the extras that the front page names, and runs the README's first Python
example and the tour.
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

BARE = """
from mdmissing import AutoImputer, LocalImputer

print(AutoImputer(), LocalImputer().fit_transform([[1, 10], [2, 20], [2, None]]))
"""


def first_example(readme: str) -> str:
    """Return the code in the first fenced Python block."""
    found = re.search(r"^```python\n(.*?)^```", readme, re.DOTALL | re.MULTILINE)
    if found is None:
        raise SystemExit("README.md has no ```python block.")
    return found[1]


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


def run_examples(steps: list[tuple[str, str]]) -> None:
    """In one new environment, install each requirement in turn and run the code beside it."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "venv", with_pip=True, symlinks=True)
        python = [str(folder / "venv" / "bin" / "python"), "-I"]
        install = ["-m", "pip", "install", "-q", "--disable-pip-version-check", "--no-compile"]
        env = os.environ | {"MDMISSING_OFFLINE": "1", "MDMISSING_DATA": name, "MPLBACKEND": "Agg"}
        for requirement, code in steps:
            subprocess.run([*python, *install, requirement], cwd=folder, check=True)
            (folder / "example.py").write_text(code, encoding="utf-8")
            subprocess.run([*python, "example.py"], cwd=folder, env=env, check=True)


def main() -> None:
    example = first_example((ROOT / "README.md").read_text(encoding="utf-8"))
    tour = code_of(ROOT / "nbs" / "tour.ipynb")
    with TemporaryDirectory() as folder:
        for kind, requirement in build_distributions(Path(folder)).items():
            print(f"Installed from {kind}:", flush=True)
            with_extras = requirement + front_page_extras()
            steps = [(requirement, BARE), (with_extras, example), (with_extras, tour)]
            run_examples(steps if kind == "a wheel" else steps[:1])


if __name__ == "__main__":
    main()
