//! Expected logarithms come from mpmath at 60 digits.

use std::f64::consts::{LN_2, LN_10};

use approx::assert_relative_eq;
use mt_core::{Error, PValues, ParseProbError, Prob, Tail};

fn assert_ln(found: Option<Prob>, expected: f64) {
    assert_relative_eq!(found.unwrap().ln(), expected, epsilon = 0.0, max_relative = 1e-9);
}

#[test]
fn normal_tails() {
    for (z, ln) in [
        (0.5, -0.4827645810336733),
        (5.0, -14.37185121342878),
        (36.0, -651.8100804132385),
        (37.5, -706.9758421369472),
        (45.0, -1016.532947061392),
        (1000.0, -500007.1335476316),
    ] {
        assert_ln(Prob::from_z(-z, Tail::TwoSided), ln);
        assert_ln(Prob::from_z(z, Tail::Upper), ln - LN_2);
        assert_ln(Prob::from_z(-z, Tail::Lower), ln - LN_2);
        assert_relative_eq!(Prob::from_z(z, Tail::Lower).unwrap().value(), 1.0 - ln.exp() / 2.0);
    }
    let p = PValues::from_z(&[f64::INFINITY, f64::NAN, 0.0, 1e200], Tail::TwoSided);
    assert!(p.iter().eq([Some(Prob::ZERO), None, Some(Prob::ONE), Some(Prob::ZERO)]));
}

#[test]
fn t_tails() {
    for (t, df, ln) in [
        (1e-4, 5.0, -7.59242199833036e-5),
        (2.0, 5.0, -2.283375986601867),
        (2.5, 3.7, -2.633564124167238),
        (1.8, 9e4, -2.632980033819834),
        (50.0, 1e4, -1119.744423674522),
        (45.0, 5e5, -1014.486133231934),
        (300.0, 5e5, -41384.45644761217),
        (3.0, 1e10, -5.91457903848808),
        (1e7, 2.0, -32.23619130191665),
        (1e40, 10.0, -910.9231544507361),
    ] {
        assert_ln(Prob::from_t(t, df, Tail::TwoSided), ln);
    }
    assert_eq!(
        PValues::from_t(&[1.0], 0.0, Tail::Upper).unwrap_err(),
        Error::DegreesOfFreedom(0.0)
    );
}

#[test]
fn chi_square_tails() {
    for (x, df, ln) in [
        (3.84, 1.0, -2.994862227180027),
        (2025.0, 1.0, -1016.532947061392),
        (0.3, 2.5, -0.07890135066244196),
        (20.0, 10.0, -3.531783809459779),
        (5000.0, 10.0, -2471.880269147094),
        (1100.0, 1000.0, -4.225747378926618),
        (5000.0, 1000.0, -1200.694371730473),
    ] {
        assert_ln(Prob::from_chi_square(x, df), ln);
    }
    assert_eq!(Prob::from_chi_square(0.0, 3.0), Some(Prob::ONE));
    assert!(matches!(
        PValues::from_chi_square(&[1.0, -1.0], 1.0),
        Err(Error::Negative { index: 1, .. })
    ));
}

#[test]
fn text_keeps_tiny_values() {
    let long = format!("0.{}1", "0".repeat(399));
    for text in ["1e-400", "1.0E-400", "+100e-402", "0.001e-397", ".1e-399", &long] {
        assert_ln(text.parse().ok(), -400.0 * LN_10);
    }
    assert_eq!(Prob::from_neg_log10(400.0).unwrap().to_string(), "1e-400");
    for text in ["0", "1", "0.05", "2.5e-8", "1.234567e-320", "9.99e-999", "7.25e-123456"] {
        assert_eq!(text.parse::<Prob>().unwrap().to_string(), text);
    }
    assert_eq!(format!("{:.2e}", "9.999e-400".parse::<Prob>().unwrap()), "1.00e-399");
    assert_eq!("-0.0e-400".parse(), Ok(Prob::ZERO));
}

#[test]
fn other_values_are_refused() {
    for text in ["7.3", "-0.1", "-1e-400", "inf"] {
        assert!(matches!(text.parse::<Prob>(), Err(ParseProbError::OutOfRange(_))), "{text}");
    }
    for text in ["", "NaN", "1e", "0,5"] {
        assert_eq!(text.parse::<Prob>(), Err(ParseProbError::NotANumber));
    }
    let error = PValues::new(vec![0.01, 7.3, 2.0]).unwrap_err();
    assert_eq!(error, Error::NotAProbability { index: 1, value: 7.3 });
}

#[test]
fn a_sum_that_rounds_to_just_above_one_is_one() {
    for p in [1f64.next_up(), 1.0 + 40.0 * f64::EPSILON] {
        assert_eq!(Prob::new(p), Some(Prob::ONE));
        assert_eq!(p.to_string().parse(), Ok(Prob::ONE));
        assert_eq!(Prob::from_ln(p.ln()), Some(Prob::ONE));
        assert_eq!(PValues::new(vec![0.5, p]).unwrap().into_values(), [0.5, 1.0]);
        assert_eq!(PValues::from_neg_log10(&[-p.log10()]).unwrap().into_values(), [1.0]);
    }
    assert!(PValues::new(vec![1.000_000_1]).is_err() && "1.0000001".parse::<Prob>().is_err());
    assert!(PValues::from_neg_log10(&[-1e-7]).is_err());
}
