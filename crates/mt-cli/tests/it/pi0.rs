use approx::assert_relative_eq;

use crate::support::{Folder, assert_mentions, mixed, nulls, table};

#[test]
fn three_estimates_come_with_their_intervals() {
    let folder = Folder::with(table(mixed()));
    let json = folder.json("pi0 in.csv --method convex --method bum -o out.csv");
    let estimates = json["estimates"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(estimates.iter().map(|estimate| &estimate["method"])),
        ["null-only", "bum", "patra-sen", "convex"]
    );
    for estimate in estimates {
        assert_relative_eq!(estimate["pi0"].as_f64().unwrap(), 0.9, max_relative = 0.1);
        assert!(
            estimate["lower"].as_f64() < estimate["pi0"].as_f64()
                && estimate["pi0"].as_f64() <= estimate["upper"].as_f64()
        );
    }
    assert!(estimates[2]["lower"].is_null() && json["rejections"].is_u64());
    let lfdr = folder.numbers("out.csv", "lfdr");
    assert!(lfdr[0] < 0.01 && lfdr[999] > 0.9);
    assert_mentions(
        &folder.text("pi0 in.csv --confidence 0.99"),
        &["99% interval", "null-only 0.900", "at most"],
    );
}

#[test]
fn a_disagreement_is_explained() {
    let summary = Folder::with(table(mixed().chain([1.0; 300]))).text("pi0 in.csv");
    assert_mentions(&summary, &["Why they disagree", "piled at or near 1"]);
}

#[test]
fn every_command_answers_for_a_handful_of_tests() {
    for n in [0, 1, 14] {
        let folder = Folder::with(table([1e-6].into_iter().chain(nulls(n))));
        for command in ["pi0 in.csv", "adjust in.csv", "adapt in.csv -x x", "diagnose in.csv -x x"]
        {
            assert_eq!(folder.json(&format!("{command} --report out.html"))["tests"], n + 1);
            assert!(!folder.text(command).contains("NaN"));
        }
    }
}
