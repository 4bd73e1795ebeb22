"""STAR, for discoveries that must keep a shape, and BONuS, for vectors of statistics."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._inputs import Column, Floats, Table, Vector, floats, is_a, label, named_columns, statistics
from ._results import Discoveries, Page, choose, interruptible, level, warn, whole
from ._rows import Rows, read_tests


class StarResult(Discoveries):
    """The result of a STAR run, for every level.

    A q-value describes the set and is no evidence on the single row: the shape can take in a large p-value.

    Attributes:
        shape: The shape in words.
        p_star: The p-value above which a candidate counted as a null.
        choices: What was chosen from the data and why, a sentence each.
        findings: Each choice and warning under a short name that stays the same between releases.
    """

    def __init__(self, fit: _native.StarFit, rows: Rows, p: Floats, x: list[Column], alpha: float) -> None:
        super().__init__(rows, alpha, fit.warnings())
        self.shape = fit.shape()
        self.p_star = fit.p_star()
        self.choices = fit.choices()
        self.findings = fit.findings()
        self._fit, self._p, self._x = fit, p, x

    def _qvalues(self) -> Floats:
        return self._fit.qvalues()

    def _columns(self, alpha: float) -> dict[str, NDArray[Any]]:
        return {"p": self._p.copy(), "q": self._qvalues()}

    def _summary(self) -> list[str]:
        return ["STAR", f"shape: {self.shape}", *self.choices]

    def _page(self) -> Page:
        return self._fit.page(self._p, self._x, level(self.alpha), self._rows.name)


def _edges(edges: Table) -> list[tuple[str, str]]:
    if isinstance(edges, Mapping):
        raise ValueError("edges is a mapping: give a list of (parent, child) pairs")
    if _is_frame(edges):
        columns = dict(named_columns(edges))
        named = [columns[name] for name in ("parent", "child") if name in columns]
        edges = zip(*(named if len(named) == 2 else columns.values()), strict=True)
    pairs = [tuple(edge) if np.iterable(edge) and not isinstance(edge, str) else (edge,) for edge in edges]
    if odd := next((pair for pair in pairs if len(pair) != 2), None):
        raise ValueError(f"edges holds {odd}: give a (parent, child) pair for each edge")
    return [(label(parent), label(child)) for parent, child in pairs]


def star(
    p: Vector,
    x: Table | None = None,
    *,
    edges: Table | None = None,
    shape: Literal["convex", "box", "tree", "strong", "weak"] | None = None,
    alpha: float = 0.05,
    categorical: str | Iterable[str] = (),
    model: bool = True,
    p_star: float | None = None,
    seed: int = 0,
    allow_revealing_coordinates: bool = False,
    assume_independent: bool = False,
) -> StarResult:
    """Controls the false discovery rate when the discoveries must keep a shape (Lei, Ramdas and Fithian 2021).

    Args:
        p: The p-values. Missing ones are not tested.
        x: Coordinates, given as the covariates of `adapt` are. Give either these or `edges`.
        edges: The (parent, child) pairs of a hierarchy. Nodes are labels of the index if `p` is a pandas
            Series, and otherwise positions from 0.
        shape: With `x`, a "convex" region of the plane (the default) or a "box". With `edges`, a rooted
            "tree", or a set in which a node needs all its parents ("strong", the default) or one ("weak").
        alpha: The level that the result uses where none is given.
        categorical: The names of numeric coordinates of a box to treat as categorical.
        model: False to judge each test by its own masked value alone, without its surroundings.
        p_star: The p-value above which a candidate counts as a null. By default the masked values decide.
        seed: Seeds the draws that stand in for tied p-values.
        allow_revealing_coordinates: Runs, with a warning, even if a coordinate seems to give away the p-value.
        assume_independent: Runs the procedure of the paper. By default p-values that seem correlated, or whose
            nulls seem to have a falling density, raise a ValueError, and the estimate allows for shared noise.
    """
    if (x is None) == (edges is None):
        raise ValueError("give either x, the coordinates of a region, or edges, those of a hierarchy")
    (rows, values), alpha = read_tests(p), level(alpha)
    columns = rows.covariates(x, categorical)
    settings = {
        "model": bool(model),
        "p_star": p_star,
        "seed": whole(seed, "seed"),
        "allow_revealing_coordinates": allow_revealing_coordinates,
        "assume_independent": assume_independent,
    }
    if edges is None:
        convex = choose("shape of region", shape or "convex", {"convex": True, "box": False})
        fit = interruptible(lambda: _native.StarFit.region(values, columns, convex, settings), long=True)
    else:
        ids = [label(node) for node in (range(len(values)) if rows.index is None else rows.index)]
        pairs = _edges(edges)
        fit = interruptible(lambda: _native.StarFit.graph(values, ids, pairs, shape, settings), long=True)
    result = StarResult(fit, rows, values, columns, alpha)
    warn(result.warnings)
    return result


class BonusResult(Discoveries):
    """The result of a BONuS run, for every level.

    Attributes:
        learner: The name of the score that ranked the rows.
        synthetic: The number of null rows that were drawn.
        directions: The directions of signal that were learned, the strongest first: a row of weights on
            the statistics for each.
        strengths: The variance that a signal adds along each direction.
        rounding: For each statistic, the step to which it was found rounded, or None. The null rows were
            rounded alike.
        choices: What was chosen from the data, a sentence each.
        findings: Each choice and warning under a short name that stays the same between releases.
    """

    def __init__(self, fit: _native.BonusFit, rows: Rows, z: Floats, names: list[str], alpha: float) -> None:
        super().__init__(rows, alpha, fit.warnings())
        self.learner = fit.learner()
        self.synthetic = fit.synthetic()
        self.choices = fit.choices()
        self.findings = fit.findings()
        self._fit, self._z, self._names = fit, z, names
        self.rounding = fit.rounding()
        self.directions = np.reshape(fit.weights(), (-1, len(names)))
        self.strengths = np.array(fit.strengths())

    def _qvalues(self) -> Floats:
        return self._fit.qvalues()

    def _columns(self, alpha: float) -> dict[str, NDArray[Any]]:
        return {"chi_square_p": self._fit.chi_square(), "q": self._qvalues()}

    def _summary(self) -> list[str]:
        return ["BONuS", f"learner: {self.learner}", f"synthetic rows: {self.synthetic:,}"]

    def _page(self) -> Page:
        columns: list[Column] = [(name, floats(self._z[:, j], name)) for j, name in enumerate(self._names)]
        return self._fit.page(columns, level(self.alpha), self._rows.name)


def _is_frame(table: object) -> bool:
    return is_a(table, "pandas", "DataFrame") or is_a(table, "polars", "DataFrame")


def _labels(covariance: Any, z: Table, statistics: list[str]) -> dict[str, list[str]]:
    """The labels of the covariance, which mean nothing if the statistics have no names of their own."""
    labelled = _is_frame(covariance) and (_is_frame(z) or isinstance(z, Mapping))
    rows = covariance.index if labelled and is_a(covariance, "pandas", "DataFrame") else []
    columns = covariance.columns if labelled else []
    return {"statistics": statistics, "rows": [str(row) for row in rows], "columns": [str(name) for name in columns]}


def bonus(
    z: Table,
    *,
    covariance: Table | None = None,
    alpha: float = 0.05,
    rank: int | None = None,
    estimate: Literal["storey", "bh"] = "storey",
    synthetic: int | None = None,
    seed: int = 0,
    allow_null_mismatch: bool = False,
    assume_independent: bool = False,
) -> BonusResult:
    """Controls the false discovery rate when each test has a vector of z-scores (Yang, Lei, Ho and Fithian 2021).

    Args:
        z: A matrix, dict or DataFrame with a row for each test. A row with a missing value is not tested.
        covariance: The covariance of a null row, which is normal with mean 0. The identity by default.
            If it is a DataFrame that names the columns of `z`, they are matched by name, and otherwise by order.
        alpha: The level that the result uses where none is given.
        rank: How many directions of signal to learn, up to the number of statistics, or 0 for the chi-square
            score. By default Double BONuS chooses.
        estimate: How the false discovery proportion is estimated.
        synthetic: The number of null rows to draw. By default it suits the input's size.
        seed: Seeds those draws.
        allow_null_mismatch: Runs, with a warning, even if the rows contradict the null.
        assume_independent: Runs, with a warning, even if the rows seem correlated with each other.
    """
    rows, alpha, columns = Rows(z), level(alpha), named_columns(z, "z")
    names = [name for name, _ in columns]
    if isinstance(z, np.ndarray) and z.ndim == 2:
        matrix = statistics(z, "z", 2)
    else:
        matrix = np.column_stack([statistics(values, f"the column '{name}'", 1) for name, values in columns])
    labels = _labels(covariance, z, names)
    null = None if covariance is None else floats(covariance, "covariance", dimensions=2)
    settings = {
        "estimate": str(estimate),
        "rank": None if rank is None else whole(rank, "rank"),
        "synthetic": None if synthetic is None else whole(synthetic, "synthetic"),
        "seed": whole(seed, "seed"),
        "allow_null_mismatch": allow_null_mismatch,
        "assume_independent": assume_independent,
    }
    fit = interruptible(lambda: _native.BonusFit(matrix, null, labels, settings), long=True)
    result = BonusResult(fit, rows, matrix, names, alpha)
    warn(result.warnings)
    return result
