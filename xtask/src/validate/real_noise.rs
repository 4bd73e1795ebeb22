//! The section on real noise, which a run without the data carries over from the page it replaces.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};

use super::plan::{DEFAULT, Plan};
use super::results::Results;
use super::{prose, tables};

// Invisible once rendered. What lies between them is carried over.
const START: &str = "<!-- start of the real-noise results -->\n";
const END: &str = "<!-- end of the real-noise results -->\n";

/// The results on an existing page, if it has any.
pub fn earlier(page: &Path) -> Result<Option<String>> {
    let text = match fs::read_to_string(page) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("cannot read {}", page.display()))?,
    };
    let text = text.replace("\r\n", "\n");
    let between = text.split_once(START).and_then(|(_, rest)| rest.split_once(END));
    Ok(between.map(|(results, _)| results.into()))
}

/// A paragraph on the real-noise designs that this run left out, or nothing if it ran them all.
pub fn omissions(plan: &Plan, earlier: Option<&str>) -> &'static str {
    let ran_voom =
        plan.real_noise.iter().any(|arm| arm.design.to_string() == crate::real_noise::VOOM);
    match (plan.real_noise.is_empty(), earlier) {
        (true, Some(_)) => {
            "\nThis run had no `--data`. The figures on real noise are kept from an earlier run, \
             and the verdict does not rest on them.\n"
        }
        (true, None) => "\nThis run had no `--data`, so there are no figures on real noise.\n",
        (false, _) if !ran_voom => "\nThis run had no `--voom`, so `limma-voom` is left out.\n",
        (false, _) => "",
    }
}

/// The results of this run, or failing that the `earlier` ones.
pub fn section(plan: &Plan, results: &Results, earlier: Option<&str>) -> String {
    let fresh = (!plan.real_noise.is_empty()).then(|| {
        format!(
            "\n{}\nFor the default AdaPT on these designs, at 0.05 and 0.1:\n\n{}\n",
            tables::unfavourable(results, &plan.real_noise),
            prose::default_on(results, &results.of(&plan.real_noise, DEFAULT))
        )
    });
    fresh.as_deref().or(earlier).map_or(String::new(), |text| format!("\n{START}{text}{END}"))
}
