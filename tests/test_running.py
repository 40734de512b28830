"""Read-only machines, Ctrl-C, joblib's and scikit-learn's settings, and pickles."""

import ctypes
import os
import pickle
import runpy
import signal
import sys
import threading

import joblib
import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import config_context, get_config

import mdmissing
from mdmissing.foundations import fitting
from mdmissing.foundations.threads import count_threads, kernel, map_fits, map_threads
from mdmissing.tables.imputer import TableImputer
from mdmissing.tables.models import Means, Solution

PUBLIC = [getattr(mdmissing, name) for name in mdmissing.__all__]
X = np.array([[1, 2], [2, np.nan], [3, 5.0]])


def test_a_kernel_compiles_with_nowhere_to_cache_it(tmp_path, monkeypatch):
    source, blocked = tmp_path / "twice.py", tmp_path / "__pycache__"
    source.write_text("def twice(x):\n    return 2 * x\n")
    blocked.touch()  # Nobody can make a folder inside a file, not even the superuser.
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(blocked))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    twice = runpy.run_path(str(source), run_name="twice")["twice"]
    if sys.platform != "win32":
        with pytest.raises(RuntimeError, match="cannot cache"):
            numba.njit(cache=True)(twice)
    assert kernel(twice)(21) == 42


@pytest.fixture(scope="module")
def interrupted_kernel():
    """A kernel during which this process gets Ctrl-C, and which then returns new arrays."""
    if sys.platform == "win32":
        pytest.skip("It calls the C library of a POSIX system.")
    send = getattr(ctypes.CDLL(None), "raise")
    send.argtypes, send.restype = [ctypes.c_int], ctypes.c_int

    @numba.njit(nogil=True)
    def work(values, number):
        send(number)
        return values.copy(), values.copy()

    work(np.ones(2), 0)  # Signal 0 is none.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda *_: work(np.ones(2), int(signal.SIGINT))
    signal.signal(signal.SIGINT, before)


class MeanImputer(TableImputer):
    def _solve(self, Z, layout, rng):
        return Solution(Means())


def test_ctrl_c_in_a_kernel_is_a_keyboard_interrupt(interrupted_kernel, monkeypatch):
    model = MeanImputer().fit(X)
    monkeypatch.setattr(MeanImputer, "_solve", interrupted_kernel)
    monkeypatch.setattr(Means, "fill", interrupted_kernel)
    for call in (model.fit, model.transform, lambda X: map_threads(interrupted_kernel, X, 1)):
        with pytest.raises(KeyboardInterrupt):
            call(X)


def test_an_interrupt_cancels_the_blocks_that_have_not_started():
    started, never = [], threading.Event()

    def work(number):
        started.append(number)
        if number == 0:
            raise KeyboardInterrupt
        never.wait(0.05)

    with pytest.raises(KeyboardInterrupt):
        map_threads(work, range(200), 2)
    assert len(started) < 100


def test_parallel_config_sets_the_number_of_threads():
    both = threading.Barrier(2, timeout=20)
    assert count_threads(None) == 1
    with joblib.parallel_config(n_jobs=2):
        assert sorted(map_threads(lambda _: both.wait(), [0, 1], None)) == [0, 1]
        assert count_threads(1) == 1


def test_a_backend_of_processes_gets_the_fits_and_the_settings():
    def where(_):
        from sklearn import get_config

        return os.getpid(), get_config()["working_memory"]

    with joblib.parallel_config(backend="loky", n_jobs=2), config_context(working_memory=7):
        for process, memory in map_fits(where, range(2), None):
            assert process != os.getpid() and memory == 7


def test_scikit_learns_settings_reach_our_threads():
    with config_context(working_memory=7):
        assert map_threads(lambda _: get_config()["working_memory"], range(4), 2) == [7] * 4


@pytest.mark.parametrize("make", [each for each in PUBLIC if hasattr(each, "fit")])
def test_a_pickle_of_another_version_is_refused_plainly(make, monkeypatch):
    saved = pickle.dumps(make())
    monkeypatch.setattr(fitting, "this_version", lambda: "9.9")
    message = f"{make.__name__} was pickled by mdmissing {mdmissing.__version__}, and this is 9.9"
    with pytest.raises(ValueError, match=message):
        pickle.loads(saved)


def test_the_version_is_checked_before_the_estimators_own_class(monkeypatch):
    saved = pickle.dumps(mdmissing.LocalImputer())
    monkeypatch.delattr("mdmissing.imputation.local.LocalImputer")
    monkeypatch.setattr(fitting, "this_version", lambda: "9.9")
    with pytest.raises(ValueError, match="LocalImputer was pickled by .* and this is 9.9"):
        pickle.loads(saved)


@pytest.mark.parametrize(
    "home", [b"auto.estimator\nAutoImputer", b"imputation.local\nLocalImputer"]
)
def test_a_pickle_of_0_2_0_names_both_versions(home, monkeypatch):
    """These are the opening instructions of such a pickle, in the text protocol."""
    saved = b"cmdmissing.foundations.fitting\nrestore\n(cmdmissing.%s\nV0.2.0\ntR." % home
    monkeypatch.setattr(fitting, "this_version", lambda: "9.9")
    with pytest.raises(ValueError, match="pickled by mdmissing 0.2.0, and this is 9.9"):
        pickle.loads(saved)


def test_the_version_is_checked_before_any_class_that_may_have_moved(monkeypatch, tmp_path):
    model = mdmissing.LocalImputer().fit(X)
    joblib.dump(model, tmp_path / "model")
    assert_array_equal(joblib.load(tmp_path / "model").transform(X), model.transform(X))
    monkeypatch.delattr("mdmissing.tables.models.MatrixModel")
    monkeypatch.setattr(fitting, "this_version", lambda: "9.9")
    with pytest.raises(ValueError, match="fit it again"):
        joblib.load(tmp_path / "model")
