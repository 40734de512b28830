"""numba renews a cached kernel only when the kernel's own file changes."""

import ast
from pathlib import Path

import mdmissing

DECORATORS = {"kernel", "fast_kernel", "njit", "jit"}


def names_in(nodes):
    found = [node for tree in nodes for node in ast.walk(tree)]
    return {getattr(node, "id", None) or getattr(node, "attr", None) for node in found}


def borrowed_names(source):
    """Map each kernel to the functions and constants that it takes from other package files."""
    nodes = list(ast.walk(ast.parse(source)))
    imported = {
        (alias.asname or alias.name).partition(".")[0]
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if getattr(node, "level", 0)
        or (getattr(node, "module", None) or alias.name).startswith("mdmissing")
    }
    return {
        node.name: names_in(node.body) & imported
        for node in nodes
        if isinstance(node, ast.FunctionDef) and names_in(node.decorator_list) & DECORATORS
    }


def test_a_call_into_another_file_is_found():
    source = """
import numpy as np
from mdmissing.first import dot as product
from . import second

@fast_kernel
def norm(x):
    return np.sqrt(product(x, x)) + second.FLOOR

def plain(x):
    return product(x, x)
"""
    assert borrowed_names(source) == {"norm": {"product", "second"}}


def test_no_kernel_depends_on_another_file():
    package = Path(mdmissing.__file__).parent
    kernels = {
        f"{path.relative_to(package)}: {name}": borrowed
        for path in package.rglob("*.py")
        for name, borrowed in borrowed_names(path.read_text(encoding="utf-8")).items()
    }
    assert len(kernels) > 40
    assert {name: borrowed for name, borrowed in kernels.items() if borrowed} == {}
