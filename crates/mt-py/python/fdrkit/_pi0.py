"""Estimates of pi0, the share of true nulls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from . import _native
from ._classical import LONG
from ._inputs import Floats, PerRow, Vector, floats
from ._results import Page, Reported, choose, interruptible, level, warn
from ._rows import Rows, read_tests


@dataclass(frozen=True)
class Estimate:
    """One estimate of pi0.

    Attributes:
        method: The estimator's name.
        pi0: The estimate.
        lower: The lower confidence limit, or None if the method bounds pi0 from above only.
        upper: The upper confidence limit.
        details: What else the method fitted or chose, by name.
    """

    method: str
    pi0: float
    lower: float | None
    upper: float
    details: dict[str, float]


class Pi0Result(Reported):
    """Estimates of pi0. `result["bum"]` is one of them, and `float(result)` is `result.pi0`.

    Attributes:
        pi0: The estimate of the method asked for, or else the null-only one.
        estimates: Each `Estimate` by the name of its method.
        warnings: What limits trust in them, a sentence each.
        disagreement: Why the estimates differ, if they do by more than 0.05.
    """

    def __init__(self, p: Floats, method: str | None, confidence: float) -> None:
        self._p, self._confidence = p, confidence
        found, self.warnings, self.disagreement = interruptible(
            lambda: _native.estimate_pi0(p, method, confidence), len(p) > LONG
        )
        self.estimates = {name: Estimate(name, pi0, low, high, dict(more)) for name, pi0, low, high, more in found}
        self.pi0 = found[0][1]

    def __getitem__(self, method: str) -> Estimate:
        return self.estimates[method]

    def __float__(self) -> float:
        return self.pi0

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each method, and the columns pi0, lower and upper."""
        columns = ("method", "pi0", "lower", "upper")
        table = {name: [getattr(estimate, name) for estimate in self.estimates.values()] for name in columns}
        return Rows(None).frame(table).set_index("method").astype(float)

    def _page(self) -> Page:
        return _native.pi0_page(self._p, self._confidence)

    def __repr__(self) -> str:
        lines = [f"Share of true nulls, with {100 * self._confidence:g}% limits"]
        for estimate in self.estimates.values():
            start = "at most" if estimate.lower is None else f"{estimate.lower:.3f} to"
            lines.append(f"{estimate.method:<10} {estimate.pi0:.3f}  ({start} {estimate.upper:.3f})")
        return "\n  ".join([*lines, *self.disagreement, *(f"warning: {warning}" for warning in self.warnings)])


def pi0(p: Vector, method: str | None = None, *, confidence: float = 0.95) -> Pi0Result:
    """Estimates the share of true nulls. Its report always compares the three default methods.

    Args:
        p: The p-values of every test that was run.
        method: By default "null-only", "bum" and "patra-sen" side by side. Or one of those, "smoother",
            "bootstrap", "convex", "bum-em", "patra-sen-cv" or "patra-sen-elbow".
        confidence: The level of the limits: 0.9, 0.95, 0.975 or 0.99.
    """
    rows, values = read_tests(p)
    result = Pi0Result(values, method, confidence)
    result.warnings[:0] = rows.notes
    warn(result.warnings)
    return result


class BumResult:
    """A fitted beta-uniform mixture, `f(p) = weight + (1 - weight) * shape * p ** (shape - 1)`.

    Attributes:
        pi0: The density at 1, `weight + (1 - weight) * shape`.
        weight: The weight of the uniform part. This is not pi0, as the beta part hides a further uniform.
        shape: The shape of the beta part.
        log_likelihood: The log-likelihood, which is 0 for the uniform.
        standard_errors: Those of "pi0", "weight" and "shape", or None where they do not apply.
        boundary: "uniform" or "beta" if that part alone fits best, else None.
    """

    def __init__(self, fit: _native.BumFit) -> None:
        self._fit = fit
        self.pi0, self.weight, self.shape, self.log_likelihood = fit.parameters()
        errors = fit.standard_errors()
        self.standard_errors = None if errors is None else dict(errors)
        self.boundary = fit.boundary()

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """A confidence interval for pi0, if the model holds."""
        return self._fit.interval(level(confidence, "confidence"))

    def cutoff(self, alpha: float = 0.05) -> float:
        """The p-value below which the model's false discovery rate is `alpha`."""
        return self._fit.cutoff(level(alpha))

    def density(self, p: Vector | float) -> PerRow:
        """The fitted density at each p-value."""
        return _at(p, self._fit.density, "density")

    def cdf(self, p: Vector | float) -> PerRow:
        """The fitted distribution function at each p-value."""
        return _at(p, self._fit.cdf, "cdf")

    def lfdr(self, p: Vector | float) -> PerRow:
        """The local fdr, `pi0 / density(p)`."""
        return _at(p, self._fit.lfdr, "lfdr")

    def __repr__(self) -> str:
        edge = f"; the {self.boundary} alone fits best" if self.boundary else ""
        return f"Beta-uniform mixture: pi0 = {self.pi0:.4g} (weight {self.weight:.4g}, shape {self.shape:.4g}{edge})"


def _at(p: Vector | float, function: Callable[[Floats], Floats], name: str) -> PerRow:
    if np.isscalar(p):
        return float(function(floats([p], "p"))[0])
    rows, values = read_tests(p, every_cell=True)
    return rows.wrap(function(values), name)


def bum(p: Vector, *, algorithm: Literal["quasi-newton", "em"] = "quasi-newton") -> BumResult:
    """Fits the beta-uniform mixture of Pounds and Morris (2003) by maximum likelihood."""
    rows, values = read_tests(p)
    em = choose("algorithm", algorithm, {"quasi-newton": False, "em": True})
    fit = interruptible(lambda: _native.BumFit(values, em), len(values) > LONG)
    warn([*rows.notes, *fit.notes])
    return BumResult(fit)
