//! The tables of the validation page.

use super::plan::{LEVELS, REFERENCES};
use super::results::{MAIN, Results, SHOWN, is_over_at};
use crate::study::{Arm, Cell};
use crate::table::{Table, decimals};

/// The relative error allowed to a published figure, which is itself a mean over replicates.
pub const AGREEMENT: f64 = 0.03;

fn fdr(cell: &Cell, level: usize) -> String {
    let text = decimals(cell.summary(level).fdr.value, 3);
    if is_over_at(cell, level) { format!("**{text}**") } else { text }
}

fn power(cell: &Cell, level: usize) -> String {
    decimals(cell.summary(level).power.value, 3)
}

/// A figure at each level shown. The spaces do not break, so that a row stays on one line.
fn pair(figure: impl Fn(usize) -> String) -> String {
    let figures = SHOWN.map(figure);
    if figures.iter().all(|figure| figure == "–") {
        "–".into()
    } else {
        figures.join("\u{a0}/\u{a0}")
    }
}

/// Lets a long design wrap between its settings.
fn label(arm: &Arm) -> String {
    arm.design.to_string().replace(':', " ")
}

/// The header of [`figures`].
const FIGURES: [&str; 5] = ["reps", "FDR", "SE", "power", "÷ BH"];

fn figures(results: &Results, cell: &Cell) -> [String; 5] {
    [
        cell.records.len().to_string(),
        pair(|level| fdr(cell, level)),
        decimals(cell.summary(MAIN).fdr.se, 4),
        pair(|level| power(cell, level)),
        pair(|level| decimals(results.power_ratio(cell, "bh", level), 2)),
    ]
}

/// The default AdaPT, with the FDR of BH and Storey's procedure beside it.
pub fn defaults(results: &Results, arms: &[Arm]) -> Table {
    let header = [&["design", "n"], &FIGURES[..], &["÷ oracle", "FDR of BH", "FDR of Storey"]];
    let mut table = Table::new(1, header.concat());
    for arm in arms {
        let Some(cell) = results.get(&arm.design, "adapt") else { continue };
        let mut row = vec![label(arm), arm.design.n().to_string()];
        row.extend(figures(results, cell));
        row.push(pair(|level| decimals(results.power_ratio(cell, "oracle", level), 2)));
        row.extend(["bh", "storey"].map(|name| {
            results
                .get(&arm.design, name)
                .map_or("–".into(), |cell| pair(|level| fdr(cell, level)))
        }));
        table.row(row);
    }
    table
}

/// A row for each design and method.
pub fn listed(results: &Results, arms: &[Arm]) -> Table {
    let mut table = Table::new(2, [&["design", "method"], &FIGURES[..]].concat());
    for arm in arms {
        for cell in arm.methods.iter().filter_map(|(m, _)| results.get(&arm.design, &m.name)) {
            table.row(
                [label(arm), cell.method.name.clone()].into_iter().chain(figures(results, cell)),
            );
        }
    }
    table
}

/// A row for each method and a column for each design, of arms that share their methods.
fn grid(results: &Results, arms: &[Arm], entry: impl Fn(&Cell) -> String) -> Table {
    let mut table = Table::new(1, ["method".into()].into_iter().chain(arms.iter().map(label)));
    for (method, _) in arms.iter().take(1).flat_map(|arm| &arm.methods) {
        let entries = arms.iter().map(|arm| match results.get(&arm.design, &method.name) {
            None => "refuses".into(),
            Some(cell) if cell.refusals().next().is_some() => entry(cell) + "†",
            Some(cell) => entry(cell),
        });
        table.row([method.name.clone()].into_iter().chain(entries));
    }
    table
}

/// FDR at 0.1, with power in brackets.
pub fn fdr_and_power(results: &Results, arms: &[Arm]) -> Table {
    grid(results, arms, |cell| format!("{}\u{a0}({})", fdr(cell, MAIN), power(cell, MAIN)))
}

/// Bias, with RMSE in brackets.
pub fn pi0_error(results: &Results, arms: &[Arm]) -> Table {
    grid(results, arms, |cell| {
        let text =
            cell.pi0().map(|pi0| format!("{:+.3}\u{a0}({:.3})", pi0.bias.value, pi0.rmse.value));
        text.unwrap_or("–".into())
    })
}

/// Coverage of the upper limit, with that of the whole interval in brackets.
pub fn pi0_coverage(results: &Results, arms: &[Arm]) -> Table {
    grid(results, arms, |cell| {
        let Some(pi0) = cell.pi0() else { return "–".into() };
        let [upper, both] = [pi0.upper_coverage, pi0.coverage].map(|mean| decimals(mean.value, 3));
        let upper =
            if pi0.upper_coverage.falls_short(0.95) { format!("**{upper}**") } else { upper };
        format!("{upper}\u{a0}({both})")
    })
}

/// Our power beside that of other programs. `arms` follows [`REFERENCES`].
pub fn references(results: &Results, arms: &[Arm]) -> Table {
    let levels = LEVELS[1..].iter().map(|alpha| format!("at {alpha}"));
    let mut table =
        Table::new(3, ["design", "method", "ours is"].map(String::from).into_iter().chain(levels));
    for (arm, (_, method, theirs)) in arms.iter().zip(REFERENCES) {
        let Some(cell) = results.get(&arm.design, method) else { continue };
        let pairs = theirs
            .iter()
            .zip(1..)
            .map(|(&theirs, level)| Some((cell.summary(level).power, theirs?)));
        let lower = pairs
            .clone()
            .flatten()
            .any(|(ours, theirs)| ours.falls_short(theirs * (1.0 - AGREEMENT)));
        let higher =
            pairs.clone().flatten().any(|(ours, theirs)| ours.exceeds(theirs * (1.0 + AGREEMENT)));
        let finding = match (lower, higher) {
            (false, false) => "in agreement",
            (true, false) => "**lower**",
            (false, true) => "**higher**",
            (true, true) => "**different**",
        };
        let entries = pairs.map(|pair| match pair {
            Some((ours, theirs)) => format!("{:.3} ± {:.3} ({theirs:.3})", ours.value, ours.se),
            None => "–".into(),
        });
        table.row([label(arm), method.to_string(), finding.into()].into_iter().chain(entries));
    }
    table
}
