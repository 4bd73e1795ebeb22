//! Where the signal lies in each kind of matrix, and the covariates that a method is given.

use std::f64::consts::TAU;
use std::sync::Arc;

use mt_io::Kind;
use mt_sim::{Column, Generator, Null, Sample};
use rand::Rng;

use super::codes_by_appearance;
use super::contrast::Noise;
use super::matrix::quantile;

// The effects are shifts of the z-value. They leave BH a power of about a quarter to three
// quarters, so that a method can visibly gain or lose.

/// The effects in the least and the most expressed gene.
const GENE_EFFECTS: [f64; 2] = [2.0, 3.5];
const GENOME_EFFECT: f64 = 3.0;
const IMAGE_EFFECT: f64 = 2.5;

/// The quantile of each axis at which the ball is centred: inside the brain, but off its middle.
const BALL_CENTRE: f64 = 0.35;

/// One channel in so many responds, so that the channel is worth knowing.
const CHANNEL_STRIDE: u32 = 3;

/// The time points of an epoch. The response is centred in it.
const EPOCH: f64 = 256.0;

/// What the features of a matrix are.
#[derive(Clone, Copy)]
pub enum Layout {
    /// The share and the size of effects rise with the rank of mean expression.
    Genes,
    /// Sites in order, along which the share of non-nulls follows one period of a sine.
    Genome,
    /// The non-nulls fill a ball.
    Voxels,
    /// Time points of EEG channels. The non-nulls fill a window in some of the channels.
    Channels,
}

/// What is added to the noise, row by row.
pub struct Signal {
    /// The probability of being non-null.
    priors: Vec<f64>,
    /// The shift of a non-null's z-value.
    effects: Vec<f64>,
    covariates: Vec<Column>,
}

impl Layout {
    /// The label columns that [`signal`](Self::signal) needs.
    pub fn labels(self) -> &'static [(&'static str, Kind)] {
        match self {
            Self::Genes | Self::Genome => &[],
            Self::Voxels => &[("x", Kind::Numbers), ("y", Kind::Numbers), ("z", Kind::Numbers)],
            Self::Channels => &[("time", Kind::Numbers), ("channel", Kind::Labels)],
        }
    }

    /// Signal in about this `share` of the features.
    pub fn signal(self, means: &[f64], labels: &[mt_io::Column], share: f64) -> Signal {
        match self {
            Self::Genes => genes(means, share),
            Self::Genome => genome(means.len(), share),
            Self::Voxels => ball(labels, share),
            Self::Channels => window(&labels[0].values, codes_by_appearance(&labels[1]), share),
        }
    }
}

impl Signal {
    /// Two-sided z-tests.
    pub fn added_to(self, noise: Arc<Noise>) -> Generator {
        Generator::new(move |random| {
            let null_z = noise.draw(random);
            let non_null: Vec<bool> =
                self.priors.iter().map(|&prior| random.gen_bool(prior)).collect();
            let z = |row: usize| null_z[row] + self.effects[row] * f64::from(non_null[row]);
            let p = (0..null_z.len()).map(|row| Null::Point.p_value(z(row), 1.0)).collect();
            Sample { p, non_null, covariates: self.covariates.clone(), ..Sample::default() }
        })
    }
}

fn genes(means: &[f64], share: f64) -> Signal {
    let ranks = relative_ranks(means);
    let [least, most] = GENE_EFFECTS;
    Signal {
        priors: ranks.iter().map(|rank| 2.0 * share * rank).collect(),
        effects: ranks.iter().map(|rank| least + (most - least) * rank).collect(),
        covariates: vec![Column::numeric("mean", means.to_vec())],
    }
}

fn genome(n: usize, share: f64) -> Signal {
    let positions: Vec<f64> = (0..n).map(|row| row as f64 / n as f64).collect();
    Signal {
        priors: positions.iter().map(|position| share * (1.0 + (TAU * position).sin())).collect(),
        effects: vec![GENOME_EFFECT; n],
        covariates: vec![Column::numeric("position", positions)],
    }
}

fn ball(axes: &[mt_io::Column], share: f64) -> Signal {
    let n = axes[0].values.len();
    let mut squared_distances = vec![0.0; n];
    for axis in axes {
        let centre = quantile(axis.values.clone(), BALL_CENTRE);
        for (sum, coordinate) in squared_distances.iter_mut().zip(&axis.values) {
            *sum += (coordinate - centre).powi(2);
        }
    }
    let ranks = relative_ranks(&squared_distances);
    Signal {
        priors: ranks.iter().map(|&rank| f64::from(rank < share)).collect(),
        effects: vec![IMAGE_EFFECT; n],
        covariates: axes.iter().map(|x| Column::numeric(&x.name, x.values.clone())).collect(),
    }
}

fn window(times: &[f64], channels: Vec<u32>, share: f64) -> Signal {
    let width = share * EPOCH * f64::from(CHANNEL_STRIDE);
    let responds = |(time, channel): (&f64, &u32)| {
        (time - EPOCH / 2.0).abs() < width / 2.0 && channel.is_multiple_of(CHANNEL_STRIDE)
    };
    Signal {
        priors: times.iter().zip(&channels).map(responds).map(f64::from).collect(),
        effects: vec![IMAGE_EFFECT; times.len()],
        covariates: vec![
            Column::numeric("time", times.to_vec()),
            Column::categorical("channel", channels),
        ],
    }
}

/// `(rank - 1/2) / n`, where tied values share their mean rank.
fn relative_ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let relative_rank = |value: &f64| {
        let below = sorted.partition_point(|other| other < value);
        let up_to = sorted.partition_point(|other| other <= value);
        (below + up_to) as f64 / (2 * values.len()) as f64
    };
    values.iter().map(relative_rank).collect()
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn non_null_rows(signal: &Signal) -> Vec<usize> {
        (0..signal.priors.len()).filter(|&row| signal.priors[row] == 1.0).collect()
    }

    #[test]
    fn signal_in_genes_rises_with_the_rank_of_the_mean() {
        // The ranks are 4, 1, 2.5 and 2.5.
        let signal = genes(&[900.0, 5.0, 20.0, 20.0], 0.25);
        assert_eq!(signal.priors, [0.4375, 0.0625, 0.25, 0.25]);
        assert_eq!(signal.effects, [3.3125, 2.1875, 2.75, 2.75]);
    }

    #[test]
    fn signal_in_a_genome_rises_and_falls_once() {
        for (found, expected) in genome(4, 0.05).priors.into_iter().zip([0.05, 0.1, 0.05, 0.0]) {
            assert_relative_eq!(found, expected, max_relative = 1e-12);
        }
    }

    #[test]
    fn signal_in_images_fills_a_ball_or_a_window() {
        // The centre of 0 to 20 is 7.
        let axis =
            mt_io::Column { values: (0..=20).map(f64::from).collect(), ..Default::default() };
        assert_eq!(non_null_rows(&ball(std::slice::from_ref(&axis), 0.15)), [6, 7, 8]);
        assert!(non_null_rows(&ball(&[axis], 0.0)).is_empty());

        // The window is 128 ± 19.2.
        let times = [108.0, 109.0, 147.0, 148.0, 128.0, 128.0];
        assert_eq!(non_null_rows(&window(&times, vec![0, 0, 0, 0, 1, 3], 0.05)), [1, 2, 5]);
    }
}
