"""The same awkward columns give the same q-values and findings in Rust, the command and Python."""

import csv
import json
import os
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fdrkit

#: The tests of mt-cli hold Rust and the command to the same file.
AWKWARD = Path(__file__).parents[3] / "crates" / "mt-cli" / "tests" / "fixtures" / "awkward.csv"
with AWKWARD.open(newline="") as file:
    TEXT = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
P_COLUMNS = [name.removeprefix("bh_") for name in TEXT if name.startswith("bh_")]
COVARIATES = [name for name in TEXT if name.startswith("x_")]

needs_command = pytest.mark.skipif("FDR" not in os.environ, reason="set FDR to the path of the fdr command")


def containers(name):
    """The column as text, and with the types that pandas and polars give it."""
    typed = pd.read_csv(AWKWARD, keep_default_na=False, parse_dates=["x_zoned"])
    return [TEXT[name], typed[name], pl.read_csv(AWKWARD, try_parse_dates=True, infer_schema_length=None)[name]]


def in_python(call, *columns):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        answer = call(*columns)
    return answer, {str(warning.message) for warning in caught}


def in_the_command(folder, *arguments):
    out = folder / "out.csv"
    summary = json.loads(subprocess.check_output([os.environ["FDR"], *arguments, AWKWARD, "-o", out, "--json"]))
    return pl.read_csv(out, null_values="NA", infer_schema_length=None), set(summary["warnings"])


def assert_same_findings(found, expected):
    """The command may capitalise a finding, and end it with the option to use."""
    for ours, theirs in zip(sorted(map(str.lower, found)), sorted(map(str.lower, expected)), strict=True):
        assert theirs.startswith(ours)


@pytest.mark.parametrize("name", P_COLUMNS)
def test_bh_gives_the_values_of_scipy(name):
    for p in containers(name):
        expected = [float(cell or "nan") for cell in TEXT[f"bh_{name}"]]
        assert_allclose(in_python(fdrkit.adjust, p)[0], expected, rtol=1e-9)


@needs_command
@pytest.mark.parametrize("name", P_COLUMNS)
def test_adjust_agrees_with_the_command(name, tmp_path):
    table, expected = in_the_command(tmp_path, "adjust", "--p", name)
    for p in containers(name):
        q, found = in_python(fdrkit.adjust, p)
        assert_array_equal(q, table["bh_q"])
        assert_same_findings(found, expected)


@needs_command
@pytest.mark.parametrize("p, x", [("underflow", x) for x in COVARIATES] + [("counted", "x_gap"), ("rounded", "x_gap")])
def test_adapt_agrees_with_the_command(p, x, tmp_path):
    table, expected = in_the_command(tmp_path, "adapt", "--p", p, "-x", x)
    for column in containers(x):
        result, found = in_python(fdrkit.adapt, TEXT[p], {x: column})
        assert_array_equal(result.qvalues, table["adapt_q"])
        assert_same_findings(found, expected)
    assert not np.array_equal(in_python(fdrkit.adapt, TEXT[p])[0].qvalues, result.qvalues)
