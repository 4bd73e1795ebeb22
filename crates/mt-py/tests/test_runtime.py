"""The GIL, Ctrl-C and forked processes."""

import multiprocessing
import signal
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fdrkit
from fdrkit._results import interruptible


@pytest.fixture
def no_switching():
    """Another thread then runs only when this one releases the GIL."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    yield
    sys.setswitchinterval(interval)


def once_released(action):
    """Starts a thread that does `action` when the caller next releases the GIL."""
    gate = threading.Event()
    thread = threading.Thread(target=lambda: gate.wait() and action())
    thread.start()
    gate.set()
    return thread


@pytest.mark.filterwarnings("ignore::fdrkit.FdrWarning")
@pytest.mark.parametrize("call", [fdrkit.adjust, fdrkit.adapt, fdrkit.pi0])
def test_the_gil_is_released(no_switching, call):
    p, ran = np.random.default_rng(0).uniform(size=2_000_000), []
    thread = once_released(lambda: ran.append(True))
    call(p)
    assert ran
    thread.join()


def test_ctrl_c_stops_a_run_halfway(no_switching):
    random = np.random.default_rng(0)
    x = random.uniform(size=(20_000, 5))
    session = fdrkit.Session(random.uniform(size=20_000) ** (1 + 4 * x[:, 0]), x, learner="forest")
    with pytest.raises(KeyboardInterrupt):
        once_released(lambda: signal.raise_signal(signal.SIGINT))
        session.run_until(1e-9)
    assert not session.settled


def test_ctrl_c_returns_from_a_call_that_cannot_stop():
    finished = threading.Event()
    with pytest.raises(KeyboardInterrupt):
        interruptible(lambda: signal.raise_signal(signal.SIGINT) or finished.wait(), long=True)
    finished.set()


@pytest.mark.skipif(sys.platform != "linux", reason="fork is Linux's way to start a worker")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_does_not_hang():
    p = np.random.default_rng(0).uniform(size=500_000)
    expected = fdrkit.adjust(p)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(fdrkit.adjust, (p,)).get(timeout=60), expected)
