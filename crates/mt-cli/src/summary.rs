//! What a run has to say, gathered once and printed for people or as JSON.

use std::fmt::Display;

use adapt::Dependence;
use mt_io::{LeftOut, Table};
use mt_report::Report;
use serde_json::{Map, Value, json};

/// The levels at which every summary counts discoveries.
const USUAL_LEVELS: [f64; 3] = [0.01, 0.05, 0.1];
const WIDTH: usize = 100;

#[derive(Debug, Default)]
pub struct Summary {
    title: String,
    alpha: f64,
    input: String,
    /// The correlation found among the tests, and what was done about it.
    dependence: Vec<String>,
    facts: Vec<(&'static str, String)>,
    /// Tables, lists and paragraphs, each ready to print.
    blocks: Vec<String>,
    notes: Vec<String>,
    warnings: Vec<String>,
    /// The assumptions, and what was written.
    last_lines: Vec<String>,
    json: Map<String, Value>,
}

/// A procedure's number of rejections at each of [`Summary::levels`].
#[derive(Debug, Clone, Copy)]
pub struct Counts<'a> {
    pub heading: &'a str,
    pub at_levels: &'a [usize],
}

impl Summary {
    pub fn new(title: String, alpha: f64) -> Self {
        let mut summary = Self { title, alpha, ..Self::default() };
        // These keys are in every object.
        ["tests", "skipped", "alpha", "rejections"]
            .into_iter()
            .for_each(|key| summary.set(key, Value::Null));
        summary.set("alpha", alpha);
        summary
    }

    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The usual levels and the one asked for, in ascending order.
    pub fn levels(&self) -> Vec<f64> {
        let mut levels = Vec::from(USUAL_LEVELS);
        levels.push(self.alpha);
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        levels
    }

    /// Sets a key of the JSON object.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.json.insert(key.into(), value.into());
    }

    /// Records the input, its tool, and its numbers of rows tested and not. Those that a rule left out are among the `skipped`.
    pub fn input(&mut self, table: &Table, tests: usize, skipped: usize) {
        self.input = table.title();
        self.set("tests", tests);
        self.set("skipped", skipped);
        let known = table.known_layout();
        self.set("layout", known.map(|layout| layout.tool));
        known.iter().for_each(|layout| self.fact("layout", layout.tool));
        self.warnings(known.and_then(|layout| layout.caveat).map(String::from));

        let left_out: usize = table.left_out().iter().map(|rule| rule.rows).sum();
        let without_value = match skipped - left_out {
            0 => String::new(),
            1 => " (1 row without a value is skipped)".into(),
            rows => format!(" ({rows} rows without a value are skipped)"),
        };
        self.fact("tests", format!("{tests}{without_value}"));
        // A condition that leaves out nothing is shown too, as its value may be misspelt.
        let rules = table.left_out().iter().filter(|rule| rule.rows > 0 || !rule.by_layout);
        rules.clone().for_each(|rule| self.fact("left out", rule));
        let entry = |rule: &LeftOut| {
            let by = if rule.by_layout { "layout" } else { "where" };
            json!({"rows": rule.rows, "column": rule.column, "by": by, "message": rule.to_string()})
        };
        self.set("left_out", Vec::from_iter(rules.map(entry)));
    }

    /// Adds a line to the list under the title.
    pub fn fact(&mut self, label: &'static str, value: impl Display) {
        self.facts.push((label, value.to_string()));
    }

    /// Adds the table of discoveries by level, beside BH's if given. Returns the number at the level asked for.
    pub fn discoveries(&mut self, error_rate: &str, ours: Counts, bh: Option<&[usize]>) -> usize {
        let levels = self.levels();
        let asked = levels.iter().position(|&level| level == self.alpha).unwrap_or_default();
        let rejections = ours.at_levels[asked];
        self.set("rejections", rejections);
        self.set("bh_rejections", bh.unwrap_or(ours.at_levels)[asked]);
        let entry = |(at, alpha)| json!({"alpha": alpha, "rejections": ours.at_levels[at], "bh_rejections": bh.unwrap_or(ours.at_levels)[at]});
        self.set("levels", Vec::from_iter(levels.iter().enumerate().map(entry)));

        let noun = if rejections == 1 { "discovery" } else { "discoveries" };
        self.paragraph(format!("{rejections} {noun} at {error_rate} {}", self.alpha));
        let row = |first: String, ours: String, bh: Option<String>| {
            [first, ours].into_iter().chain(bh).collect()
        };
        let mut rows = vec![row("level".into(), ours.heading.into(), bh.map(|_| "BH".into()))];
        for (at, level) in levels.iter().enumerate() {
            rows.push(row(
                level.to_string(),
                ours.at_levels[at].to_string(),
                bh.map(|bh| bh[at].to_string()),
            ));
        }
        self.table(&rows);
        rejections
    }

    /// Adds a table whose first row is its header. The first column is aligned left, the others right.
    pub fn table(&mut self, rows: &[Vec<String>]) {
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
        let line = |row: &Vec<String>| {
            let cells =
                row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
                    0 => format!("  {cell:<width$}"),
                    _ => format!("   {cell:>width$}"),
                });
            cells.collect::<String>().trim_end().to_owned() + "\n"
        };
        self.blocks.push(rows.iter().map(line).collect());
    }

    pub fn paragraph(&mut self, text: impl AsRef<str>) {
        self.blocks.push(wrapped(text.as_ref(), "", ""));
    }

    /// Adds a heading with its items, or nothing if there are none.
    pub fn list(&mut self, heading: &str, items: &[String]) {
        self.blocks.extend(list(heading, items));
    }

    /// Opens the summary, and the JSON object, with the correlation that a run allowed for.
    pub fn dependence(&mut self, found: &[Dependence]) {
        self.dependence = found.iter().map(Dependence::to_string).collect();
        let entry = |found: &Dependence| json!({"kind": found.kind(), "columns": found.columns(), "message": found.to_string()});
        self.json.shift_insert(0, "dependence".into(), found.iter().map(entry).collect());
    }

    /// Adds a sentence on something that costs power at most.
    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Adds a sentence on something that limits trust in the result.
    pub fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn warnings(&mut self, warnings: impl IntoIterator<Item = String>) {
        warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    /// Lists a result's findings by name in the JSON, and warns of those that are not choices.
    pub fn findings<D: mt_core::Discoveries>(&mut self, result: &D) {
        let entry = |found: &D::Finding| json!({"name": mt_core::Finding::name(found), "message": found.to_string()});
        self.set("findings", Vec::from_iter(result.findings().iter().map(entry)));
        self.warnings(result.warnings());
    }

    /// States what the result rests on.
    pub fn assumptions(&mut self, sentence: &str) {
        self.set("assumptions", sentence);
        self.last_lines.insert(0, wrapped(sentence, "", "").trim_end().into());
    }

    /// Records a file that is written, under a JSON key.
    pub fn wrote(&mut self, key: &str, file: &str, what: impl Display) {
        self.set(key, file);
        self.last_lines.push(format!("Wrote {file}: {what}."));
    }

    /// Adds the input, the facts, the notes and the warnings to a report.
    pub fn complete(&self, report: Report) -> Report {
        let report = report.subtitle(&self.input).details(self.facts.iter().cloned());
        report.warnings(&self.warnings).findings(&self.notes)
    }

    pub fn json(mut self) -> String {
        self.json.insert("notes".into(), self.notes.into());
        self.json.insert("warnings".into(), self.warnings.into());
        format!("{:#}\n", Value::Object(self.json))
    }

    pub fn text(self) -> String {
        let width = self.facts.iter().map(|fact| fact.0.len()).max().unwrap_or(0);
        let facts = self.facts.iter().map(|(label, value)| {
            wrapped(value, &format!("  {label:width$}  "), &" ".repeat(width + 4))
        });
        let mut blocks =
            vec![format!("{}: {}\n{}", self.title, self.input, facts.collect::<String>())];
        blocks.extend(list("Dependence", &self.dependence));
        blocks.extend(self.blocks);
        blocks.extend(list("Notes", &self.notes));
        blocks.extend(list("Warnings", &self.warnings));
        blocks.extend((!self.last_lines.is_empty()).then(|| self.last_lines.join("\n") + "\n"));
        printable(&blocks.join("\n"))
    }
}

fn list(heading: &str, items: &[String]) -> Option<String> {
    let lines = items.iter().map(|item| wrapped(item, "  - ", "    "));
    (!items.is_empty()).then(|| format!("{heading}\n{}", lines.collect::<String>()))
}

fn wrapped(text: &str, first: &str, later: &str) -> String {
    let options = textwrap::Options::new(WIDTH).initial_indent(first).subsequent_indent(later);
    textwrap::fill(
        text,
        options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation),
    ) + "\n"
}

/// Text from a file must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// A library's clause as a sentence.
pub fn sentence(clause: impl Display) -> String {
    let mut text = format!("{clause}.");
    if !text.starts_with("pi0")
        && let Some(first) = text.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    text
}
