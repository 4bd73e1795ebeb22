"""What the result classes share."""

import numbers
import os
import tempfile
import threading
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._inputs import Floats, PerRow
from ._rows import Rows

T = TypeVar("T")
#: A report's HTML, and the name and SVG of each figure.
Page: TypeAlias = tuple[str, list[tuple[str, str]]]


class FdrWarning(UserWarning):
    """Something about the input that limits trust in a result."""


def warn(notes: Iterable[str]) -> None:
    """Issues each note once, against the line that called the public function."""
    for note in dict.fromkeys(notes):
        warnings.warn(note, FdrWarning, stacklevel=3)


def level(value: float, name: str = "alpha") -> float:
    """`value`, if it is a level."""
    if not 0 < value < 1:
        raise ValueError(f"{name} is {value}: give a level strictly between 0 and 1")
    return float(value)


def choose(what: str, name: str, choices: Mapping[str, T]) -> T:
    """The choice with this name."""
    if name not in choices:
        raise ValueError(f"there is no {what} called '{name}': choose from {', '.join(choices)}")
    return choices[name]


def whole(value: float, name: str) -> int:
    """`value`, if it is a whole number that is not negative."""
    if not (isinstance(value, numbers.Real) and 0 <= value < 2**64 and value == int(value)):
        raise ValueError(f"{name} is {value!r}: give a whole number from 0 to 2**64 - 1")
    return int(value)


def interruptible(work: Callable[[], T], long: bool) -> T:
    """Runs a compiled call that cannot stop halfway.

    A `long` one runs on another thread, so that Ctrl-C returns at once and leaves it to end there.
    """
    if not long:
        return work()
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=run, daemon=True)
    worker.start()
    while not outcome.done():
        worker.join(0.1)  # On Windows, a wait without a timeout does not see Ctrl-C.
    return outcome.result()


class Reported(ABC):
    """A result that has a report."""

    @abstractmethod
    def _page(self) -> Page: ...

    def report(self, path: str | os.PathLike[str]) -> None:
        """Writes the report as one self-contained HTML file, whole or not at all."""
        html, target = self._page()[0], Path(path).resolve()
        if not target.parent.is_dir():
            raise FileNotFoundError(f"cannot write {path}: the folder {target.parent} does not exist")
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.write_text(html, encoding="utf-8")
            draft.replace(target)

    def figures(self) -> dict[str, str]:
        """The report's figures by name, each as an SVG document."""
        return dict(self._page()[1])


class Discoveries(Reported):
    """The result of a procedure that answers every level in one run.

    Attributes:
        alpha: The level used where none is given.
        warnings: What limits trust in the result, a sentence each.
    """

    def __init__(self, rows: Rows, alpha: float, warnings: list[str]) -> None:
        self._rows = rows
        self.alpha = alpha
        self.warnings = [*rows.notes, *warnings]

    @abstractmethod
    def _qvalues(self) -> Floats:
        """A fresh copy."""

    @abstractmethod
    def _columns(self, alpha: float) -> dict[str, NDArray[Any]]:
        """The columns of `to_frame`."""

    @abstractmethod
    def _summary(self) -> list[str]:
        """The method's name, then the lines of `repr` that are particular to it."""

    def _level(self, alpha: float | None) -> float:
        return level(self.alpha if alpha is None else alpha)

    @cached_property
    def qvalues(self) -> PerRow:
        """For each row, the least level that rejects it. NaN if it was not tested."""
        return self._rows.wrap(self._qvalues(), "q")

    def rejected(self, alpha: float | None = None) -> PerRow:
        """Whether each row is a discovery at level `alpha`, which is exactly `qvalues <= alpha`."""
        return self._rows.wrap(self._qvalues() <= self._level(alpha), "rejected")

    def to_frame(self, alpha: float | None = None) -> Any:
        """The answers as a DataFrame in the input's order: polars for polars input, else pandas."""
        alpha = self._level(alpha)
        return self._rows.frame({**self._columns(alpha), "rejected": self._qvalues() <= alpha})

    def __repr__(self) -> str:
        q = self._qvalues()
        skipped = int(np.isnan(q).sum())
        method, *lines = self._summary()
        head = (
            f"{method}: {(q <= self.alpha).sum():,} discoveries among {len(q) - skipped:,} tests at FDR {self.alpha:g}"
        )
        head += f" ({skipped:,} skipped)" if skipped else ""
        return "\n  ".join([head, *lines, *(f"warning: {warning}" for warning in self.warnings)])
