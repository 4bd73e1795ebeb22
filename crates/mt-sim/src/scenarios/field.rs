//! A smoothed noise image, as in brain imaging.

use super::dependent::{SIDES, hypothesis};
use super::prior::{effect, share};
use super::several::numbered;
use crate::numeric::{gaussian, uniforms};
use crate::{Design, Generator, Parameter, Random, Regime, Sample, Scenario};

pub const SCENARIOS: &[Scenario] = &[Scenario {
    name: "smooth-field",
    about: "Gaussian-smoothed noise on a grid with balls of signal, like a brain image.",
    regime: Regime::Dependent,
    parameters: &[
        Parameter::n(2500),
        share(0.05),
        effect(2.5),
        Parameter::choice(
            "covariate",
            &["position", "useless"],
            "the grid's coordinates, or one unrelated covariate",
        ),
        SIDES,
        Parameter::count("axes", 2, [1, 3], "dimensions of the grid"),
        Parameter::real("width", 1.5, [0.1, 20.0], "standard deviation of the kernel, in cells"),
        Parameter::choice("balls", &["two", "one"], "two balls of signal, or one in the middle"),
    ],
    prepare: field,
}];

/// The first `n` cells of the smallest cube that has as many. The non-nulls are those nearest to one
/// or two points on its diagonal, so position decides the truth and there is no local fdr.
fn field(design: &Design) -> Generator {
    let (n, axes, effect) = (design.n(), design.count("axes") as u32, design.real("effect"));
    let side = (1..).find(|side: &usize| side.pow(axes) >= n).expect("some cube is large enough");
    let axis = |a: u32| (0..n).map(|i| (i / side.pow(a) % side) as f64).collect();
    let coordinates: Vec<Vec<f64>> = (0..axes).map(axis).collect();

    let centres: &[f64] = if design.choice("balls") == "one" { &[0.5] } else { &[0.3, 0.72] };
    let distance = |row: usize| {
        let to = |centre: f64| coordinates.iter().map(|x| (x[row] - centre).powi(2)).sum::<f64>();
        centres.iter().map(|centre| to(centre * side as f64)).fold(f64::INFINITY, f64::min)
    };
    let mut nearest: Vec<usize> = (0..n).collect();
    nearest.sort_by_cached_key(|&row| distance(row).to_bits());
    let mut non_null = vec![false; n];
    let signals = (design.real("share") * n as f64).round() as usize;
    nearest[..signals].iter().for_each(|&row| non_null[row] = true);

    let null = hypothesis(design);
    let (kernel, useless) = (kernel(design.real("width")), design.choice("covariate") == "useless");
    Generator::new(move |random| {
        let noise = smoothed_noise(side, axes, &kernel, random);
        let z: Vec<f64> =
            noise.iter().zip(&non_null).map(|(z, &h)| z + effect * f64::from(h)).collect();
        let p = z.iter().map(|&z| null.p_value(z, 1.0)).collect();
        let x = if useless { vec![uniforms(n, random)] } else { coordinates.clone() };
        Sample { p, non_null: non_null.clone(), covariates: numbered(x), ..Sample::default() }
            .with_z(z, null)
    })
}

/// Gaussian weights whose squares sum to 1, which keeps the variance of what they smooth.
fn kernel(width: f64) -> Vec<f64> {
    let reach = (3.0 * width).ceil() as i32;
    let weights = (-reach..=reach).map(|offset| (-0.5 * (f64::from(offset) / width).powi(2)).exp());
    let norm = weights.clone().map(|weight| weight * weight).sum::<f64>().sqrt();
    weights.map(|weight| weight / norm).collect()
}

/// White noise on a larger cube, smoothed one axis at a time down to `side`, so no edge is special.
fn smoothed_noise(side: usize, axes: u32, kernel: &[f64], random: &mut Random) -> Vec<f64> {
    let padded = side + kernel.len() - 1;
    let white: Vec<f64> = (0..padded.pow(axes)).map(|_| gaussian(random)).collect();
    (0..axes).fold(white, |field, axis| {
        let stride = side.pow(axis);
        let smooth = |slab: &[f64], cell: usize| -> f64 {
            kernel.iter().zip(slab[cell..].iter().step_by(stride)).map(|(k, z)| k * z).sum()
        };
        let slabs = field.chunks(stride * padded);
        slabs.flat_map(|slab| (0..stride * side).map(move |cell| smooth(slab, cell))).collect()
    })
}
