"""Adjusted p-values, local fdr, diagnostics and isotonic regression."""

import math
from collections.abc import Iterable

from . import _native
from ._inputs import Column, Floats, PerRow, Table, Vector, floats
from ._results import Page, Reported, interruptible, warn, whole
from ._rows import Rows, read_tests

#: With more rows than this, a call that costs about a sort takes long enough to notice.
LONG = 4_000_000


def adjust(p: Vector, method: str = "bh", *, total: int | None = None, weights: Vector | None = None) -> PerRow:
    """Adjusts p-values for multiple testing. A test is rejected at level alpha if its value is at most alpha.

    Args:
        p: The p-values, in any shape. Missing ones are not counted as tests, and stay missing.
            A symmetric matrix holds one test for each pair, and none on its diagonal.
        method: For FDR "bh", "by", "storey", "bky", "qvalue", or "adaptive-" followed by a method of
            `pi0`. For FWER "bonferroni", "sidak", "holm", "hochberg" or "hommel".
        total: The number of tests, if `p` keeps only the smallest p-values.
        weights: For "bh", a weight for each test on any scale, chosen without a look at the p-values.

    >>> adjust([0.01, None, 0.04, 0.03]).round(3).tolist()
    [0.03, nan, 0.04, 0.04]
    """
    rows, values = read_tests(p)
    count = None if total is None else whole(total, "total")
    scale = rows.floats(weights, "weights")
    q, notes = interruptible(lambda: _native.adjust(values, method, count, scale), len(values) > LONG)
    warn([*rows.notes, *notes])
    return rows.wrap(q, "q")


def lfdr(p: Vector, *, z: Vector | None = None, null: str = "theoretical") -> PerRow:
    """Estimates each test's local fdr, the chance that it is null given its statistic.

    A threshold on it has no finite-sample guarantee.

    Args:
        p: The p-values.
        z: The signed z-values behind them, if there are any, for Efron's method.
        null: "theoretical", or "empirical" or "central-matching" to fit the null to the data.
    """
    rows, values = read_tests(p)
    signed = rows.floats(z, "z")
    local, notes = interruptible(lambda: _native.local_fdr(values, signed, null), len(values) > LONG)
    warn([*rows.notes, *notes])
    return rows.wrap(local, "lfdr")


def isotonic(
    y: Vector,
    weights: Vector | None = None,
    *,
    x: Vector | None = None,
    increasing: bool = True,
    bounds: tuple[float, float] = (-math.inf, math.inf),
) -> PerRow:
    """The monotone sequence nearest to `y` in weighted least squares.

    Args:
        y: Finite values.
        weights: A weight of at least 0 for each value.
        x: Makes the fit monotone in `x`, which may come in any order, instead of in position.
            Equal `x` get one value.
        increasing: False for a fit that never rises.
        bounds: Limits on the fitted values.

    >>> isotonic([1, 3, 2, 4]).tolist()
    [1.0, 2.5, 2.5, 4.0]
    """
    rows, values = Rows(y), floats(y, "y")
    at, scale, (low, high) = rows.floats(x, "x"), rows.floats(weights, "weights"), bounds
    fitted = interruptible(lambda: _native.fit_isotonic(values, at, scale, increasing, (low, high)), len(values) > LONG)
    return rows.wrap(fitted, "fitted")


class Diagnosis(Reported):
    """What `diagnose` found.

    Attributes:
        shape: The gravest finding, such as "cut-off", "discrete" or "inflated", or else "fine".
        findings: What is amiss with the histogram and what that means, a sentence each.
        covariates: For each covariate, whether it looks informative and the nulls independent of it.
    """

    def __init__(self, p: Floats, x: list[Column]) -> None:
        self._p, self._x = p, x
        self.shape, self.findings, verdicts, self._notes = interruptible(lambda: _native.diagnose(p, x), len(p) > LONG)
        self.covariates = dict(verdicts)

    def _page(self) -> Page:
        return _native.diagnose_page(self._p, self._x, 0.05)

    def __repr__(self) -> str:
        verdicts = (f"{name} {verdict}" for name, verdict in self.covariates.items())
        return "\n  ".join([f"Shape of the histogram: {self.shape}", *self.findings, *verdicts, _native.CHOOSE_FIRST])


def diagnose(p: Vector, x: Table | None = None, *, categorical: str | Iterable[str] = ()) -> Diagnosis:
    """Judges whether p-values and covariates are fit for the methods. The arguments are those of `adapt`."""
    rows, values = read_tests(p)
    diagnosis = Diagnosis(values, rows.covariates(x, categorical))
    warn([*rows.notes, *diagnosis._notes])
    return diagnosis
