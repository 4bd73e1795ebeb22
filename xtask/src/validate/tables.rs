//! The tables of the validation page.

use super::plan::{DEFAULT, LEVELS, REFERENCES, TEXTBOOK};
use super::results::{MAIN, Results, SHOWN};
use crate::study::{Arm, Cell, Design};
use crate::table::{Table, decimals};

/// The relative error allowed to a published figure, which is itself a mean over replicates.
pub const AGREEMENT: f64 = 0.03;

fn fdr(results: &Results, cell: &Cell, level: usize) -> String {
    let text = decimals(cell.summary(level).fdr.value, 3);
    if results.is_over_at(cell, level) { format!("**{text}**") } else { text }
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
fn label(design: &Design) -> String {
    design.to_string().replace(':', " ")
}

/// A column of a table whose rows are cells.
struct Column {
    header: &'static str,
    entry: fn(&Results, &Cell) -> String,
}

const N: Column = Column { header: "n", entry: |_, cell| cell.design.n().to_string() };
const METHOD: Column = Column { header: "method", entry: |_, cell| cell.method.name.clone() };
const REPS: Column = Column { header: "reps", entry: |_, cell| cell.records.len().to_string() };
const FDR: Column =
    Column { header: "FDR", entry: |results, cell| pair(|level| fdr(results, cell, level)) };
const SE: Column = Column { header: "SE", entry: |_, cell| decimals(cell.summary(MAIN).fdr.se, 4) };
const EXCESS: Column = Column {
    header: "excess",
    entry: |results, cell| pair(|level| decimals(results.excess(cell, level), 2)),
};
const POWER: Column = Column { header: "power", entry: |_, cell| pair(|level| power(cell, level)) };
const REFUSED: Column = Column { header: "refused", entry: |_, cell| share_refused(cell) };
const OVER_BH: Column =
    Column { header: "÷ BH", entry: |results, cell| power_ratios(results, cell, "bh") };
const OVER_ORACLE: Column =
    Column { header: "÷ oracle", entry: |results, cell| power_ratios(results, cell, "oracle") };
const OVER_TEXTBOOK: Column =
    Column { header: "÷ indep.", entry: |results, cell| power_ratios(results, cell, TEXTBOOK) };
const FDR_OF_BH: Column =
    Column { header: "FDR of BH", entry: |results, cell| beside(results, cell, "bh", &FDR) };
const FDR_OF_STOREY: Column = Column {
    header: "FDR of Storey",
    entry: |results, cell| beside(results, cell, "storey", &FDR),
};
const FDR_OF_TEXTBOOK: Column = Column {
    header: "FDR of indep.",
    entry: |results, cell| beside(results, cell, TEXTBOOK, &FDR),
};
const POWER_OF_TEXTBOOK: Column = Column {
    header: "power of indep.",
    entry: |results, cell| beside(results, cell, TEXTBOOK, &POWER),
};

fn power_ratios(results: &Results, cell: &Cell, other: &str) -> String {
    pair(|level| decimals(results.power_ratio(cell, other, level), 2))
}

/// The entry of another method on the design of `cell`.
fn beside(results: &Results, cell: &Cell, other: &str, column: &Column) -> String {
    results.get(cell.design, other).map_or("–".into(), |other| (column.entry)(results, other))
}

/// A percentage that is 0 or 100 only when exactly so.
fn share_refused(cell: &Cell) -> String {
    let (refused, all) = (cell.refusals().count(), cell.records.len());
    let percentage = 100.0 * refused as f64 / all as f64;
    if refused == 0 || refused == all {
        format!("{percentage:.0}%")
    } else {
        format!("{:.1}%", percentage.clamp(0.1, 99.9))
    }
}

/// A row for each cell: its design, then `columns`. The first `labels` columns are aligned left.
fn rows(results: &Results, cells: Vec<&Cell>, labels: usize, columns: &[Column]) -> Table {
    let headers = columns.iter().map(|column| column.header);
    let mut table = Table::new(labels, ["design"].into_iter().chain(headers));
    for cell in cells {
        let entries = columns.iter().map(|column| (column.entry)(results, cell));
        table.row([label(cell.design)].into_iter().chain(entries));
    }
    table
}

/// The default AdaPT with independent nulls.
pub fn defaults(results: &Results, arms: &[Arm]) -> Table {
    let columns = [
        N,
        REPS,
        FDR,
        SE,
        POWER,
        OVER_BH,
        OVER_ORACLE,
        OVER_TEXTBOOK,
        FDR_OF_TEXTBOOK,
        FDR_OF_BH,
        FDR_OF_STOREY,
    ];
    rows(results, results.of(arms, DEFAULT), 1, &columns)
}

/// The default AdaPT with correlated nulls or a falling null density.
pub fn unfavourable(results: &Results, arms: &[Arm]) -> Table {
    let columns = [
        N,
        REPS,
        FDR,
        SE,
        FDR_OF_BH,
        EXCESS,
        POWER,
        OVER_BH,
        REFUSED,
        FDR_OF_TEXTBOOK,
        POWER_OF_TEXTBOOK,
    ];
    rows(results, results.of(arms, DEFAULT), 1, &columns)
}

/// A row for each design and method.
pub fn listed(results: &Results, arms: &[Arm]) -> Table {
    let cells = arms.iter().flat_map(|arm| {
        arm.methods.iter().filter_map(|(method, _)| results.get(&arm.design, &method.name))
    });
    rows(results, cells.collect(), 2, &[METHOD, REPS, FDR, SE, POWER, OVER_BH, REFUSED, FDR_OF_BH])
}

/// A row for each method and a column for each design, of arms that share their methods.
fn grid(results: &Results, arms: &[Arm], entry: impl Fn(&Cell) -> String) -> Table {
    let mut table = Table::new(
        1,
        ["method".into()].into_iter().chain(arms.iter().map(|arm| label(&arm.design))),
    );
    for (method, _) in arms.iter().take(1).flat_map(|arm| &arm.methods) {
        let entries = arms.iter().map(|arm| match results.get(&arm.design, &method.name) {
            None => "–".into(),
            Some(cell) if !cell.applies() => "refuses".into(),
            Some(cell) if cell.refusals().next().is_some() => {
                format!("{}\u{a0}†{}", entry(cell), share_refused(cell))
            }
            Some(cell) => entry(cell),
        });
        table.row([method.name.clone()].into_iter().chain(entries));
    }
    table
}

/// FDR at 0.1, with power in brackets.
pub fn fdr_and_power(results: &Results, arms: &[Arm]) -> Table {
    grid(results, arms, |cell| format!("{}\u{a0}({})", fdr(results, cell, MAIN), power(cell, MAIN)))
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
        table.row(
            [label(&arm.design), method.to_string(), finding.into()].into_iter().chain(entries),
        );
    }
    table
}
