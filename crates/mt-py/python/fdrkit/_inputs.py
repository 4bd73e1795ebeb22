"""Turns what users pass into the contiguous arrays that the compiled half borrows.

Neither pandas nor polars is imported: an object of theirs can only exist if the user has done so.
"""

import numbers
import sys
from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
#: A name with numbers, or a name with level codes (-1 if missing) and their labels.
Column: TypeAlias = tuple[str, Floats] | tuple[str, NDArray[np.int64], list[str]]
#: A list, a NumPy array, or a pandas or polars Series.
Vector: TypeAlias = Any
#: A vector, a matrix with a row for each test, a dict of vectors, or a pandas or polars DataFrame.
Table: TypeAlias = Any
#: A value for each row: a pandas Series with the input's index if it had one, else a NumPy array.
PerRow: TypeAlias = Any


def is_a(value: object, module: str, *classes: str) -> bool:
    """Whether `value` is an instance of one of a module's classes, without importing it."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, name) for name in classes))


def _is_missing(value: object) -> bool:
    if value is None or value is np.ma.masked:
        return True
    if isinstance(value, numbers.Real):
        return bool(value != value)
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def _array(values: Vector) -> NDArray[Any]:
    """The values as an array, with NaN or None where they are missing."""
    if isinstance(values, np.ma.MaskedArray):
        return np.asarray(np.ma.filled(values.astype(float if values.dtype.kind in "biuf" else object), np.nan))
    if is_a(values, "pandas", "Series") and values.dtype.kind in "iuf":
        return np.asarray(values if values.dtype == np.float64 else values.to_numpy(np.float64, na_value=np.nan))
    if isinstance(values, Iterator | MappingView):
        values = list(values)  # type: ignore[arg-type]
    array = np.asarray(values)
    # NumPy would turn a NaN among strings into the text "nan".
    return np.asarray(values, dtype=object) if array.dtype.kind in "SU" else array


def floats(values: Vector, what: str, dimensions: int = 1) -> Floats:
    """The values as a contiguous float64 array, which is not copied if it is one already."""
    array = values if type(values) is np.ndarray else _array(values)
    if array.ndim != dimensions:
        found = f"has shape {array.shape}" if array.ndim else f"is a single {type(values).__name__}"
        wanted = "one value" if dimensions == 1 else "one row of values"
        raise ValueError(f"{what} {found}: give {wanted} for each test")
    if array.dtype.kind in "cmM":
        raise ValueError(f"{what} has type {array.dtype}: give real numbers")
    try:
        array = np.ascontiguousarray(array, dtype=np.float64)
    except (TypeError, ValueError):
        array = np.reshape([_number(value, what, at) for at, value in np.ndenumerate(array)], array.shape)
    return array if array.flags.aligned else array.copy()


def _number(value: Any, what: str, at: tuple[int, ...]) -> float:
    try:
        return np.nan if _is_missing(value) else float(value)
    except (TypeError, ValueError):
        raise ValueError(f"{what} has {value!r} at index {at[0]}: give a number, or None or NaN if missing") from None


def _column(name: str, values: Vector, categorical: bool) -> Column:
    if is_a(values, "pandas", "Series", "Index", "Categorical") and values.dtype.name in ("category", "string", "str"):
        codes, levels = values.factorize()
        return name, codes.astype(np.int64), [str(level) for level in levels]
    array = _array(values)
    if array.dtype.kind in "mM":
        array = np.where(np.isnat(array), np.nan, array.astype(np.int64))
    if array.dtype.kind == "O" and array.ndim == 1:
        categorical = categorical or not all(_is_number(value) or _is_missing(value) for value in array)
    if array.ndim != 1 or not (categorical or array.dtype.kind == "b"):
        return name, floats(array, f"the covariate '{name}'")
    items = array.tolist()
    code_of = dict.fromkeys(items, -1)
    levels = [level for level in code_of if not _is_missing(level)]
    code_of.update(zip(levels, range(len(levels)), strict=True))
    return name, np.fromiter(map(code_of.__getitem__, items), np.int64, len(items)), [label(level) for level in levels]


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)


def label(level: object) -> str:
    """Whole numbers read alike whether or not a missing value has made them floats."""
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def named_columns(table: Table, default: str = "x") -> list[tuple[str, Vector]]:
    """Each column of a table with its name."""
    if isinstance(table, Mapping) or is_a(table, "pandas", "DataFrame"):
        return [(str(name), values) for name, values in table.items()]
    if is_a(table, "polars", "DataFrame"):
        return [(column.name, column) for column in table.get_columns()]
    if is_a(table, "pandas", "Series", "Index") or is_a(table, "polars", "Series"):
        return [(default if table.name in (None, "") else str(table.name), table)]
    if is_a(table, "pandas", "Categorical"):
        return [(default, table)]
    array = _array(table)
    if array.dtype.names:
        return [(name, array[name]) for name in array.dtype.names]
    if array.ndim == 2:
        return [(f"{default}{j + 1}", array[:, j]) for j in range(array.shape[1])]
    return [(default, array)]


class Rows:
    """How the leading input labels its rows, which other inputs follow and answers keep."""

    def __init__(self, leading: object) -> None:
        source: Any = leading
        self.index = source.index if is_a(source, "pandas", "Series", "DataFrame") else None
        self.polars = is_a(source, "polars", "Series", "DataFrame")

    def align(self, values: Vector, what: str) -> Vector:
        """Matches a pandas input to the rows by label. Anything else goes by position."""
        if self.index is None or not is_a(values, "pandas", "Series") or values.index.equals(self.index):
            return values
        if values.index.is_unique and self.index.isin(values.index).all():
            return values.reindex(self.index)
        raise ValueError(
            f"the index of {what} does not match that of the tests: give it each of their labels once, "
            "or pass its .to_numpy() to match rows by position"
        )

    def floats(self, values: Vector | None, what: str) -> Floats | None:
        """An optional numeric input, matched to the rows."""
        return None if values is None else floats(self.align(values, what), what)

    def covariates(self, x: Table | None, categorical: str | Iterable[str]) -> list[Column]:
        """The columns of `x`, matched to the rows. Text, booleans and those named are categorical."""
        columns = [] if x is None else named_columns(x)
        forced = {categorical} if isinstance(categorical, str) else {str(name) for name in categorical}
        names = [name for name, _ in columns]
        if unknown := sorted(forced.difference(names)):
            raise ValueError(f"categorical names {unknown}, but the covariates are {names}")
        return [
            _column(name, self.align(values, f"the covariate '{name}'"), name in forced) for name, values in columns
        ]

    def blocks(self, values: Vector, default: str = "block") -> Column:
        """A label for each row, matched to the rows."""
        if np.ndim(values) != 1:
            raise ValueError("block must hold one label for each test, or be the name of a column of x")
        name = getattr(values, "name", None)
        return _column(default if name in (None, "") else str(name), self.align(values, "block"), True)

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

        return pandas.DataFrame(columns, index=self.index)
