import os

os.environ["MDMISSING_OFFLINE"] = "1"
os.environ["MPLBACKEND"] = "Agg"

import pytest

from mdmissing.datasets import DatasetUnavailableError


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Skip a test whose data would have to be downloaded."""
    try:
        return (yield)
    except DatasetUnavailableError as error:
        pytest.skip(str(error))
