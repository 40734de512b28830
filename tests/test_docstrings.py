"""Every example in a docstring runs as written, with no imports but its own."""

import doctest
import pkgutil
from importlib import import_module

import pytest

import mdmissing

MODULES = [found.name for found in pkgutil.walk_packages(mdmissing.__path__, "mdmissing.")]
EXAMPLES = [
    test
    for name in MODULES
    if not name.endswith("_modidx")
    for test in doctest.DocTestFinder().find(import_module(name), globs={})
    if test.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda test: test.name)
def test_docstring_example(example):
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert result.attempted and not result.failed
