"""Public parameters have real types, and nothing reaches into another's private attributes."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import pytest

import mdmissing
from mdmissing.ecoc.decoding import DecoderName, decoders_by_name
from mdmissing.ecoc.schemes import STAGES, CodeName, CriterionName, codes_by_name
from tools.website.api import public_entries, public_members

ENTRIES = [e for e in public_entries() if not e.is_constant]
MODULES = {
    path: ast.parse(path.read_text(encoding="utf-8"))
    for path in Path(mdmissing.__file__).parent.rglob("*.py")
}


def accepts_anything(hint):
    is_union = get_origin(hint) in (Union, UnionType)
    return any(each in (Any, object) for each in (get_args(hint) if is_union else [hint]))


def untyped_parameters(value):
    function = value.__init__ if inspect.isclass(value) else value
    if not inspect.isfunction(function):
        return []
    hints = get_type_hints(function)
    parameters = inspect.signature(function).parameters.values()
    named = [p.name for p in parameters if p.name != "self" and p.kind != p.VAR_KEYWORD]
    return [name for name in named if accepts_anything(hints.get(name, Any))]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.path)
def test_every_public_parameter_has_a_real_type(entry):
    found = {each.name: untyped_parameters(each.value) for each in [entry, *public_members(entry)]}
    assert not {name: parameters for name, parameters in found.items() if parameters}


def test_the_types_list_the_options_that_exist():
    assert set(get_args(CodeName)) == set(codes_by_name())
    assert set(get_args(DecoderName)) == set(decoders_by_name())
    assert set(get_args(CriterionName)) == set(STAGES)


def test_the_types_import_no_optional_library():
    program = "import sys; from mdmissing import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "sklearn" in loaded and not {"polars", "dask", "statsmodels"} & set(loaded)


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def attributes(tree):
    """Yield each attribute that is read or set, with the source of its owner."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            yield ast.unparse(node.value), node.attr
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("getattr", "hasattr"):
            owner, name = node.args[:2]
            if isinstance(name, ast.Constant):
                yield ast.unparse(owner), name.value
        elif isinstance(node, ast.ImportFrom):
            for name in [*(node.module or "").split("."), *(each.name for each in node.names)]:
                yield "an import", name


def defined_names(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.id if isinstance(node, ast.Name) else node.attr


def test_a_private_attribute_is_used_only_by_its_owner_and_is_never_a_librarys():
    ours = {name for tree in MODULES.values() for name in defined_names(tree)}
    trespasses = [
        f"{path.name}: {name} of {owner}"
        for path, tree in MODULES.items()
        for owner, name in attributes(tree)
        if is_private(name) and not (owner in ("self", "cls", "super()") and name in ours)
    ]
    assert not trespasses
