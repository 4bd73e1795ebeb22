"""AdaPT: false discovery rate control that learns from side information."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _learners, _native
from ._inputs import Column, Floats, PerRow, Table, Vector, floats
from ._learners import Learner
from ._results import Discoveries, Page, choose, interruptible, level, warn, whole
from ._rows import Rows, read_tests

Mask = Literal["auto", "classic", "gmm"]


@dataclass
class _Run:
    """A run's checked inputs."""

    rows: Rows
    p: Floats
    x: list[Column]
    blocks: Column | None
    alpha: float
    learner: str
    seed: int

    def settings(self, mask: Mask | None, allow_revealing: bool, assume_independent: bool) -> dict[str, object]:
        """The settings as the compiled half takes them."""
        return {
            "mask": mask,
            "seed": self.seed,
            "allow_revealing_covariates": allow_revealing,
            "assume_independent": assume_independent,
        }


class AdaptResult(Discoveries):
    """The result of an AdaPT run, for every level. It refers to the inputs, which must not change before `report`.

    Attributes:
        alpha: The level used where none is given.
        dependence: The correlation found among the tests and what was done about it, an item each.
        warnings: What limits trust in the result, a sentence each.
        choices: What was chosen from the data and why, a sentence each.
        findings: Each choice and warning under a short name that stays the same between releases.
        importance: Each covariate's share of what the model learned. Empty if the learner does not say.
    """

    def __init__(self, fit: _native.AdaptFit, run: _Run) -> None:
        super().__init__(run.rows, run.alpha, fit.warnings())
        self._fit, self._run = fit, run
        self.dependence = fit.dependence()
        self.choices = fit.choices()
        self.findings = fit.findings()
        self.importance = dict(fit.importance())

    @cached_property
    def lfdr(self) -> PerRow:
        """Each row's chance of being null. Unlike the q-values, it is only as good as the working model."""
        return self._rows.wrap(self._fit.lfdr(), "lfdr")

    @cached_property
    def non_null_share(self) -> PerRow:
        """Each row's chance of not being null from its covariates alone, under the working model."""
        return self._rows.wrap(self._fit.non_null_share(), "non_null_share")

    @property
    def threshold(self) -> PerRow:
        """`threshold_at` the result's own level."""
        return self.threshold_at(self.alpha)

    def threshold_at(self, alpha: float) -> PerRow:
        """Each row's threshold: the discoveries are the rows with `p <= threshold`. It is 0 if there are none."""
        return self._rows.wrap(self._fit.thresholds(level(alpha)), "threshold")

    def _qvalues(self) -> Floats:
        return self._fit.qvalues()

    def _columns(self, alpha: float) -> dict[str, NDArray[Any]]:
        fit = self._fit
        return {"p": self._run.p.copy(), "q": fit.qvalues(), "lfdr": fit.lfdr(), "threshold": fit.thresholds(alpha)}

    def _summary(self) -> list[str]:
        names = [column[0] for column in self._run.x]
        listed = ", ".join(names) if len(names) <= 8 else str(len(names))
        return [
            "AdaPT",
            *(f"dependence: {found}" for found in self.dependence),
            f"covariates: {listed or 'none'}",
            f"learner: {self._run.learner}",
            f"mask: {self._fit.mask()}",
            *(["nulls: assumed independent"] if self._fit.assumes_independence() else []),
        ]

    def _page(self) -> Page:
        run = self._run
        details = [("learner", run.learner), ("seed", str(run.seed))]
        return self._fit.page(run.p, run.x, level(self.alpha), run.rows.name, details)


def _prepare(
    p: Vector,
    x: Table | None,
    categorical: str | Iterable[str],
    block: Vector | str | None,
    alpha: float,
    learner: Learner,
    seed: int,
    what: str = "p",
) -> _Run:
    rows, values = read_tests(p, what)
    if isinstance(block, str):
        x = dict(rows.columns(x))
        if block not in x:
            raise ValueError(f"block names '{block}', but the columns of x are {list(x)}: give one, or the labels")
        blocks: Column | None = rows.blocks(x.pop(block), block)
    else:
        blocks = None if block is None else rows.blocks(block)
    columns = rows.covariates(x, categorical)
    return _Run(rows, values, columns, blocks, level(alpha), _learners.name_of(learner), whole(seed, "seed"))


def adapt(
    p: Vector,
    x: Table | None = None,
    *,
    alpha: float = 0.05,
    learner: Learner = "auto",
    categorical: str | Iterable[str] = (),
    mask: Mask | None = None,
    seed: int = 0,
    allow_revealing_covariates: bool = False,
    block: Vector | str | None = None,
    assume_independent: bool = False,
) -> AdaptResult:
    """Controls the false discovery rate with a threshold on p that depends on covariates (Lei and Fithian 2018).

    FDR is controlled in finite samples, whatever the learner, if given the covariates and the non-nulls,
    the null p-values are independent with a density that does not fall. By default a run also allows for
    shared noise and correlated neighbours. Choose the covariates and the settings before seeing any result.

    Args:
        p: The p-values of every test that was run. Missing ones are skipped.
        x: One covariate, or a matrix, dict or DataFrame of them with a row for each test. Text is read as in
            a file: as numbers or dates if it holds those, else as categories. Boolean and categorical
            columns are categorical. A test with a missing covariate is still tested.
        alpha: The level that the result uses where none is given. It does not affect the q-values.
        learner: One of three kinds.
            A name: "auto", "glm", "gam", "lasso", "elastic-net", "boost", "forest", "gmm" or "adapt2018".
            An estimator in scikit-learn's style, copies of which are fitted to the covariates' ranks.
            A function from a `View` to a score for each of `view.hidden`. The highest are revealed
            first, so they should be the likeliest nulls.
        categorical: The names of other columns to treat as categorical. An unnamed covariate is "x",
            and the columns of a matrix are "x1", "x2" and so on.
        mask: How the p-values are hidden from the learner: "auto" by default, or "classic" for "adapt2018".
        seed: Seeds the learners that need random numbers, which "auto" does not.
        allow_revealing_covariates: Runs, with a warning, even if a covariate seems to give away the p-value.
        block: A label for each test, naming sets that may be correlated, such as a gene's variants. No row's
            threshold is learned from its own block. A name takes the labels out of that column of `x`.
        assume_independent: Runs the textbook procedure, which finds more but loses FDR control if the
            tests share noise, as real ones mostly do.
    """
    run = _prepare(p, x, categorical, block, alpha, learner, seed)
    settings = run.settings(mask, allow_revealing_covariates, assume_independent)
    fit = _native.run_adapt(run.p, run.x, run.blocks, settings, _learners.native(learner, run.seed))
    result = AdaptResult(fit, run)
    warn(result.warnings)
    return result


def adapt_z(
    z: Vector,
    x: Table | None = None,
    *,
    se: Vector | None = None,
    null: Literal["two-sided", "one-sided"] | float = "two-sided",
    alpha: float = 0.05,
    categorical: str | Iterable[str] = (),
    mask: Mask | None = None,
    seed: int = 0,
    allow_revealing_covariates: bool = False,
    block: Vector | str | None = None,
    assume_independent: bool = False,
) -> AdaptResult:
    """AdaPT for normal estimates, with the Gaussian mixture model of Chao and Fithian (2021).

    Args:
        z: Estimates, each normal about its effect.
        se: Their standard errors, 1 by default. They must be known apart from the estimates.
        null: "two-sided" tests an effect of 0, "one-sided" an effect of at most 0, and a number d an
            effect between -d and d.

    The other arguments are those of `adapt`.
    """
    run = _prepare(z, x, categorical, block, alpha, "gmm", seed, "z")
    half_width = choose("null", null, {"two-sided": 0.0, "one-sided": None}) if isinstance(null, str) else null
    estimates, errors = run.p, run.rows.floats(se, "se")
    settings = run.settings(mask, allow_revealing_covariates, assume_independent)
    fit, run.p = interruptible(
        lambda: _native.run_adapt_z(estimates, errors, half_width, run.x, run.blocks, settings), long=True
    )
    if errors is not None and "standard error" in dict(fit.importance()):
        run.x.append(("standard error", errors))
    result = AdaptResult(fit, run)
    warn(result.warnings)
    return result


class Session:
    """AdaPT step by step: look at the `view`, reveal rows by any learner or by hand, and go on.

    Whatever is done between the steps keeps the guarantee, so long as it rests on the view alone and
    not on the p-values that were passed in. The arguments are those of `adapt`.
    """

    def __init__(
        self,
        p: Vector,
        x: Table | None = None,
        *,
        alpha: float = 0.05,
        learner: Learner = "auto",
        categorical: str | Iterable[str] = (),
        mask: Mask | None = None,
        seed: int = 0,
        allow_revealing_covariates: bool = False,
        block: Vector | str | None = None,
        assume_independent: bool = False,
    ) -> None:
        self.__run = run = _prepare(p, x, categorical, block, alpha, learner, seed)
        settings = run.settings(mask, allow_revealing_covariates, assume_independent)
        self._session = _native.Session(run.p, run.x, run.blocks, settings, _learners.native(learner, run.seed))
        self._learner = learner
        self._result: AdaptResult | None = None

    @property
    def view(self) -> _native.View:
        """A copy of what may be known now."""
        return self._session.view()

    @property
    def settled(self) -> bool:
        """Whether no further step could lower a q-value."""
        return self._result is not None or self._session.settled()

    def step(self, learner: Learner | None = None) -> bool:
        """Refits the learner and reveals one batch. Returns False, and does neither, once `settled`.

        A `learner` given here or to another method takes over from then on. If it raises an exception,
        that step reveals nothing.
        """
        return self._using(learner).step()

    def run_until(self, alpha: float, learner: Learner | None = None) -> bool:
        """Steps until the estimated FDP is at most `alpha`, and returns whether it got there."""
        return self._using(learner).run_until(level(alpha))

    def reveal(self, rows: Vector) -> None:
        """Reveals these rows of the view, such as some of `view.hidden`, in order."""
        numbers = np.atleast_1d(rows)
        if numbers.size and (numbers.ndim != 1 or numbers.dtype.kind not in "iu" or numbers.min() < 0):
            raise ValueError("rows must be row numbers of the view, such as view.hidden[view.masked > 0.1]")
        self._session.reveal(numbers.tolist())

    def lower_threshold(self, threshold: Vector | float) -> None:
        """Reveals the rows whose masked value is above `threshold`: one number, or one for each row of the view."""
        if np.isscalar(threshold):
            threshold = np.full(len(self.view.p), threshold)
        self._session.lower_threshold(floats(threshold, "threshold"))

    def finish(self, learner: Learner | None = None) -> AdaptResult:
        """Steps until the run is settled, and returns the result for every level."""
        if self._result is None:
            self._result = AdaptResult(self._using(learner).finish(), self.__run)
            warn(self._result.warnings)
        return self._result

    def _using(self, learner: Learner | None) -> _native.Session:
        if learner is not None and learner is not self._learner:
            self._session.set_learner(_learners.native(learner, self.__run.seed))
            self._learner, self.__run.learner = learner, _learners.name_of(learner)
        return self._session

    def __repr__(self) -> str:
        return "AdaPT session, finished" if self._result else f"AdaPT session at {self.view!r}"
