use bonus::{Bonus, Error, Random};
use mt_sim::Sample;
use ndarray::{Array2, ArrayView2};
use rand::{Rng, SeedableRng};

pub fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn gaussian(random: &mut Random) -> f64 {
    random.sample(rand_distr::StandardNormal)
}

/// Standard normal rows, with `mean(row, column)` added.
pub fn normal_rows(
    shape: (usize, usize),
    seed: u64,
    mean: impl Fn(usize, usize) -> f64,
) -> Array2<f64> {
    let random = &mut random(seed);
    Array2::from_shape_fn(shape, |(row, column)| gaussian(random) + mean(row, column))
}

pub fn draw(design: &str, seed: u64) -> Sample {
    mt_sim::design(design).unwrap().generator().draw(seed)
}

pub fn vectors(sample: &Sample) -> ArrayView2<'_, f64> {
    let vectors = sample.vectors.as_ref().unwrap();
    ArrayView2::from_shape((sample.p.len(), vectors.dimension), &vectors.values).unwrap()
}

/// Whether each row is rejected. None is if the rows are refused for contradicting the assumptions.
pub fn rejected(bonus: &Bonus, x: ArrayView2<f64>, alpha: f64) -> Vec<bool> {
    match bonus.run(x) {
        Ok(fit) => fit.rejected(alpha),
        Err(Error::Dependent(_) | Error::NullMismatch { .. }) => vec![false; x.nrows()],
        Err(error) => panic!("{error}"),
    }
}
