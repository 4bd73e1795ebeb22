"""Times one job in Python: in_memory.py JOB[:VARIANT] FILE COLUMNS SECONDS.

FILE holds the columns one after another, as raw doubles. Each tool prints a line with its name, its
best time and a number that sums up its result, separated by tabs.
"""

import math
import multiprocessing
import sys
import time
import types
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = NDArray[np.float64]

# A job that takes longer than this many seconds runs once.
LONG = 3.0
# Beyond this many rows, AdaFDR is faster in two processes than in one.
MANY = 200_000


def best_time(call: Callable[[], Any]) -> tuple[float, Any]:
    """Repeats the call for the seconds given on the command line, and at least twice unless it is long."""
    deadline, best, runs = time.perf_counter() + float(sys.argv[4]), math.inf, 0
    while True:
        start = time.perf_counter()
        result = call()
        end = time.perf_counter()
        best, runs = min(best, end - start), runs + 1
        if best > LONG or (runs > 1 and end > deadline):
            return best, result
        del result


def report(package: str, seconds: float, answer: float) -> None:
    print(f"{package} {version(package)}", seconds, float(answer), sep="\t")


def bh(columns: Columns, _: str) -> None:
    # `fdrcorrection` is the faster of statsmodels' two ways: `multipletests` also collects garbage.
    fdrcorrection = import_module("statsmodels.stats.multitest").fdrcorrection
    seconds, (_rejected, q) = best_time(partial(fdrcorrection, columns[0]))
    report("statsmodels", seconds, q.sum())
    seconds, q = best_time(partial(import_module("scipy.stats").false_discovery_control, columns[0]))
    report("scipy", seconds, q.sum())


def pava(columns: Columns, _: str) -> None:
    seconds, fit = best_time(partial(import_module("scipy.optimize").isotonic_regression, columns[0]))
    report("scipy", seconds, (fit.x**2).sum())


def boosting(columns: Columns, _: str) -> None:
    lightgbm = import_module("lightgbm")
    y, weights, x = columns[0], columns[1], columns[2:].T
    # These are our defaults where LightGBM's differ.
    settings = {"objective": "binary", "min_sum_hessian_in_leaf": 5, "min_data_in_leaf": 1, "lambda_l2": 1}
    settings |= {"force_col_wise": True, "verbose": -1, "num_threads": multiprocessing.cpu_count()}
    seconds, model = best_time(lambda: lightgbm.train(settings, lightgbm.Dataset(x, y, weight=weights), 100))
    report("lightgbm", seconds, ((y - model.predict(x)) ** 2).sum())


def adafdr(columns: Columns, kinds: str) -> None:
    """`kinds` has an n for each numeric covariate and a c for each categorical one."""
    # The fast mode imports and seeds torch, and computes nothing with it. Forked workers inherit the placeholders.
    multiprocessing.set_start_method("fork")
    for name in ("torch", "torch.autograd", "torch.nn", "torch.nn.functional"):
        sys.modules[name] = types.ModuleType(name)
        vars(sys.modules[name]).update(Variable=None, Tensor=type("Tensor", (), {}), manual_seed=lambda _: None)
    test = import_module("adafdr.method").adafdr_test
    # Its matrices are thin, so BLAS and OpenMP threads only get in the way of its two processes.
    import_module("threadpoolctl").threadpool_limits(1)
    p, x, categorical = columns[0], columns[1:].T.copy(), [kind == "c" for kind in kinds]
    run = partial(test, p, x, alpha=0.05, fast_mode=True, covariate_type=categorical)
    runs = [best_time(partial(run, single_core=single)) for single in (False, True) if len(p) < MANY or not single]
    seconds, result = min(runs, key=lambda timed: timed[0])
    report("adafdr", seconds, result["decision"].sum())


def fdrkit(columns: Columns, call: str) -> None:
    arguments = columns if call == "adapt" else columns[:1]
    seconds, _ = best_time(partial(getattr(import_module("fdrkit"), call), *arguments))
    report("fdrkit", seconds, 0)


if __name__ == "__main__":
    job, _, variant = sys.argv[1].partition(":")
    jobs = {"bh": bh, "pava": pava, "boosting": boosting, "adafdr": adafdr, "fdrkit": fdrkit}
    jobs[job](np.fromfile(sys.argv[2]).reshape(int(sys.argv[3]), -1), variant)
