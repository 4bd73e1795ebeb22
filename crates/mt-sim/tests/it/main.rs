//! Every scenario is checked against what its own description implies.

mod beyond_the_guarantee;

use mt_sim::{Design, Regime, Sample, Values, design, scenarios};

/// Every scenario at its defaults, and the settings that take another branch.
fn designs() -> Vec<Design> {
    let variants = [
        "korthauer-sine:test=t5",
        "korthauer-sine:test=t11",
        "korthauer-step:test=chi-square:covariate=useless",
        "logistic:null=point",
        "logistic:null=interval",
        "fisher:covariate=depth",
        "rank-sum:levels=3",
        "interaction:main=1",
        "interval-boundary:share=0.2",
        "block-correlated:covariate=position:sides=one",
        "shared-factors:sides=one:strength=0.5",
        "shared-factors:strength=0",
        "clusters:sides=two",
    ];
    scenarios().map(Design::new).chain(variants.map(|text| design(text).unwrap())).collect()
}

fn draw(text: &str, seed: u64) -> Sample {
    design(text).unwrap().generator().draw(seed)
}

#[test]
fn samples_are_well_formed_and_seeded_at_any_size() {
    for (design, n) in designs().into_iter().zip([1, 2, 37].into_iter().cycle()) {
        let generator = design.clone().with("n", n).unwrap().generator();
        let sample = generator.draw(1);
        assert_eq!((sample.p_values().tested(), sample.non_null.len()), (n, n), "{design}");
        for column in &sample.covariates {
            match &column.values {
                Values::Numeric(x) => assert_eq!(x.len(), n),
                Values::Categorical(x) => assert_eq!(x.len(), n),
            }
        }
        assert_eq!(sample, generator.draw(1), "{design}");
        assert!((2..20).any(|seed| generator.draw(seed) != sample), "{design}");
    }
}

#[test]
fn nulls_are_valid_and_the_local_fdr_is_calibrated() {
    for design in designs() {
        // Independent copies of a small sample keep the standard errors right under dependence.
        let n = if design.scenario().regime == Regime::Dependent { 1 } else { 2000 };
        let design = design.clone().with("block", 1).unwrap_or(design).with("n", n).unwrap();
        let generator = design.generator();
        let samples: Vec<Sample> = (0..120_000 / n).map(|seed| generator.draw(seed)).collect();

        let rows = || samples.iter().flat_map(|s| s.p.iter().zip(&s.non_null));
        let nulls: Vec<f64> = rows().filter(|(_, h)| !**h).map(|(&p, _)| p).collect();
        for level in [0.01, 0.1, 0.5] {
            let expected = level * nulls.len() as f64;
            let found = nulls.iter().filter(|&&p| p <= level).count() as f64;
            assert!(found < expected + 4.0 * expected.sqrt(), "{design}: {found} below {level}");
        }

        // In each band of the local fdr: nulls minus their expectation, and its variance.
        let mut bands = [(0.0, 1.0); 5];
        for sample in &samples {
            for (&lfdr, &non_null) in sample.lfdr.iter().flatten().zip(&sample.non_null) {
                assert!((0.0..=1.0).contains(&lfdr), "{design}: local fdr {lfdr}");
                let band = &mut bands[(lfdr * 4.999) as usize];
                *band = (band.0 + f64::from(!non_null) - lfdr, band.1 + lfdr * (1.0 - lfdr));
            }
        }
        // Some 200 bands are compared, hence more than the usual three standard errors.
        for (excess, variance) in bands {
            assert!(excess.abs() < 4.5 * f64::sqrt(variance), "{design}: {bands:?}");
        }
    }
}

#[test]
fn the_share_of_non_nulls_is_the_one_asked_for() {
    for name in
        ["dense", "korthauer-cubic", "korthauer-cosine", "interaction", "category", "fisher"]
    {
        let pi0 = draw(&format!("{name}:n=40000:share=0.2"), 3).pi0();
        assert!((pi0 - 0.8).abs() < 0.008, "{name}: {pi0}");
    }
    assert_eq!(draw("all-null", 0).pi0(), 1.0);
    assert_eq!(draw("dense:share=1", 0).pi0(), 0.0);
}

#[test]
fn neighbours_have_the_correlation_asked_for() {
    for text in ["block-correlated:block=2", "autocorrelated"] {
        let z = draw(&format!("{text}:n=40000:share=0:rho=0.6"), 0).statistics.unwrap().z;
        let rho = z.chunks(2).map(|pair| pair[0] * pair[1]).sum::<f64>() / 20_000.0;
        assert!((rho - 0.6).abs() < 0.04, "{text}: {rho}");
    }
}

#[test]
fn a_smooth_field_has_unit_variance_and_a_gaussian_correlation_along_each_axis() {
    for (axes, side) in [(2, 300usize), (3, 50)] {
        let text = format!("smooth-field:share=0:width=1:axes={axes}:n={}", side.pow(axes));
        let z = draw(&text, 0).statistics.unwrap().z;
        for (axis, lag) in (0..axes).flat_map(|axis| [(axis, 0), (axis, 1), (axis, 2)]) {
            let stride = side.pow(axis);
            let rows = (0..z.len()).filter(|row| row / stride % side + lag < side);
            let products: Vec<f64> = rows.map(|row| z[row] * z[row + lag * stride]).collect();
            let found = products.iter().sum::<f64>() / products.len() as f64;
            // Two kernels of width 1 convolve to a Gaussian of variance 2.
            let expected = (-((lag * lag) as f64) / 4.0).exp();
            assert!((found - expected).abs() < 0.06, "{text}, axis {axis}, lag {lag}: {found}");
        }
    }
    assert_eq!(draw("smooth-field:share=0.25", 0).pi0(), 0.75);
}

#[test]
fn one_ball_of_signal_lies_in_the_middle_of_the_field() {
    // Five cells of a grid of 10 by 10: (5, 5) and its four neighbours.
    let non_null = draw("smooth-field:n=100:share=0.05:balls=one", 0).non_null;
    let rows: Vec<usize> = (0..100).filter(|&row| non_null[row]).collect();
    assert_eq!(rows, [45, 54, 55, 56, 65]);
}

#[test]
fn the_oracle_rejects_while_the_running_mean_allows() {
    let sample = Sample { lfdr: Some(vec![0.5, 0.0, 0.25, 0.125]), ..Sample::default() };
    assert_eq!(sample.oracle_q_values().unwrap(), [0.21875, 0.0, 0.125, 0.0625]);
    assert_eq!(sample.oracle(0.125).unwrap(), [false, true, true, true]);
}

#[test]
fn a_design_prints_as_it_is_read() {
    let text = design("sparse:covariate=useless:n=1e4:effect=3").unwrap().to_string();
    assert_eq!(text, "sparse:n=10000:covariate=useless");
    assert_eq!(design(&text).unwrap().to_string(), text);
}

#[test]
fn errors_list_the_choices() {
    for (text, expected) in [
        ("sine", "korthauer-sine"),
        ("sparse:size=3", "n, share, effect, covariate, slope"),
        ("sparse:covariate=none", "one of informative, useless"),
        ("sparse:n=2.5", "a whole number from 1"),
        ("sparse:share=nan", "a number from 0 to 1"),
        ("sparse:share", "a number from 0 to 1"),
    ] {
        let message = design(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
