"""Run the README's first Python example as a user would, from each kind of installation.

Each gets a new environment with only the run-time requirements, outside the checkout, with
downloads turned off. The git URL installs the last commit; the others, the working tree.
"""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from . import ROOT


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


def run_example(example: str, requirement: str) -> None:
    """Install `requirement` into a new environment and run `example` there."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "venv", with_pip=True, symlinks=True)
        python = [str(folder / "venv" / "bin" / "python"), "-I"]
        install = ["-m", "pip", "install", "-q", "--disable-pip-version-check", requirement]
        subprocess.run([*python, *install], cwd=folder, check=True)
        (folder / "example.py").write_text(example, encoding="utf-8")
        settings = {"MDMISSING_OFFLINE": "1", "MDMISSING_DATA": name, "MPLBACKEND": "Agg"}
        subprocess.run([*python, "example.py"], cwd=folder, env=os.environ | settings, check=True)


def main() -> None:
    example = first_example((ROOT / "README.md").read_text(encoding="utf-8"))
    with TemporaryDirectory() as folder:
        for kind, requirement in build_distributions(Path(folder)).items():
            print(f"The README example, installed from {kind}:", flush=True)
            run_example(example, requirement)


if __name__ == "__main__":
    main()
