//! Rust and the command agree on awkward columns. The Python package's tests read the same file.

use approx::assert_relative_eq;
use mt_core::PValues;
use pi0::Procedure;

use crate::support::Folder;

/// Written by `awkward.py` beside it.
const AWKWARD: &str = include_str!("../fixtures/awkward.csv");

/// A column as a program would hold it that knows nothing of zeros.
fn numbers(folder: &Folder, name: &str) -> Vec<f64> {
    let number = |cell: &String| cell.trim_start_matches('<').parse().unwrap_or(f64::NAN);
    folder.column("in.csv", name).iter().map(number).collect()
}

fn bits(values: &[f64]) -> Vec<Option<u64>> {
    values.iter().map(|value| (!value.is_nan()).then_some(value.to_bits())).collect()
}

#[test]
fn bh_gives_the_values_of_scipy_and_the_same_findings() {
    let folder = Folder::with(AWKWARD);
    for (name, finding) in [
        ("rounded", Some("rounded to 3 decimals")),
        ("counted", Some("b / 199")),
        ("underflow", None),
        ("untidy", None),
        ("hits", Some("cut off")),
    ] {
        let p = PValues::new(numbers(&folder, name)).unwrap();
        let adjustment = Procedure::BH.adjust(&p).unwrap();
        let q = adjustment.q.to_vec();
        for (q, expected) in q.iter().zip(numbers(&folder, &format!("bh_{name}"))) {
            if !(q.is_nan() && expected.is_nan()) {
                assert_relative_eq!(*q, expected, epsilon = 0.0, max_relative = 1e-9);
            }
        }

        let json = folder.json(&format!("adjust in.csv --p {name} -o {name}.csv"));
        assert_eq!(bits(&folder.numbers(&format!("{name}.csv"), "bh_q")), bits(&q), "{name}");

        let notes = adjustment.notes.iter().map(ToString::to_string);
        let in_rust = adjustment.q.warnings().into_iter().chain(notes).collect::<String>();
        for phrase in ["rounded to 3 decimals", "b / 199", "cut off"] {
            let expected = finding == Some(phrase);
            assert_eq!(in_rust.contains(phrase), expected, "{name}: {in_rust}");
            assert_eq!(json["warnings"].to_string().contains(phrase), expected, "{name}: {json}");
        }
    }
}

#[test]
fn adapt_gives_the_same_q_values() {
    let folder = Folder::with(AWKWARD);
    for name in ["rounded", "counted", "underflow", "untidy"] {
        let fit = adapt::adapt(&numbers(&folder, name), &numbers(&folder, "x_gap")).unwrap();
        folder.json(&format!("adapt in.csv --p {name} -x x_gap -o {name}.csv"));
        assert_eq!(bits(&folder.numbers(&format!("{name}.csv"), "adapt_q")), bits(fit.q_values()));
    }
}
