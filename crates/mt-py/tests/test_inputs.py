import datetime as dt
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fdrkit

P = [0.01, None, 0.04, 0.03]
FLOATS = np.array(P, dtype=float)


@pytest.mark.parametrize(
    "p",
    [
        P,
        tuple(P),
        [0.01, pd.NA, 0.04, 0.03],
        dict(enumerate(P)).values(),
        (p for p in P),
        FLOATS.astype(np.float32),
        FLOATS.astype(">f8"),
        np.repeat(FLOATS, 2)[::2],
        np.frombuffer(b"_" + FLOATS.tobytes(), offset=1),
        np.ma.array([0.01, 7.0, 0.04, 0.03], mask=[0, 1, 0, 0]),
        pd.Series(P),
        pd.Series(P, dtype="Float64"),
        pd.Series(P, dtype=object),
        pl.Series(P),
        ["0.01", "n/a", 0.04, " 3e-2"],
        ["0,01", "", "0,04", "0,03"],
        [Decimal("0.01"), Decimal("nan"), Fraction(1, 25), b"0.03"],
        pl.Series(["0.01", None, "0.04", "0.03"]),
        pl.concat([pl.Series(P[:1]), pl.Series(P[1:])], rechunk=False),
    ],
    ids=lambda p: type(p).__name__,
)
def test_any_container_of_p_values(p):
    assert_allclose(fdrkit.adjust(p), [0.03, np.nan, 0.04, 0.04], rtol=1e-6)


@pytest.mark.parametrize("container", [np.asarray, pd.Series, pl.Series])
def test_contiguous_floats_are_not_copied(container):
    values = container(np.random.default_rng(0).uniform(size=200_000))
    other = container(np.arange(200_000.0))
    fdrkit.adjust(values)
    tracemalloc.start()
    fdrkit.adjust(values), fdrkit.adapt(values, other), fdrkit.isotonic(values)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * len(values) / 10


def test_any_container_of_covariates(study):
    p, x, _ = study
    other = np.arange(len(p)) % 17.0
    other[::9] = np.nan
    columns = {"a": x, "b": other}
    expected = fdrkit.adapt(p, columns).qvalues
    matrix = np.column_stack([x, other])
    frames = [pd.DataFrame(columns), pd.DataFrame(columns).convert_dtypes(), pl.DataFrame(columns, nan_to_null=True)]
    for table in [matrix, matrix.tolist(), np.rec.fromarrays([x, other]), *frames]:
        assert_array_equal(fdrkit.adapt(p, table).qvalues, expected)


def test_any_container_of_categories(study):
    p, x, _ = study
    codes = np.where(np.arange(len(p)) % 10 == 0, np.nan, np.floor(8 * x) * 3 % 8)
    labels = [None if np.isnan(code) else str(int(code)) for code in codes]
    expected = fdrkit.adapt(p, codes, categorical="x").qvalues
    assert not np.array_equal(fdrkit.adapt(p, codes).qvalues, expected)
    assert_array_equal(fdrkit.adapt(p, labels, categorical="x").qvalues, expected)
    words = [label and f"type {label}" for label in labels]
    for column in [
        words,
        [np.nan if word is None else word for word in words],
        np.array([word or "NA" for word in words], dtype="S"),
        pd.Series(words),
        pd.Series(words, dtype="string"),
        pl.Series(words),
        pd.Series(codes).astype("category"),
        pd.Categorical(labels, categories=list("76543210")),
        pl.Series(labels, dtype=pl.Categorical),
        pl.Series(labels, dtype=pl.Enum(list("76543210"))),
    ]:
        assert_array_equal(fdrkit.adapt(p, column).qvalues, expected)


def test_dates_are_numeric_and_booleans_categorical(study):
    p, x, _ = study
    days = np.round(1000 * x)
    dates = pd.Series(pd.to_datetime(days, unit="D"))
    assert_array_equal(fdrkit.adapt(p, dates).qvalues, fdrkit.adapt(p, days).qvalues)
    assert fdrkit.Session(p, {"date": dates, "high": x > 0.75}).view.categorical == [False, True]


def test_numbers_are_numeric_however_they_are_stored(study):
    p, x, _ = study
    x = np.where(np.arange(len(x)) == 7, np.nan, x)
    expected = fdrkit.adapt(p, x).qvalues
    mixed = ["n/a" if np.isnan(value) else value for value in x.tolist()]
    text = [str(value) for value in mixed]
    for column in [
        mixed,
        text,
        [value.replace(".", ",") for value in text],
        [Decimal(value) for value in x],
        np.array(text),
        np.array(text, dtype="S"),
        pd.Series(mixed),
        pd.Series(text, dtype="string"),
        pl.Series(text),
    ]:
        assert_array_equal(fdrkit.adapt(p, column).qvalues, expected)


def test_times_of_every_type_are_seconds(study):
    p, x, _ = study
    minutes = np.where(np.arange(len(x)) == 7, np.nan, np.round(1000 * x))
    elapsed = pd.Series(pd.to_timedelta(minutes, unit="min"))
    zoned = (pd.Timestamp(0, tz="UTC") + elapsed).dt.tz_convert("Asia/Kolkata")
    objects = [None if time is pd.NaT else time.to_pydatetime() for time in zoned]
    days = [time and dt.date(1970, 1, 1) + dt.timedelta(time.timestamp() / 60) for time in objects]
    in_minutes = [
        elapsed,
        elapsed.astype(object),
        zoned,
        pd.DatetimeIndex(zoned),
        zoned.tolist(),
        zoned.astype(str),
        zoned.dt.tz_convert(None).dt.to_period("min"),
        objects,
        [time or "n/a" for time in objects],
        pl.Series(objects),
        pl.Series(objects).dt.convert_time_zone("UTC").dt.time(),
    ]
    in_days = [days, pl.Series(days), np.array(days, dtype="datetime64[D]"), [day and str(day) for day in days]]
    for columns, unit in [(in_minutes, 60), (in_days, 86_400)]:
        for column in columns:
            assert_array_equal(fdrkit.Session(p, column).view.x, fdrkit.Session(p, unit * minutes).view.x)


@pytest.mark.parametrize(
    "p",
    [
        [True, False],
        [0.3, True],
        [[0.3, 0.2], [np.True_, 0.1]],
        np.array([True, False]),
        np.ma.array([True, False], mask=[0, 1]),
        pd.Series([True, None], dtype="boolean"),
        pd.DataFrame({"p": [0.01, 0.2], "significant": [True, False]}),
        pl.Series([True, None]),
    ],
    ids=lambda p: type(p).__name__,
)
@pytest.mark.parametrize("call", [fdrkit.adjust, fdrkit.adapt, fdrkit.pi0, fdrkit.lfdr, fdrkit.bum, fdrkit.diagnose])
def test_booleans_are_not_p_values(call, p):
    with pytest.raises(ValueError, match="p holds booleans"):
        call(p)


def test_booleans_are_outcomes_and_weights():
    assert fdrkit.isotonic([False, True, False, True]).tolist() == [0, 0.5, 0.5, 1]
    assert fdrkit.adjust([0.01, 0.01], weights=[True, False]).tolist() == [0.01, 1]


def test_the_index_is_kept_and_matched(study):
    table = pd.DataFrame({"p": study[0], "x": study[1]}, index=[f"gene{i}" for i in range(3000)])
    result = fdrkit.adapt(table.p, table.x)
    for answer in (
        fdrkit.adjust(table.p),
        result.qvalues,
        result.lfdr,
        result.threshold,
        result.rejected(),
        result.to_frame(),
    ):
        assert answer.index.equals(table.index)
    assert fdrkit.adapt(table.p, table[["x"]].sort_values("x")).qvalues.equals(result.qvalues)
    with pytest.raises(ValueError, match="index of the covariate 'x'"):
        fdrkit.adapt(table.p, table.x.reset_index(drop=True))


def test_polars_gives_a_polars_frame(study):
    frame = fdrkit.adapt(pl.Series([None, *study[0][1:]]), pl.Series(study[1])).to_frame()
    assert isinstance(frame, pl.DataFrame) and frame["q"].null_count() == 1 and not frame["rejected"][0]


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: fdrkit.adjust([0.1, 7.3]), "7.3 at index 1 is not a p-value"),
        (lambda: fdrkit.adjust([0.1, "low"]), "p, at index 1: 'low' is not a number"),
        (lambda: fdrkit.adjust([[0.1, 0.2]], weights=[[1], [2]]), r"weights has shape \(2, 1\)"),
        (lambda: fdrkit.adapt([0.5] * 51, [*range(50), "high"]), "'x', at index 50: 'high' is not a number"),
        (lambda: fdrkit.adapt_z([True, False]), "z holds booleans"),
        (lambda: fdrkit.bonus({"a": [0.1, 2.0], "b": [True, False]}), "'b' holds booleans"),
        (lambda: fdrkit.adjust(0.1), "single float"),
        (lambda: fdrkit.adjust({0.1: 0.2}), "single dict"),
        (lambda: fdrkit.adjust([1j]), "real numbers"),
        (lambda: fdrkit.adjust([0.1], "fdr_hb"), "no method called 'fdr_hb'"),
        (lambda: fdrkit.adjust([0.1], total=-1), "total is -1"),
        (lambda: fdrkit.adapt([]), "no p-values"),
        (lambda: fdrkit.adapt([0.1, 0.9], [1]), "1 values for 2 rows"),
        (lambda: fdrkit.adapt([0.1], "baseMean"), "covariate 'x' is a single"),
        (lambda: fdrkit.adapt([0.1], [1], categorical=["y"]), "covariates are"),
        (lambda: fdrkit.adapt([0.1], alpha=5), "alpha is 5"),
        (lambda: fdrkit.adapt([0.1], seed=-1), "seed is -1"),
        (lambda: fdrkit.adapt([0.1], learner="svm"), "no learner called"),
        (lambda: fdrkit.adapt([0.1], mask="tent"), "no mask called"),
        (lambda: fdrkit.adapt([0.1]).rejected(float("nan")), "alpha is nan"),
        (lambda: fdrkit.adapt_z([1.0], se=[0.0]), "standard error"),
        (lambda: fdrkit.pi0([0.1, 0.9], confidence=0.5), "0.9, 0.95"),
        (lambda: fdrkit.isotonic([1, None]), "index 1"),
        (lambda: fdrkit.diagnose([0.1, 0.9], [1]), "1 values"),
    ],
)
def test_bad_input_is_a_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()
