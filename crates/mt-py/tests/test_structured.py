import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2, norm

import fdrkit


def p_values(signal):
    return norm.sf(np.random.default_rng(0).normal(size=len(signal)) + 2.5 * signal)


@pytest.mark.parametrize("shape", ["convex", "box"])
def test_star_finds_a_region(shape):
    x = np.indices((30, 30)).reshape(2, -1).T
    signal = (np.abs(x - 12) <= 5).all(axis=1)
    result = fdrkit.star(p_values(signal), x, shape=shape, alpha=0.1)
    rejected = result.rejected()
    assert rejected[signal].mean() > 0.8 and rejected[~signal].mean() < 0.05
    if shape == "box":
        assert rejected.sum() == np.prod(np.ptp(x[rejected], axis=0) + 1)
    assert repr(result).startswith(f"STAR: {rejected.sum()} discoveries") and result.figures()


@pytest.mark.parametrize("shape", ["tree", "strong", "weak"])
def test_star_keeps_a_hierarchy_given_by_position_or_by_label(shape):
    children = np.arange(1, 511)
    edges = np.column_stack([(children - 1) // 2, children])
    p = p_values(np.arange(511) < 63)
    rejected = fdrkit.star(p, edges=edges, shape=shape).rejected(0.1)
    assert rejected[:63].mean() > 0.8 and (rejected[edges[:, 0]] >= rejected[children]).all()

    labelled = pd.DataFrame(edges, columns=["parent", "child"]).map("n{}".format)[["child", "parent"]]
    result = fdrkit.star(pd.Series(p).rename("n{}".format), edges=labelled, shape=shape)
    assert_array_equal(result.rejected(0.1), rejected)
    assert result.to_frame().index[0] == "n0" and result.figures()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({}, "either x"),
        ({"edges": [(0, 1), (1, 0)]}, "cycle"),
        ({"edges": [(0, 5)]}, "'5'"),
        ({"edges": [0, 1]}, "pair for each edge"),
        ({"edges": [(0, 1)], "shape": "box"}, "choose from tree"),
    ],
)
def test_star_refuses_bad_structures(arguments, message):
    with pytest.raises(ValueError, match=message):
        fdrkit.star([0.01, 0.9], **arguments)


@pytest.fixture
def z():
    """Ten z-scores for each test, all shifted a little in the first 300 tests."""
    return np.random.default_rng(0).normal(size=(3000, 10)) + 0.9 * (np.arange(3000) < 300)[:, None]


def test_bonus_learns_the_direction_and_beats_chi_square(z):
    result = fdrkit.bonus(z, alpha=0.1)
    p = result.to_frame().chi_square_p
    assert_allclose(p, chi2.sf((z**2).sum(axis=1), 10), rtol=1e-4)
    assert result.rejected()[:300].sum() > 1.3 * (fdrkit.adjust(p) <= 0.1)[:300].sum()
    assert abs(result.directions[0].sum()) > 0.9 * np.sqrt(10) and result.figures()
    for same in (np.asfortranarray(z), z.tolist(), pd.DataFrame(z), pl.DataFrame(z)):
        assert_array_equal(fdrkit.bonus(same).qvalues, result.qvalues)


def test_bonus_matches_a_covariance_by_label(z):
    scales = np.arange(1.0, 11.0)
    frame = pd.DataFrame(z * scales, columns=list("abcdefghij"))
    covariance = pd.DataFrame(np.diag(scales**2), index=frame.columns, columns=frame.columns)
    result = fdrkit.bonus(frame, covariance=covariance.iloc[::-1, ::-1], rank=1)
    assert_allclose(result.to_frame().chi_square_p, chi2.sf((z**2).sum(axis=1), 10), rtol=1e-4)
    header_only = covariance.iloc[::-1, ::-1].reset_index(drop=True)
    assert_array_equal(fdrkit.bonus(frame, covariance=header_only, rank=1).qvalues, result.qvalues)
    with pytest.raises(ValueError, match="no row and column for 'j'"):
        fdrkit.bonus(frame, covariance=header_only.rename(columns={"j": "k"}))
    with pytest.raises(ValueError, match="covariance"):
        fdrkit.bonus(frame, covariance=np.eye(3))


def test_bonus_refuses_settings_that_it_cannot_follow(z: np.ndarray) -> None:
    with pytest.raises(ValueError, match="rank is 11"):
        fdrkit.bonus(z, rank=11)
    with pytest.raises(ValueError, match="choose from storey, bh"):
        fdrkit.bonus(z, estimate="by")


def test_star_refuses_correlated_neighbours_unless_independence_is_assumed() -> None:
    z = np.convolve(np.random.default_rng(0).normal(size=2003), np.full(4, 0.5), mode="valid")
    p, position = norm.sf(z), np.arange(2000)
    with pytest.raises(ValueError, match="patches"):
        fdrkit.star(p, position, shape="box")
    with pytest.warns(fdrkit.FdrWarning):
        assert "assumption" in fdrkit.star(p, position, shape="box", assume_independent=True).findings


def test_bonus_refuses_copies_unless_independence_is_assumed() -> None:
    z = np.random.default_rng(0).normal(size=(500, 3)).repeat(2, axis=0)
    with pytest.raises(ValueError, match="copies"):
        fdrkit.bonus(z)
    with pytest.warns(fdrkit.FdrWarning):
        assert "dependent" in fdrkit.bonus(z, assume_independent=True).findings


def test_bonus_finds_the_step_of_rounded_statistics() -> None:
    z = np.random.default_rng(0).normal(size=(500, 2))
    z[:, 0] = z[:, 0].round(1)
    assert fdrkit.bonus(z).rounding == [0.1, None]
