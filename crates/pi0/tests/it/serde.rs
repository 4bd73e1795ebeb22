use mt_core::{Finding, Prob, Tail};
use pi0::diagnose::Shape;
use pi0::{Adjustment, LocalFdr, Null, PValues, Procedure};
use serde_json::{from_value, json, to_value};

use crate::diagnose::{check, normal};
use crate::{family, grid};

#[test]
fn an_adjustment_keeps_its_missing_and_its_tiniest_values() {
    let mut p = family(grid(100).chain([f64::NAN]));
    p.try_append(&[Prob::from_ln(-2000.0)].into_iter().collect()).unwrap();
    let before = Procedure::QValue.adjust(&p).unwrap();
    let written = to_value(&before).unwrap();
    assert!(written["q"][100].is_null() && written["q"][101]["ln"].is_number(), "{written}");
    assert_eq!(written["notes"][0], before.notes[0].name());
    let after: Adjustment = from_value(written).unwrap();
    assert!(after.q.iter().eq(before.q.iter()));
    assert_eq!((after.estimate, after.notes), (before.estimate, before.notes));
    assert!(from_value::<PValues>(json!([0.5, 1.5])).is_err());
}

#[test]
fn local_fdr_and_diagnoses_come_back_as_they_were() {
    let z: Vec<f64> = normal(2000, 0.0, 1.5).chain([f64::NAN]).collect();
    let p = PValues::from_z(&z, Tail::TwoSided);
    let before = Null::Empirical.local_fdr(&p, Some(&z)).unwrap();
    let after: LocalFdr = from_value(to_value(&before).unwrap()).unwrap();
    assert_eq!((&after.values[..2000], after.null), (&before.values[..2000], before.null));
    assert!(after.values[2000].is_nan());

    let diagnosis = (Shape::of(&p), check(&z, &p));
    assert_eq!(diagnosis, from_value(to_value(&diagnosis).unwrap()).unwrap());
}
