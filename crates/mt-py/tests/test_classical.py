import doctest

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control, norm
from sklearn.isotonic import IsotonicRegression

import fdrkit

# Evenly spaced nulls and signals. The values expected of them are from R's qvalue and ClassComparison.
FORMULA = np.concatenate([(np.arange(160) + 0.5) / 160, ((np.arange(40) + 0.5) / 40) ** 4])


def test_docstring_examples():
    outcome = doctest.testmod(fdrkit._classical)
    assert outcome.attempted > 0 and outcome.failed == 0


@pytest.mark.parametrize("method", ["bh", "by"])
def test_adjust_matches_scipy(study, method):
    assert_allclose(fdrkit.adjust(study[0], method), false_discovery_control(study[0], method=method), rtol=1e-12)


def test_adjust_with_a_total_or_weights():
    assert_allclose(fdrkit.adjust([1e-12, 1e-11, 1e-9], total=5e9), [0.005, 0.025, 1])
    assert_allclose(fdrkit.adjust([0.03, 0.4], weights=[3, 1]), [0.04, 0.8])
    assert fdrkit.adjust([]).shape == (0,)


def test_a_cut_list_draws_a_warning_or_a_refusal():
    cut = (np.arange(500) + 0.5) / 1000
    with pytest.warns(fdrkit.FdrWarning, match="cut off") as caught:
        fdrkit.adjust(cut)
    assert caught[0].filename == __file__
    for refuse in (fdrkit.adapt, fdrkit.pi0, fdrkit.bum, lambda p: fdrkit.adjust(p, "storey")):
        with pytest.raises(ValueError, match="cut off"):
            refuse(cut)
    assert fdrkit.diagnose(cut).shape == "cut-off"


def test_pi0():
    result = fdrkit.pi0(FORMULA)
    assert list(result.estimates) == list(result.to_frame().index) == ["null-only", "bum", "patra-sen"]
    assert float(result) == pytest.approx(0.86)
    assert result["bum"].pi0 == pytest.approx(0.847673, rel=1e-4)
    assert result["patra-sen"].lower is None and "at most" in repr(result)
    assert fdrkit.pi0(FORMULA, "smoother").pi0 == pytest.approx(0.8681933, rel=1e-4)
    assert fdrkit.pi0(FORMULA, confidence=0.99)["null-only"].lower < result["null-only"].lower


@pytest.mark.parametrize("algorithm", ["quasi-newton", "em"])
def test_bum(algorithm):
    fit = fdrkit.bum(FORMULA, algorithm=algorithm)
    assert (fit.shape, fit.weight) == pytest.approx((0.256736, 0.795057), rel=1e-3)
    assert fit.density(1.0) == pytest.approx(fit.pi0)
    assert_allclose(fit.lfdr(FORMULA) * fit.density(FORMULA), fit.pi0)
    cutoff = fit.cutoff(0.1)
    assert fit.pi0 * cutoff / fit.cdf(cutoff) == pytest.approx(0.1)
    low, high = fit.interval()
    assert low < fit.pi0 < high and fit.boundary is None and fit.standard_errors["pi0"] > 0


def test_lfdr_is_near_the_truth():
    quantiles = lambda n: norm.ppf((np.arange(n) + 0.5) / n)  # noqa: E731
    z = np.concatenate([quantiles(9000), quantiles(1000) + 3])
    truth = 0.9 * norm.pdf(z) / (0.9 * norm.pdf(z) + 0.1 * norm.pdf(z - 3))
    assert np.abs(fdrkit.lfdr(norm.sf(z)) - truth).mean() < 0.02


@pytest.mark.parametrize("increasing", [True, False])
def test_isotonic_matches_scikit_learn(increasing):
    random = np.random.default_rng(0)
    x, y, weights = random.integers(50, size=300), random.normal(size=300), random.uniform(size=300)
    theirs = IsotonicRegression(increasing=increasing, y_min=-0.1, y_max=0.3)
    ours = {"increasing": increasing, "bounds": (-0.1, 0.3)}
    assert_allclose(fdrkit.isotonic(y, weights, x=x, **ours), theirs.fit_transform(x, y, sample_weight=weights))
    assert_allclose(fdrkit.isotonic(y, weights, **ours), theirs.fit_transform(np.arange(300), y, sample_weight=weights))


def test_diagnose_judges_each_covariate(study):
    p, x, _ = study
    diagnosis = fdrkit.diagnose(p, pd.DataFrame({"good": x, "noise": np.arange(len(p)) % 7}))
    assert "looks informative" in diagnosis.covariates["good"] and "no sign" in diagnosis.covariates["noise"]
    assert {"histogram", "strata-2"} <= set(diagnosis.figures())
