import os
import pickle
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import norm
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

import fdrkit

pytestmark = pytest.mark.filterwarnings("error::fdrkit.FdrWarning")


def assert_beats_bh(result, study):
    p, _, signal = study
    rejected, bh = result.rejected(0.1), fdrkit.adjust(p) <= 0.1
    assert (rejected & signal).sum() > 1.3 * (bh & signal).sum()
    assert (rejected & ~signal).sum() < 0.2 * rejected.sum()


def test_the_answers_agree_with_each_other(bottomly):
    p = bottomly.pvalue
    result = fdrkit.adapt(p, bottomly.log10_mean_count, alpha=0.1)
    assert result.rejected().sum() > 1584  # BH's count, from R's p.adjust.
    assert_array_equal(result.rejected(), p <= result.threshold)
    assert_array_equal(result.rejected(0.01), p <= result.threshold_at(0.01))
    assert_array_equal(result.rejected(0.01), result.qvalues <= 0.01)
    assert result.lfdr.between(0, 1).all() and result.importance == {"log10_mean_count": 1.0}
    assert list(result.to_frame()) == ["p", "q", "lfdr", "threshold", "rejected"]
    assert f"{result.rejected().sum():,} discoveries among 13,932 tests at FDR 0.1" in repr(result)


@pytest.mark.skipif("FDR" not in os.environ, reason="set FDR to the path of the fdr command")
def test_the_command_line_gives_the_same_q_values(bottomly, bottomly_path, tmp_path):
    out = tmp_path / "out.csv"
    subprocess.run([os.environ["FDR"], "adapt", bottomly_path, "-x", "log10_mean_count", "-o", out], check=True)
    theirs = pl.read_csv(out)["adapt_q"]
    assert_array_equal(fdrkit.adapt(bottomly.pvalue, bottomly.log10_mean_count).qvalues, theirs)


@pytest.mark.parametrize("name", ["auto", "glm", "gam", "lasso", "elastic-net", "boost", "forest", "gmm", "adapt2018"])
def test_built_in_learners(study, name):
    assert_beats_bh(fdrkit.adapt(*study[:2], learner=name), study)


@pytest.mark.parametrize(
    "estimator",
    [
        HistGradientBoostingRegressor(max_iter=20, max_depth=2, learning_rate=0.2),
        make_pipeline(SplineTransformer(), LinearRegression()),  # It takes no weights.
        LogisticRegression(),
    ],
    ids=["boosted", "pipeline", "classifier"],
)
def test_scikit_learn_drives_adapt(study, estimator):
    before = pickle.dumps(estimator)
    result = fdrkit.adapt(*study[:2], learner=estimator)
    assert_beats_bh(result, study)
    assert type(estimator).__name__ in " ".join(result.choices) and pickle.dumps(estimator) == before


def test_a_function_drives_adapt(study):
    result = fdrkit.adapt(*study[:2], learner=lambda view: np.log(view.masked) - 12 * (view.x[view.hidden, 0] > 0.75))
    assert_beats_bh(result, study)


def test_the_view_shows_neither_colours_nor_the_input_order(study):
    p, x, _ = study
    view = fdrkit.Session(p, x, mask="classic").view
    assert np.isnan(view.p[view.hidden]).all() and view.red + view.blue == len(view.hidden)
    assert (view.red, view.blue) == ((p <= 0.45).sum(), (p >= 0.55).sum())
    order = np.argsort(p)
    mirrored = fdrkit.Session(1 - p[order], x[order], mask="classic").view
    assert_array_equal(mirrored.x[mirrored.hidden], view.x[view.hidden])


class Broken(Exception):
    pass


class BrokenEstimator(LinearRegression):
    def predict(self, x):
        raise Broken


def broken_function(view):
    raise Broken


@pytest.mark.parametrize("learner", [BrokenEstimator(), broken_function])
def test_a_learners_exception_passes_through_and_reveals_nothing(study, learner):
    with pytest.raises(Broken):
        fdrkit.adapt(*study[:2], learner=learner)
    session = fdrkit.Session(*study[:2])
    hidden = session.view.hidden
    with pytest.raises(Broken):
        session.finish(learner)
    assert_array_equal(session.view.hidden, hidden)
    assert_beats_bh(session.finish("auto"), study)


def test_unusable_learners_are_refused(study):
    with pytest.raises(ValueError, match="1 scores for"):
        fdrkit.adapt(*study[:2], learner=lambda view: [1.0])
    with pytest.raises(TypeError, match="give an instance"):
        fdrkit.adapt(*study[:2], learner=LinearRegression)


def test_steps_give_the_same_result_as_one_call(study):
    session = fdrkit.Session(*study[:2])
    while session.step():
        pass
    assert session.settled
    assert_array_equal(session.finish().qvalues, fdrkit.adapt(*study[:2]).qvalues)
    with pytest.raises(ValueError, match="finished"):
        session.step()


def test_a_session_by_hand(study):
    session = fdrkit.Session(*study[:2], mask="classic")
    view = session.view
    session.reveal(view.hidden[view.x[view.hidden, 0] < 0.7])
    session.lower_threshold(0.3)
    view = session.view
    assert view.masked.max() <= 0.3 and view.x[view.hidden].min() >= 0.7
    assert session.run_until(0.1, "glm") and session.view.fdp <= 0.1
    red = session.view.red
    assert session.finish().rejected(0.1).sum() == red


def test_a_revealing_covariate_is_refused_unless_allowed(study):
    with pytest.raises(ValueError, match="gives away"):
        fdrkit.adapt(study[0], study[0])
    with pytest.warns(fdrkit.FdrWarning, match="give away"):
        fdrkit.adapt(study[0], study[0], allow_revealing_covariates=True)


def test_z_values(study):
    p, x, _ = study
    z = norm.isf(p)
    assert_beats_bh(fdrkit.adapt_z(2 * z, x, se=np.full(len(z), 2), null="one-sided"), study)
    assert fdrkit.adapt_z(z, x).to_frame().p.to_numpy() == pytest.approx(2 * norm.sf(abs(z)))
    assert fdrkit.adapt_z(z, x, null=3.0).rejected(0.1).sum() == 0


def test_reports(study, tmp_path):
    p = pd.Series(study[0], index=[f"<b>{i}" for i in range(3000)])
    for result in (fdrkit.pi0(p, "null-only"), fdrkit.adapt(p, {"<i>": study[1]})):
        result.report(tmp_path / "report.html")
        assert all(ElementTree.fromstring(svg).tag.endswith("svg") for svg in result.figures().values())
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"&lt;b&gt;{np.argmin(study[0])}<" in html and "<i>" not in html
    assert os.listdir(tmp_path) == ["report.html"]


@pytest.fixture
def clustered():
    """A table whose nulls share half their variance within each gene."""
    random = np.random.default_rng(1)
    gene = np.arange(3000) // 20
    z = (random.normal(size=150)[gene] + random.normal(size=3000)) / np.sqrt(2) + 3 * (random.random(3000) < 0.1)
    return pd.DataFrame({"p": norm.sf(z), "x": random.random(3000), "gene": pd.Categorical(gene)})


@pytest.mark.parametrize("learner", ["auto", "glm", LinearRegression()])
def test_dependence_heads_the_result(clustered, learner):
    result = fdrkit.adapt(clustered.p, clustered[["x", "gene"]], learner=learner)
    assert repr(result).splitlines()[1].startswith("  dependence: Tests in the same level of gene")
    assert len(result.dependence) == 1 and result.importance["gene"] == 0


def test_the_textbook_procedure_is_there_on_request(bottomly):
    p, x = bottomly.pvalue, bottomly.log10_mean_count
    textbook = fdrkit.adapt(p, x, assume_independent=True)
    assert textbook.rejected().sum() >= 0.97 * 1605 > fdrkit.adapt(p, x).rejected().sum()  # adaptMT's count.
    assert "assumed independent" in repr(textbook)
    assert_array_equal(fdrkit.Session(p, x, assume_independent=True).finish().qvalues, textbook.qvalues)


def test_blocks_are_labels_or_a_column_of_x(clustered):
    p, x, gene = clustered.p, clustered[["x"]], clustered.gene
    result = fdrkit.adapt(p, x, block=gene)
    assert "each of the 150 blocks" in result.dependence[0]
    for same in (
        fdrkit.adapt(p, clustered[["x", "gene"]], block="gene"),
        fdrkit.adapt(p, x, block=np.arange(3000) // 20),
        fdrkit.adapt(p, x, block=gene.sample(frac=1, random_state=0)),
        fdrkit.Session(p, x, block=list(gene)).finish(),
    ):
        assert_array_equal(same.qvalues, result.qvalues)
    assert fdrkit.adapt_z(norm.isf(p), x, null="one-sided", block=gene).dependence == result.dependence


@pytest.mark.parametrize(
    ("block", "message"),
    [("locus", "columns of x are"), ([1, 2], "2 values for 3000"), (np.zeros(3000), "same block"), (5, "one label")],
)
def test_bad_blocks_are_explained(clustered, block, message):
    with pytest.raises(ValueError, match=message):
        fdrkit.adapt(clustered.p, clustered[["x"]], block=block)
