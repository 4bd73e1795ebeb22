"""Adapts estimators and functions to the compiled half's idea of a learner."""

import copy
import inspect
from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

import numpy as np

from . import _native
from ._inputs import Floats, Vector, floats


class Estimator(Protocol):
    """A regressor or a classifier in scikit-learn's style."""

    fit: Callable[..., Any]
    predict: Callable[..., Any]


Learner: TypeAlias = str | Estimator | Callable[[_native.View], Vector]
Predict: TypeAlias = Callable[[Floats], Floats]
Native: TypeAlias = str | tuple[str, Callable[[Floats, Floats, Floats], Predict]] | Callable[[_native.View], Floats]


def name_of(learner: Learner) -> str:
    """What summaries call a learner."""
    return learner if isinstance(learner, str) else getattr(learner, "__name__", type(learner).__name__)


def native(learner: Learner, seed: int) -> Native:
    """The learner as the compiled half takes it."""
    if isinstance(learner, str):
        return learner
    if isinstance(learner, type):
        raise TypeError(f"learner is the class {learner.__name__}: give an instance, {learner.__name__}()")
    if hasattr(learner, "fit") and hasattr(learner, "predict"):
        template = _seeded(learner, seed)
        return name_of(learner), lambda x, y, weights: _fit(copy.deepcopy(template), x, y, weights)
    if callable(learner):
        return lambda view: _scores(learner(view), view)
    raise TypeError(f"learner is {learner!r}: give a built-in name, an estimator with fit and predict, or a function")


def _seeded(estimator: Any, seed: int) -> Any:
    """A copy in which each unset `random_state` is the run's seed, so that runs repeat."""
    estimator = copy.deepcopy(estimator)
    if hasattr(estimator, "get_params"):
        unset = [
            name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unset, seed % 2**31))
    return estimator


def _fit(estimator: Any, x: Floats, y: Floats, weights: Floats) -> Predict:
    """Fits the mean of `y`, which is not negative, and returns the fitted function."""
    if not hasattr(estimator, "predict_proba"):
        _fit_weighted(estimator, x, y, weights)
        return lambda at: floats(np.ravel(estimator.predict(at)), "the learner's prediction")
    # A classifier gets each row once in each class, its weight divided by how high its target is.
    top = max(1.0, y.max())
    divided = np.concatenate([weights * (1 - y / top), weights * y / top])
    _fit_weighted(estimator, np.vstack([x, x]), np.repeat([0, 1], len(y)), divided)
    return lambda at: floats(top * estimator.predict_proba(at)[:, -1], "the learner's prediction")


def _fit_weighted(estimator: Any, x: Floats, y: Any, weights: Floats) -> None:
    if "sample_weight" in inspect.signature(estimator.fit).parameters:
        estimator.fit(x, y, sample_weight=weights)
    else:
        rows = _native.resample(weights)
        estimator.fit(x[rows], y[rows])


def _scores(returned: Vector, view: _native.View) -> Floats:
    scores, hidden = floats(returned, "the learner's result"), view.red + view.blue
    if len(scores) != hidden:
        raise ValueError(
            f"the learner gave {len(scores)} scores for {hidden} hidden rows: give one for each of view.hidden"
        )
    if np.isnan(scores).any():
        raise ValueError("the learner gave a score of NaN: give a number for each of view.hidden")
    return scores
