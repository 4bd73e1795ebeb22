"""Turns what users pass into the contiguous arrays that the compiled half borrows.

Text is read by the compiled half, as the command reads a file.

Neither pandas nor polars is imported: an object of theirs can only exist if the user has done so.
"""

import datetime as dt
import numbers
import sys
from collections.abc import Iterator, Mapping, MappingView
from decimal import Decimal
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native

Floats: TypeAlias = NDArray[np.float64]
#: A name with level codes (-1 if missing) and their labels.
Labels: TypeAlias = tuple[str, NDArray[np.int64], list[str]]
#: A name with numbers, or labels.
Column: TypeAlias = tuple[str, Floats] | Labels
#: A list, a NumPy array, or a pandas or polars Series. P-values may have any shape, or be a DataFrame.
Vector: TypeAlias = Any
#: A vector, a matrix with a row for each test, a dict of vectors, or a pandas or polars DataFrame.
Table: TypeAlias = Any
#: A value for each test in the input's shape: with its labels if it came from pandas, else a NumPy array.
PerRow: TypeAlias = Any


def is_a(value: object, module: str, *classes: str) -> bool:
    """Whether `value` is an instance of one of a module's classes, without importing it."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, name) for name in classes))


def _is_missing(value: object) -> bool:
    if value is None or value is np.ma.masked:
        return True
    if isinstance(value, numbers.Real | Decimal | np.datetime64):
        return bool(value != value)
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def as_array(values: Vector) -> NDArray[Any]:
    """The values as an array, with NaN, NaT or None where they are missing. Text is held as objects."""
    if isinstance(values, np.ma.MaskedArray):
        return np.asarray(np.ma.filled(values.astype(float if values.dtype.kind in "iuf" else object), np.nan))
    if is_a(values, "pandas", "Series", "Index"):
        if values.dtype.kind in "iuf":
            return np.asarray(values if values.dtype == np.float64 else values.to_numpy(np.float64, na_value=np.nan))
        if is_a(values.dtype, "pandas", "DatetimeTZDtype"):
            return np.asarray(values.to_numpy("datetime64[us]"))
    if isinstance(values, Iterator | MappingView):
        values = list(values)  # type: ignore[arg-type]
    array = np.asarray(values)
    # NumPy would turn a NaN among strings into the text "nan", and True among numbers into 1.
    if array.dtype.kind in "SUT" or (isinstance(values, list | tuple) and _has_boolean(values)):
        return np.asarray(values, dtype=object)
    return array


def _has_boolean(items: Vector) -> bool:
    types = set(map(type, items))
    if types.isdisjoint((list, tuple)):
        return not types.isdisjoint((bool, np.bool_))
    return any(_has_boolean(item) for item in items if isinstance(item, list | tuple))


def label(level: object) -> str:
    """Whole numbers read alike whether or not a missing value has made them floats."""
    if isinstance(level, bytes):
        return level.decode(errors="replace")
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def _cells(array: NDArray[Any]) -> list[str]:
    """The text that a file would hold."""

    def cell(value: object) -> str:
        if _is_missing(value):
            return ""
        return label(float(value) if isinstance(value, numbers.Rational) and value.denominator != 1 else value)

    return [value if type(value) is str else cell(value) for value in array.ravel().tolist()]


def _plain_numbers(array: NDArray[Any]) -> Floats | None:
    """The values as a contiguous float64 array, which is not copied if it is one. None if any is text."""
    if array.dtype.kind == "O":
        items = array.ravel().tolist()
        others = {kind for kind in set(map(type, items)) if not issubclass(kind, numbers.Real | np.bool_ | None)}
        if not all(_is_missing(value) for value in items if type(value) in others):
            return None
        if others:
            array = np.reshape([np.nan if type(value) in others else value for value in items], array.shape)
    array = np.ascontiguousarray(array, dtype=np.float64)
    return array if array.flags.aligned else array.copy()


def _check(array: NDArray[Any], values: Vector, what: str, dimensions: int) -> None:
    if array.ndim != dimensions:
        found = f"has shape {array.shape}" if array.ndim else f"is a single {type(values).__name__}"
        wanted = "one value" if dimensions == 1 else "one row of values"
        raise ValueError(f"{what} {found}: give {wanted} for each test")
    if array.dtype.kind in "cmMV":
        raise ValueError(f"{what} has type {array.dtype}: give real numbers")


def floats(values: Vector, what: str, dimensions: int = 1) -> Floats:
    """The values as a contiguous float64 array, which is not copied if it is one already."""
    array = as_array(values)
    _check(array, values, what, dimensions)
    plain = _plain_numbers(array)
    return _native.read_column(_cells(array), what, what, "numbers")[0].reshape(array.shape) if plain is None else plain


def _holds_booleans(array: NDArray[Any]) -> bool:
    return array.dtype.kind == "b" or (array.dtype.kind == "O" and _has_boolean(array.ravel().tolist()))


def _evidence(values: Vector, what: str, dimensions: int | None) -> NDArray[Any]:
    array = as_array(values)
    _check(array, values, what, dimensions or max(array.ndim, 1))
    if _holds_booleans(array):
        raise ValueError(f"{what} holds booleans: give the numbers behind them, not the outcome of a comparison")
    return array


def statistics(values: Vector, what: str, dimensions: int | None = None) -> Floats:
    """`floats` for test statistics, which are never booleans, and by default may have any shape."""
    array = _evidence(values, what, dimensions)
    return floats(array, what, array.ndim)


def p_values(values: Vector, notes: list[str]) -> Floats:
    """`statistics` for p-values, whose text may be a bound. Adds to `notes`."""
    array = _evidence(values, "p", None)
    plain = _plain_numbers(array)
    if plain is not None:
        return plain
    p, note = _native.read_p_values(_cells(array))
    notes.extend([note] if note else [])
    return p.reshape(array.shape)


def _seconds(value: Any) -> float | None:
    """An instant as seconds since 1970, or a duration or time of day as seconds. None for anything else."""
    if _is_missing(value):
        return np.nan
    if is_a(value, "pandas", "Period"):
        value = value.start_time
    match value:
        case dt.datetime():
            return (value if value.tzinfo else value.replace(tzinfo=dt.timezone.utc)).timestamp()
        case dt.date():
            return _seconds(dt.datetime.combine(value, dt.time()))
        case dt.time():
            return _seconds(dt.datetime.combine(dt.date(1970, 1, 1), value))
        case dt.timedelta():
            return value.total_seconds()
        case np.datetime64() | np.timedelta64():
            return float(_times_as_seconds(np.array([value]))[0])
    return None


def _times_as_seconds(array: NDArray[Any]) -> NDArray[Any]:
    """Any other array is returned as it is."""
    if array.dtype.kind in "mM":
        elapsed = array - np.datetime64(0, "s") if array.dtype.kind == "M" else array
        return np.asarray(elapsed / np.timedelta64(1, "s"))
    if array.dtype.kind == "O" and array.ndim == 1 and all(_seconds(value) is not None for value in array):
        return np.array([_seconds(value) for value in array], dtype=np.float64)
    return array


def labels(name: str, values: Vector) -> Labels:
    """Each different value as a level."""
    if is_a(values, "pandas", "Series", "Index", "Categorical"):
        codes, levels = values.factorize()
        return name, codes.astype(np.int64), [label(level) for level in levels]
    array = as_array(values)
    if array.ndim != 1:
        _check(array, values, f"the covariate '{name}'", 1)
    items = array.tolist()
    code_of = dict.fromkeys(items, -1)
    levels = [level for level in code_of if not _is_missing(level)]
    code_of.update(zip(levels, range(len(levels)), strict=True))
    return name, np.fromiter(map(code_of.__getitem__, items), np.int64, len(items)), [label(level) for level in levels]


def covariate(name: str, values: Vector, categorical: bool, notes: list[str]) -> Column:
    """A covariate as the command would read it, unless its type says that it is categorical. Adds to `notes`."""
    what = f"the covariate '{name}'"

    def read(cells: list[str], kind: Literal["either", "labels"]) -> tuple[Floats, list[str] | None]:
        parsed, levels, note = _native.read_column(cells, name, what, kind)
        notes.extend([note] if note else [])
        return parsed, levels

    def codes(parsed: Floats) -> NDArray[np.int64]:
        return np.nan_to_num(parsed, nan=-1).astype(np.int64)

    dtype = getattr(values, "dtype", None)
    if categorical or is_a(dtype, "pandas", "CategoricalDtype") or is_a(dtype, "polars", "Categorical", "Enum"):
        _, own_codes, own_levels = labels(name, values)
        # The code -1 picks the empty cell at the end.
        by_level, levels = read([*own_levels, ""], "labels")
        return name, codes(by_level)[own_codes], levels or []

    array = _times_as_seconds(as_array(values))
    _check(array, values, what, 1)
    if _holds_booleans(array):
        return covariate(name, array, True, notes)
    plain = _plain_numbers(array)
    if plain is not None:
        return name, plain
    by_row, levels = read(_cells(array), "either")
    return (name, by_row) if levels is None else (name, codes(by_row), levels)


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
    array = as_array(table)
    if array.dtype.names:
        return [(name, array[name]) for name in array.dtype.names]
    if array.ndim == 2:
        return [(f"{default}{j + 1}", array[:, j]) for j in range(array.shape[1])]
    return [(default, array)]
