//! The performance page, in which each section is replaced on its own.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

use super::{SECTIONS, Section};
use crate::files;

const INTRODUCTION: &str = include_str!("page.md");

/// Puts `text` under the section's heading, and keeps what the page holds under the others.
pub(super) fn update(path: &Path, measured: &Section, text: &str) -> Result<()> {
    let old = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let mut page = INTRODUCTION.to_owned();
    for Section { name, title, .. } in SECTIONS {
        let heading = format!("\n## {title}\n");
        let kept = old.split_once(&heading).and_then(|(_, rest)| rest.split("\n## ").next());
        let absent = format!("Not measured: run `cargo xtask compare {name}`.");
        let body = if *name == measured.name { text } else { kept.unwrap_or(&absent) };
        page += &format!("{heading}\n{}\n", body.trim());
    }
    files::write(path, page)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rerun_keeps_the_other_sections() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("page.md");
        for (section, text) in [(0, "stale"), (1, "| kept |\n\ntoo"), (0, "fresh")] {
            update(&path, &SECTIONS[section], text).unwrap();
        }
        let page = fs::read_to_string(&path).unwrap();
        let [first, second, third] = [0, 1, 2].map(|section| SECTIONS[section].title);
        let expected = format!(
            "## {first}\n\nfresh\n\n## {second}\n\n| kept |\n\ntoo\n\n## {third}\n\nNot measured"
        );
        assert!(page.starts_with(INTRODUCTION) && page.contains(&expected), "{page}");
    }
}
