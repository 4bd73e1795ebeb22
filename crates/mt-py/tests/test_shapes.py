"""P-values that come as a matrix, or with more axes."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import false_discovery_control

import fdrkit


@pytest.mark.parametrize("shape", [(3000, 1), (1, 3000), (50, 60), (10, 15, 20)])
def test_answers_keep_the_shape(study, shape):
    p, x, _ = study
    # Fortran order shows a cell that is taken by its place in memory.
    shaped, covariate = np.asfortranarray(p.reshape(shape)), x.reshape(shape)
    assert_allclose(fdrkit.adjust(shaped), false_discovery_control(p).reshape(shape), rtol=1e-12)
    assert_array_equal(fdrkit.adjust(shaped, weights=covariate), fdrkit.adjust(p, weights=x).reshape(shape))
    assert_array_equal(fdrkit.lfdr(shaped), fdrkit.lfdr(p).reshape(shape))
    assert fdrkit.pi0(shaped).pi0 == fdrkit.pi0(p).pi0
    expected = fdrkit.adapt(p, x).qvalues
    for table in (covariate, {"x": covariate}, covariate[..., None], x):
        result = fdrkit.adapt(shaped, table)
        assert_array_equal(result.qvalues, expected.reshape(shape))
    assert result.rejected().shape == shape
    assert result.to_frame().q[tuple(length - 1 for length in shape)] == expected[-1]


def test_a_frame_keeps_its_labels_and_is_matched_by_them(study):
    labels = [f"gene{i}" for i in range(1000)], ["liver", "lung", "skin"]
    p, x = (pd.DataFrame(values.reshape(1000, 3), *labels) for values in study[:2])
    expected = pd.DataFrame(fdrkit.adapt(*study[:2]).qvalues.reshape(1000, 3), *labels)
    result = fdrkit.adapt(p, x.iloc[::-1, ::-1])
    assert result.qvalues.equals(expected)
    assert result.to_frame().q["gene7", "lung"] == expected.lung["gene7"]
    assert fdrkit.adapt(p[["lung"]], x.lung[::-1]).qvalues.lung.equals(fdrkit.adapt(p.lung, x.lung).qvalues)


@pytest.mark.parametrize("triangles", ["both", "upper", "lower"])
def test_a_symmetric_matrix_has_a_test_for_each_pair(triangles):
    pairs, upper = np.random.default_rng(0).uniform(size=190) ** 2, np.triu_indices(20, 1)
    p = np.full((20, 20), np.nan)
    np.fill_diagonal(p, 0)
    if triangles != "lower":
        p[upper] = pairs
    if triangles != "upper":
        p.T[upper] = pairs
    with pytest.warns(fdrkit.FdrWarning, match="each distinct pair"):
        q, result = fdrkit.adjust(p), fdrkit.adapt(p)
    assert_allclose(q[upper], false_discovery_control(pairs), rtol=1e-12)
    assert_array_equal(q, q.T)
    assert np.isnan(q.diagonal()).all() and not result.rejected().diagonal().any()
    assert_array_equal(result.qvalues[upper], fdrkit.adapt(pairs).qvalues)


def test_a_square_frame_is_matched_by_its_labels():
    p = pd.DataFrame([[0, 0.01, 0.5], [0.01, 0, 0.04], [0.5, 0.04, 0]], list("abc"), list("abc")).loc[list("bca")]
    with pytest.warns(fdrkit.FdrWarning, match="each distinct pair"):
        q = fdrkit.adjust(p)
    assert_allclose(q.sort_index(), [[np.nan, 0.03, 0.5], [0.03, np.nan, 0.06], [0.5, 0.06, np.nan]], rtol=1e-12)


def test_a_triangle_of_zeros_is_a_filler():
    with pytest.warns(fdrkit.FdrWarning, match="the upper triangle"):
        q = fdrkit.adjust(np.triu([[1, 0.01, 0.5], [1, 1, 0.04], [1, 1, 1]], 1))
    assert_allclose(q, [[np.nan, 0.03, 0.5], [np.nan, np.nan, 0.06], [np.nan] * 3], rtol=1e-12)


def test_a_density_is_evaluated_where_it_is_asked(study):
    fit, grid = fdrkit.bum(study[0]), np.arange(100).reshape(10, 10) / 100
    assert_allclose(fit.cdf(grid), fit.weight * grid + (1 - fit.weight) * grid**fit.shape, rtol=1e-12)
