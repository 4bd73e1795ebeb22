"""Matches other inputs to the tests, and gives answers the shape and labels of the input."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._inputs import (
    Column,
    Floats,
    PerRow,
    Table,
    Vector,
    as_array,
    covariate,
    floats,
    is_a,
    labels,
    named_columns,
    p_values,
    statistics,
)


def _by_label(values: Any, index: Any, what: str) -> Any:
    """A pandas object with its rows in the order of `index`."""
    if values.index.equals(index):
        return values
    if values.index.is_unique and index.isin(values.index).all():
        return values.reindex(index)
    raise ValueError(
        f"the index of {what} does not match that of the tests: give it each of their labels once, "
        "or pass its .to_numpy() to match rows by position"
    )


class Rows:
    """How the leading input labels its rows, which other inputs follow and answers keep.

    Attributes:
        notes: Where the inputs were not taken as written, a sentence each.
    """

    def __init__(self, leading: object) -> None:
        source: Any = leading
        self.index = source.index if is_a(source, "pandas", "Series", "DataFrame") else None
        self.polars = is_a(source, "polars", "Series", "DataFrame")
        self.notes: list[str] = []

    def align(self, values: Vector, what: str) -> Vector:
        """Matches a pandas input to the rows by label. Anything else goes by position."""
        if self.index is None or not is_a(values, "pandas", "Series"):
            return values
        return _by_label(values, self.index, what)

    def floats(self, values: Vector | None, what: str) -> Floats | None:
        """An optional numeric input, matched to the rows."""
        return None if values is None else floats(self.align(values, what), what)

    def columns(self, x: Table | None) -> list[tuple[str, Vector]]:
        """Each covariate in `x` with its name."""
        return [] if x is None else named_columns(x)

    def covariates(self, x: Table | None, categorical: str | Iterable[str]) -> list[Column]:
        """The columns of `x`, matched to the rows. Those named are categorical whatever they hold."""
        columns = self.columns(x)
        forced = {categorical} if isinstance(categorical, str) else {str(name) for name in categorical}
        names = [name for name, _ in columns]
        if unknown := sorted(forced.difference(names)):
            raise ValueError(f"categorical names {unknown}, but the covariates are {names}")
        return [
            covariate(name, self.align(values, f"the covariate '{name}'"), name in forced, self.notes)
            for name, values in columns
        ]

    def blocks(self, values: Vector, default: str = "block") -> Column:
        """A label for each row, matched to the rows."""
        values = self.align(values, "block")
        if np.ndim(values) != 1:
            raise ValueError("block must hold one label for each test, or be the name of a column of x")
        name = getattr(values, "name", None)
        return labels(default if name in (None, "") else str(name), values)

    def wrap(self, values: NDArray[Any], name: str) -> PerRow:
        """An answer for each row, with the index if there is one."""
        if self.index is None:
            return values
        return sys.modules["pandas"].Series(values, index=self.index, name=name, copy=False)

    def name(self, row: int) -> str:
        """What a report calls a row: its label, or else its position."""
        return str(row if self.index is None else self.index[row])

    def frame(self, columns: Mapping[str, Sequence[Any] | NDArray[Any]]) -> Any:
        """A polars DataFrame if the input came from polars, else a pandas one."""
        if self.polars:
            return sys.modules["polars"].DataFrame(columns, nan_to_null=True)
        import pandas

        return pandas.DataFrame(columns, index=self._frame_index())

    def _frame_index(self) -> Any:
        return self.index


class Cells(Rows):
    """The cells of an array with several axes, taken row by row."""

    def __init__(self, leading: Any, shape: tuple[int, ...]) -> None:
        super().__init__(leading)
        self._shape, self._is_labelled = shape, self.index is not None
        self._axes: list[Any] = leading.axes if self._is_labelled else [range(length) for length in shape]
        self.index = None
        #: For each cell, the one whose answer it gets, unless that is always itself.
        self._sources: NDArray[np.uintp] | None = None

    def keep_tests(self, values: Floats, are_p_values: bool) -> Floats:
        """The values, with NaN in those cells of a square matrix that are not tests."""
        if len(self._shape) != 2 or self._shape[0] != self._shape[1]:
            return values
        rows, columns = self._axes
        row_named = {name: row for row, name in enumerate(rows)}
        is_named_alike = len(row_named) == len(rows) and row_named.keys() == set(columns)
        row_of = [row_named[name] for name in columns] if is_named_alike else list(range(len(rows)))
        if found := _native.square_tests(values, row_of, are_p_values):
            values, self._sources, note = found
            self.notes.append(note)
        return values

    def align(self, values: Vector, what: str) -> Vector:
        if self._is_column() and is_a(values, "pandas", "Series"):
            return _by_label(values, self._axes[0], what) if self._is_labelled else values
        if np.shape(values) != self._shape:
            return values
        if self._is_labelled and is_a(values, "pandas", "DataFrame"):
            values = _by_label(values, self._axes[0], what)
            values = values if self._is_column() else _by_label(values.T, self._axes[1], what).T
        return as_array(values).ravel()

    def columns(self, x: Table | None) -> list[tuple[str, Vector]]:
        if x is None or isinstance(x, Mapping) or (self._is_column() and np.ndim(x) < 3):
            return super().columns(x)
        shape = np.shape(x)
        if shape == self._shape:
            return [("x", x)]
        return named_columns(as_array(x).reshape(-1, shape[-1]) if shape[:-1] == self._shape else x)

    def wrap(self, values: NDArray[Any], name: str) -> PerRow:
        values = (values if self._sources is None else values[self._sources]).reshape(self._shape)
        return sys.modules["pandas"].DataFrame(values, *self._axes) if self._is_labelled else values

    def name(self, row: int) -> str:
        places = np.unravel_index(row, self._shape)
        return ", ".join(str(axis[place]) for axis, place in zip(self._axes, places, strict=True))

    def _frame_index(self) -> Any:
        return sys.modules["pandas"].MultiIndex.from_product(self._axes)

    def _is_column(self) -> bool:
        return self._shape[1:] == (1,)


def read_tests(leading: Vector, what: str = "p", *, every_cell: bool = False) -> tuple[Rows, Floats]:
    """The rows, and the p-value (if `what` is "p") or z-value of each."""
    notes: list[str] = []
    values = p_values(leading, notes) if what == "p" else statistics(leading, what)
    rows = Rows(leading) if values.ndim == 1 else Cells(leading, values.shape)
    rows.notes += notes
    if isinstance(rows, Cells) and not every_cell:
        return rows, rows.keep_tests(values.ravel(), what == "p")
    return rows, values.ravel()
