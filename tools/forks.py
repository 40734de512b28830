"""Run notebooks as ``nbdev-test`` does, but each in a process of its own.

A new kernel spends seconds on importing the same libraries. Here one server imports this module,
and with it those libraries, and each notebook starts as a fork of that server.
"""

import gc
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

import numba
from execnb.shell import CaptureShell
from fastcore.nbio import nb2str, read_nb

# Not mdmissing itself: a notebook must import what it uses.
LIBRARIES = [
    "matplotlib.pyplot",
    "pandas",
    "scipy.stats",
    "sklearn.datasets",
    "sklearn.ensemble",
    "sklearn.impute",
    "sklearn.linear_model",
]
CELL_SECONDS = 900

for library in LIBRARIES:
    import_module(library)
numba.njit(lambda: 0)()  # Its first compilation loads the compiler.
gc.freeze()  # Or each fork's collector would visit, and so copy, every object of theirs.


def run_here(path: Path) -> str:
    os.chdir(path.parent)
    notebook, shell = read_nb(path), CaptureShell(path, mpl_format="png")
    for cell in notebook.cells:
        cell.outputs = []
    try:
        shell.run_all(notebook, exc_stop=True, cell_timeout=CELL_SECONDS)
    except Exception:
        if shell.exc is None:  # It is not a cell's error, which would be among the outputs.
            raise
    finally:
        for child in multiprocessing.active_children():  # joblib's would idle for five minutes.
            child.terminate()
    return nb2str(notebook)


def run_forked(path: Path) -> str:
    """Return the notebook with fresh outputs, as JSON. It stops at a cell that fails."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(run_here, path).result()
