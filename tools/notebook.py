"""Edit and run notebooks from a shell.

    python -m tools.notebook text  nbs/tour.ipynb   # write .scratch/tour.md for editing
    python -m tools.notebook save  nbs/tour.ipynb   # read it back, format, export the module
    python -m tools.notebook run   nbs/tour.ipynb   # execute in place and print the outputs

``export`` only writes the module.
Commands chain with commas, as in ``save,run``. ``run`` leaves the figures in ``.scratch/``.
"""

import argparse
import base64
import subprocess
import sys
import time
from pathlib import Path

import jupytext
import nbformat
from jupytext.combine import combine_inputs_with_outputs
from nbclient import NotebookClient
from nbdev.clean import nbdev_clean
from nbdev.export import nb_export

from . import ROOT

KERNEL = {"display_name": "python3", "language": "python", "name": "python3"}


def scratch_path(path: Path) -> Path:
    """Return where the Markdown copy of a notebook lives."""
    return ROOT / ".scratch" / path.relative_to(ROOT / "nbs").with_suffix(".md")


def execute(path: Path) -> nbformat.NotebookNode:
    """Run a notebook in a fresh kernel and return it with its outputs."""
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        timeout=900,
        record_timing=False,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
        resources={"metadata": {"path": str(path.parent)}},
    ).execute()
    return notebook


def clean(path: Path) -> None:
    """Leave the notebook as ``nbdev-clean`` does: with its outputs, without execution counts."""
    nbdev_clean.__wrapped__(str(path))


def text(path: Path) -> None:
    """Write the notebook as Markdown. Two blank lines separate two prose cells."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata["jupytext"] = {"notebook_metadata_filter": "-all"}
    scratch_path(path).parent.mkdir(parents=True, exist_ok=True)
    jupytext.write(notebook, scratch_path(path), fmt="md")


def save(path: Path) -> None:
    """Update the notebook from its Markdown copy, format it and export its module."""
    notebook = jupytext.read(scratch_path(path), fmt="md")
    if path.exists():
        notebook = combine_inputs_with_outputs(notebook, nbformat.read(path, as_version=4))
    notebook.metadata = {"kernelspec": KERNEL}
    for cell in notebook.cells:
        cell.metadata = {}
    nbformat.write(notebook, path)
    ruff = [sys.executable, "-m", "ruff"]
    subprocess.run([*ruff, "check", "-q", "--select=I", "--fix", path], check=True)
    subprocess.run([*ruff, "format", "-q", path], check=True)
    clean(path)
    export(path)


def export(path: Path) -> None:
    """Write the notebook's module, if it has one."""
    nb_export(str(path))


def run(path: Path) -> None:
    """Execute the notebook in place, print its text outputs and save its figures."""
    started = time.perf_counter()
    notebook = execute(path)
    notebook.metadata = {"kernelspec": KERNEL}
    nbformat.write(notebook, path)
    clean(path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    for number, output in enumerate(outputs):
        data = output.get("data", {})
        if "image/png" in data:
            figure = scratch_path(path).with_suffix(f".{number}.png")
            figure.parent.mkdir(parents=True, exist_ok=True)
            figure.write_bytes(base64.b64decode(data["image/png"]))
            print(f"[figure: {figure.relative_to(ROOT)}]")
        else:
            print("".join(output.get("text", data.get("text/plain", ""))).rstrip())
    print(f"{path.name} ran in {time.perf_counter() - started:.0f} s")


def main() -> None:
    commands = {"text": text, "save": save, "export": export, "run": run}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("commands", help="text, save, export or run; several with commas between")
    parser.add_argument("notebooks", nargs="+", type=Path)
    arguments = parser.parse_args()
    steps = arguments.commands.split(",")
    if unknown := set(steps) - set(commands):
        parser.error(f"unknown command: {', '.join(sorted(unknown))}")
    for path in arguments.notebooks:
        for step in steps:
            commands[step](path.resolve())


if __name__ == "__main__":
    main()
