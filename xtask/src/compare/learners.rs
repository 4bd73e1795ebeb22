//! Each built-in regression against the usual tool for it.

use adapt::learners::{Boost, ElasticNet, Gam, Glm, Loss, Weighted};
use anyhow::{Context, Result};
use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use ndarray::{Array1, Array2, ShapeBuilder};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::bench::Bench;
use super::peers::Language;
use super::results::{Results, agree};

type Dataset = DatasetBase<Array2<f64>, Weighted>;

#[derive(Clone, Copy)]
enum Model {
    Glm,
    Gam,
    Lasso,
    Boost,
}

/// The model, its loss, and the rows and columns of its data.
const FITS: [(Model, Loss, usize, usize); 10] = [
    (Model::Glm, Loss::Logistic, 20_000, 10),
    (Model::Glm, Loss::Logistic, 500_000, 10),
    (Model::Glm, Loss::Gamma, 20_000, 10),
    (Model::Gam, Loss::Logistic, 20_000, 3),
    (Model::Gam, Loss::Gamma, 20_000, 3),
    (Model::Lasso, Loss::Logistic, 2000, 100),
    (Model::Lasso, Loss::Logistic, 20_000, 100),
    (Model::Lasso, Loss::Gamma, 2000, 100),
    (Model::Boost, Loss::Logistic, 20_000, 10),
    (Model::Boost, Loss::Logistic, 200_000, 10),
];

pub(super) fn run(bench: &Bench) -> Result<String> {
    let mut results = Results::new();
    for (model, loss, rows, columns) in FITS {
        let (name, language, target) = match model {
            Model::Glm => ("GLM", Language::R, 2.0),
            Model::Gam => ("GAM", Language::R, 2.0),
            Model::Lasso => ("lasso", Language::R, 2.0),
            Model::Boost => ("boosting", Language::Python, 1.0),
        };
        let family = if loss == Loss::Gamma { "Gamma" } else { "logistic" };
        let data = draw(loss, bench.size(rows), columns);
        let (x, Weighted { values: y, weights }) = (&data.records, &data.targets);
        let (ours, means) = match model {
            Model::Glm => timed(bench, x, || Ok(Glm::new(loss).fit(&data)?))?,
            Model::Gam => timed(bench, x, || Ok(Gam::new(loss).fit(&data)?))?,
            Model::Lasso => timed(bench, x, || {
                ElasticNet::lasso(loss).path(&data, &penalties())?.pop().context("an empty path")
            })?,
            Model::Boost => timed(bench, x, || Ok(Boost::new(loss).fit(&data)?))?,
        };
        let inputs = [y.view(), weights.view()].into_iter().chain(x.columns());
        let inputs: Option<Vec<&[f64]>> = inputs.map(|column| column.to_slice()).collect();
        let inputs = inputs.context("the columns are not contiguous")?;
        let peers = bench.peers.time(language, &format!("{name}:{family}"), &inputs)?;
        agree((y - means).pow2().sum(), &peers, 0.05)?;
        let job = format!("{name}, {family}, {columns} columns");
        results.add(&job, x.nrows(), ours, &peers, Some(target));
    }
    Ok(format!(
        "Weighted fits from a cold start. The GAM has ten B-splines a column and chooses its own \
         smoothness. The lasso follows a path of 50 penalties. Boosting grows 100 trees of 31 \
         leaves.\n\n{results}"
    ))
}

/// The time of a fit, and the means that it gives.
fn timed<M: Send + for<'x> Predict<&'x Array2<f64>, Array1<f64>>>(
    bench: &Bench,
    x: &Array2<f64>,
    fit: impl Fn() -> Result<M> + Sync,
) -> Result<(super::bench::Timing, Array1<f64>)> {
    bench.time(fit).map(|(timing, model)| (timing, model.predict(x)))
}

/// The same as in `peers/in_memory.R`.
fn penalties() -> Vec<f64> {
    (0..50).map(|step| 0.1 * 0.9_f64.powi(step)).collect()
}

/// Uniform columns, of which the first three matter.
fn draw(loss: Loss, rows: usize, columns: usize) -> Dataset {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    let x = Array2::<f64>::from_shape_simple_fn((rows, columns).f(), || rng.r#gen());
    let response = |row: usize| {
        let mean = loss.mean((4.0 * x[[row, 0]]).sin() + 2.0 * x[[row, 1]] * x[[row, 2]] - 1.5);
        let u: f64 = rng.gen_range(f64::EPSILON..1.0);
        if loss == Loss::Gamma { -mean * u.ln() } else { f64::from(u < mean) }
    };
    let values = (0..rows).map(response).collect();
    let weights = (0..rows).map(|_| rng.gen_range(0.5..1.5)).collect();
    DatasetBase::new(x, Weighted { values, weights })
}
