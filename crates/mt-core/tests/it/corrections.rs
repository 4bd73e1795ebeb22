use approx::assert_relative_eq;
use mt_core::{Adjusted, Correction, Error, Outcome, PValues, Prob, WeightedBh, bh};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn family(p: &[f64]) -> PValues<'_> {
    PValues::exact(p).unwrap()
}

fn assert_values(found: &Adjusted, expected: &[f64]) {
    assert_eq!(found.iter().len(), expected.len());
    for (found, &expected) in found.to_vec().into_iter().zip(expected) {
        if !(found.is_nan() && expected.is_nan()) {
            assert_relative_eq!(found, expected, epsilon = 0.0, max_relative = 1e-12);
        }
    }
}

/// P-values with signal, ties, zeros and ones.
fn awkward(n: usize, rng: &mut impl RngExt) -> Vec<f64> {
    let draw = |_| match (rng.random_range(0..20), rng.random::<f64>()) {
        (0, _) => 0.0,
        (1, _) => 1.0,
        (2..6, u) => (u * 20.0).round() / 400.0,
        (6..12, u) => u.powi(12),
        (_, u) => u,
    };
    (0..n).map(draw).collect()
}

#[test]
fn bh_steps_up_past_a_failure() {
    assert_eq!(bh(&family(&[0.02, 0.03, 0.04, 0.045])).count(0.05), 4);
}

#[test]
fn missing_values_keep_their_place() {
    let p = family(&[0.01, f64::NAN, 0.04, 0.03]);
    assert_eq!((p.len(), p.tested()), (4, 3));
    assert_values(&bh(&p), &[0.03, f64::NAN, 0.04, 0.04]);
}

#[test]
fn plain_numbers_come_out_of_values_kept_as_logarithms() {
    let q = bh(&family(&[1e-320, f64::NAN, 0.5])).into_vec();
    assert!(q[0] == 2e-320 && q[1].is_nan() && q[2] == 0.5);
}

#[test]
fn values_a_few_bits_apart_keep_their_order() {
    for n in [100_u32, 70_000] {
        let mut ranks: Vec<u32> = (1..=n).collect();
        ranks.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
        let p = |rank: u32| f64::from_bits(0.25_f64.to_bits() + u64::from(rank));
        let values: Vec<f64> = ranks.iter().map(|&rank| p(rank)).collect();
        // With this level, a value comes back unchanged only if it was given its true rank.
        let level =
            |at: Prob, rank: f64| if at.value() == p(rank as u32) { at } else { Prob::ZERO };
        assert_eq!(mt_core::stepwise::step_up(&family(&values), level).to_vec(), values);
    }
}

#[test]
fn sidak_does_not_cancel() {
    assert_values(&Correction::Sidak.adjust(&family(&[1e-30, 0.2, 0.5])), &[3e-30, 0.488, 0.875]);
}

#[test]
fn a_total_may_pass_32_bits() {
    let p = family(&[1e-12, 1e-11, 1e-9]);
    assert_values(&Correction::Bh.out_of(5_000_000_000).adjust(&p).unwrap(), &[0.005, 0.025, 1.0]);
    assert_eq!(
        Correction::Bh.out_of(2).adjust(&p).unwrap_err(),
        Error::Total { total: 2, tested: 3 }
    );
}

#[test]
fn values_below_f64_keep_their_order() {
    let p: PValues = ["1e-400", "3e-350", "0.5"].iter().map(|text| text.parse().ok()).collect();
    let shown = |q: Adjusted| q.iter().map(|q| q.unwrap().to_string()).collect::<Vec<_>>();
    assert_eq!(shown(bh(&p)), ["3e-400", "4.5e-350", "0.5"]);
    assert_eq!(shown(Correction::Hommel.adjust(&p)), ["3e-400", "6e-350", "0.5"]);
}

#[test]
fn every_correction_passes_the_battery() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for correction in Correction::ALL {
        assert_values(&correction.adjust(&family(&[])), &[]);
        assert_values(&correction.adjust(&family(&[f64::NAN, 0.3])), &[f64::NAN, 0.3]);
        for n in [2, 7, 300, 20_000] {
            let mut p = awkward(n, &mut rng);
            p.sort_by(f64::total_cmp);
            let q = correction.adjust(&family(&p)).to_vec();
            assert!(
                q.is_sorted() && p.iter().zip(&q).all(|(p, q)| p <= q && *q <= 1.0),
                "{correction:?}"
            );

            let mut rows: Vec<(f64, f64)> = p.iter().copied().zip(q).collect();
            rows.extend(vec![(f64::NAN, f64::NAN); n / 2]);
            rows.shuffle(&mut rng);
            let (shuffled, expected): (Vec<f64>, Vec<f64>) = rows.into_iter().unzip();
            assert_values(&correction.adjust(&family(&shuffled)), &expected);

            let partial = correction.out_of(2 * n as u64).adjust(&family(&p)).unwrap();
            p.resize(2 * n, 1.0);
            assert_values(&partial, &correction.adjust(&family(&p)).to_vec()[..n]);
        }
    }
}

#[test]
fn long_lists_follow_the_definitions() {
    let n = 60_000;
    let mut p = awkward(n, &mut Xoshiro256PlusPlus::seed_from_u64(2));
    p.sort_by(f64::total_cmp);
    let (mut up, mut down) = (vec![1.0_f64; n + 1], vec![0.0_f64; n + 1]);
    for i in 0..n {
        let j = n - 1 - i;
        up[j] = up[j + 1].min(n as f64 * p[j] / (j + 1) as f64);
        down[i + 1] = down[i].max((n - i) as f64 * p[i]).min(1.0);
    }
    assert_values(&bh(&family(&p)), &up[..n]);
    assert_values(&Correction::Holm.adjust(&family(&p)), &down[1..]);
}

#[test]
fn hommel_is_the_closure_of_simes() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    for n in (1..=8).cycle().take(400) {
        let mut p = awkward(n, &mut rng);
        p.sort_by(f64::total_cmp);
        let mut closure = vec![0.0_f64; n];
        for subset in 1..1_u32 << n {
            let members = || (0..n).filter(move |i| subset >> i & 1 == 1);
            let size = f64::from(subset.count_ones());
            let simes =
                members().zip(1..).map(|(i, k)| size * p[i] / f64::from(k)).fold(1.0, f64::min);
            members().for_each(|i| closure[i] = closure[i].max(simes));
        }
        assert_values(&Correction::Hommel.adjust(&family(&p)), &closure);
    }
}

#[test]
fn hommel_handles_a_million() {
    // Every Simes value of this grid is below 1 and at least that of the whole, 1/2.
    let p: Vec<f64> = (0..1_000_000).map(|i| (f64::from(i) + 0.5) / 1e6).collect();
    let q = Correction::Hommel.adjust(&family(&p)).to_vec();
    assert_relative_eq!(q[0], 0.5, max_relative = 1e-12);
    assert_relative_eq!(q[999_999], p[999_999], max_relative = 1e-12);
}

#[test]
fn weights_move_power_between_rows() {
    let p = family(&[0.03, 0.01, f64::NAN, 0.0]);
    let adjust = |weights| WeightedBh { weights }.adjust(&p);
    assert_values(&adjust(&[7.0; 4]).unwrap(), &bh(&p).to_vec());
    // The weights become 2.5, 0.5 and 0, so p / w is 0.012, 0.02 and never.
    assert_values(&adjust(&[5.0, 1.0, f64::NAN, 0.0]).unwrap(), &[0.03, 0.03, f64::NAN, 1.0]);
    assert_eq!(
        adjust(&[1.0, -1.0, 1.0, 1.0]).unwrap_err(),
        Error::Weight { index: 1, value: -1.0 }
    );
    assert_eq!(adjust(&[0.0; 4]).unwrap_err(), Error::NoWeight);
    assert!(matches!(adjust(&[1.0]), Err(Error::Length { found: 1, expected: 4, .. })));
}

#[test]
fn outcomes_give_fdp_and_power() {
    let outcome = Outcome::new(&[true, true, true, false], &[true, false, false, true]).unwrap();
    assert_eq!((outcome.fdp(), outcome.power()), (2.0 / 3.0, 0.5));
    assert_eq!(Outcome::new(&[false], &[false]).unwrap().fdp(), 0.0);
}

#[test]
fn a_family_can_be_built_row_by_row() {
    let mut rows = mt_core::PValuesBuilder::default();
    [Some(Prob::ONE), None, Prob::new(0.25), None].into_iter().for_each(|p| rows.push(p));
    let mut p = rows.finish();
    p.try_append(&family(&[0.0])).unwrap();
    assert_eq!((p.len(), p.tested()), (5, 3));
    assert_eq!(p.sorted().iter().map(|p| p.value()).collect::<Vec<_>>(), [0.0, 0.25, 1.0]);
}
