//! However a study is run, split or interrupted, it gives one answer.

use std::fs;
use std::path::PathBuf;

use crate::support::{Desk, number};

const STUDY: &str = "simulate --scenario tiny,fisher:n=200 --method bh,adapt,oracle";

fn results(desk: &Desk, directory: &str) -> [String; 3] {
    ["summary.csv", "replicates.csv", "plots/fisher_n=200.svg"]
        .map(|name| desk.read(&format!("{directory}/{name}")))
}

/// A desk with the study run in one go, in `whole`.
fn reference() -> (Desk, [String; 3]) {
    let desk = Desk::new();
    desk.run(&format!("{STUDY} --reps 10 --threads 1 --out whole"));
    let results = results(&desk, "whole");
    (desk, results)
}

fn only_run(desk: &Desk, directory: &str) -> PathBuf {
    fs::read_dir(desk.path(directory)).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn the_answer_depends_on_the_seed_and_not_on_threads() {
    let (desk, expected) = reference();
    desk.run(&format!("{STUDY} --reps 10 --threads 3 --out threads"));
    assert_eq!(results(&desk, "threads"), expected);
    desk.run(&format!("{STUDY} --reps 10 --seed 1 --out seed"));
    assert_ne!(results(&desk, "seed")[0], expected[0]);
}

#[test]
fn the_summary_is_the_mean_of_the_replicates() {
    let (desk, _) = reference();
    let (summary, replicates) = (desk.rows("whole/summary.csv"), desk.rows("whole/replicates.csv"));
    assert_eq!((summary.len(), replicates.len()), (2 * 3 * 4, 2 * 3 * 4 * 10));
    for row in summary {
        let key = ["scenario", "method", "alpha"];
        let own = replicates.iter().filter(|r| key.iter().all(|&column| r[column] == row[column]));
        let fdp = |r| number(r, "false_discoveries") / number(r, "discoveries").max(1.0);
        approx::assert_relative_eq!(own.map(fdp).sum::<f64>() / 10.0, number(&row, "fdr"));
    }
}

#[test]
fn a_study_killed_at_any_byte_resumes() {
    let (desk, expected) = reference();
    let path = only_run(&desk, "whole/journal/adapt");
    let full = fs::read(&path).unwrap();
    for kept in [0, 9, full.len() / 2, full.len() - 3, full.len() - 1] {
        fs::remove_dir_all(desk.path("whole/journal/adapt")).unwrap();
        fs::remove_file(desk.path("whole/summary.csv")).unwrap();
        fs::create_dir(desk.path("whole/journal/adapt")).unwrap();
        fs::write(&path, &full[..kept]).unwrap();
        let log = desk.run(&format!("{STUDY} --reps 10 --out whole"));
        assert_eq!(results(&desk, "whole"), expected, "{kept} bytes kept");
        assert_eq!(log.contains("1/1 replicates"), kept == full.len() - 3, "{log}");
    }
}

#[test]
fn a_study_can_grow() {
    let (desk, expected) = reference();
    desk.run("simulate --scenario tiny --method oracle --reps 14 --out grown");
    desk.run(&format!("{STUDY} --reps 4 --out grown"));
    desk.run(&format!("{STUDY} --reps 10 --out grown"));
    assert_eq!(results(&desk, "grown"), expected);
}

#[test]
fn shards_give_the_same_answer_in_one_directory_or_several() {
    let (desk, expected) = reference();
    for shard in [3, 1, 2] {
        assert!(!desk.path("shared/summary.csv").exists());
        desk.run(&format!("{STUDY} --reps 10 --shard {shard}/3 --out shared"));
        desk.run(&format!("{STUDY} --reps 10 --shard {shard}/3 --out part{shard}"));
    }
    assert_eq!(results(&desk, "shared"), expected);

    desk.refuse("merge part1 part3 --out merged", "3 of 10 replicates are still to come");
    assert!(!desk.path("merged/summary.csv").exists());
    desk.run("merge part3 part2 part1 part1 --out merged");
    assert_eq!(results(&desk, "merged"), expected);

    desk.run(&format!("{STUDY} --reps 10 --shard 2/3 --seed 5 --out stranger"));
    desk.refuse("merge part1 stranger part3 --out mixed", "not shards of one study");
}

#[test]
fn other_settings_and_other_files_are_left_alone() {
    let (desk, expected) = reference();
    for (line, difference) in [
        (format!("{STUDY} --seed 2"), "seed 0"),
        (format!("{STUDY} --alpha 0.1"), "alpha [0.01, 0.05, 0.1, 0.2]"),
        ("simulate --scenario tiny,fisher:n=300".into(), "the scenario `fisher:n=200`"),
        ("simulate --scenario tiny,fisher:n=200 --method bh".into(), "the method `adapt`"),
    ] {
        desk.refuse(&format!("{line} --reps 10 --out whole"), difference);
    }
    desk.run("simulate --config whole/journal/settings.toml --out whole");
    assert_eq!(results(&desk, "whole"), expected);

    desk.write("mine/summary.csv", "precious");
    desk.refuse(&format!("{STUDY} --out mine"), "would be overwritten");
    assert_eq!(desk.read("mine/summary.csv"), "precious");
}

#[test]
fn results_of_an_edited_method_are_not_mixed_with_new_ones() {
    let (desk, expected) = reference();
    fs::copy(only_run(&desk, "whole/journal/bh"), only_run(&desk, "whole/journal/oracle")).unwrap();
    desk.refuse(&format!("{STUDY} --reps 10 --out whole"), "--redo oracle ");
    desk.run(&format!("{STUDY} --reps 10 --redo oracle --out whole"));
    assert_eq!(results(&desk, "whole"), expected);
}

#[test]
fn a_grid_crosses_its_lists_and_options_override_the_file() {
    let desk = Desk::new();
    let file = "reps = 50\nalpha = [0.1]\nmethods = ['bh']\n\
                [[scenario]]\nname = 'sparse'\nshare = 0.5\nn = [40, 8e1]\n\
                covariate = ['informative', 'useless']\n[[scenario]]\nname = 'tiny'\n";
    desk.write("grid.toml", &format!("\u{feff}{}", file.replace('\n', "\r\n")));
    desk.run("simulate --config grid.toml --reps 3 --out out");
    let rows = desk.rows("out/summary.csv");
    let settings: Vec<_> = rows.iter().map(|r| format!("{} {}", r["n"], r["covariate"])).collect();
    let expected =
        ["40 informative", "80 informative", "40 useless", "80 useless", "50 informative"];
    assert_eq!(settings, expected);
    assert!(rows.iter().all(|row| row["reps"] == "3" && row["method"] == "bh"));
    assert_eq!(rows[3]["scenario"], "sparse:n=80:share=0.5:covariate=useless");
}

#[test]
fn a_method_that_does_not_apply_is_named_and_left_out() {
    let desk = Desk::new();
    let log = desk.run("simulate --scenario region-centre --method bh,oracle --reps 2 --out out");
    assert!(log.contains("`oracle` refused 2 replicates") && log.contains("no local fdr"), "{log}");
    assert!(desk.rows("out/summary.csv").iter().all(|row| row["method"] == "bh"));
}

#[test]
fn bad_settings_say_what_is_allowed_and_write_nothing() {
    let desk = Desk::new();
    for (options, expected) in [
        ("", "korthauer-sine"),
        ("--scenario sine", "korthauer-sine"),
        ("--scenario tiny:size=3", "n, share, effect"),
        ("--scenario tiny:share=2", "from 0 to 1"),
        ("--scenario tiny --method lasso", "adapt-classic-mask"),
        ("--scenario tiny --alpha 5", "between 0 and 1"),
        ("--scenario tiny --alpha nan", "between 0 and 1"),
        ("--scenario tiny --reps 0", "from 1 to"),
        ("--scenario all --method all --reps 1000000", "split the study"),
        ("--scenario hundred-covariates:n=1e8", "lower n"),
        ("--scenario tiny --shard 0/4", "from 1 to N"),
        ("--config absent.toml", "absent.toml"),
    ] {
        desk.refuse(&format!("simulate {options} --out out"), expected);
    }
    let axis = format!("{:?}", Vec::from_iter(1..200));
    for (file, expected) in [
        ("replicates = 5", "expected one of `reps`"),
        ("reps = 'many'", "line 1"),
        ("[[scenario]]\nn = 5", "missing field `name`"),
        ("[[scenario]]\nname = 'tiny'\nn = []", "empty list"),
        ("[[scenario]]\nname = 'tiny'\nn = [5, true]", "a whole number"),
        ("[[scenario]]\nname = 'tiny'\nreps = 5", "above the first [[scenario]]"),
        (&format!("[[scenario]]\nname = 'tiny'\nn = {axis}\nslope = {axis}"), "split it"),
    ] {
        desk.write("bad.toml", file);
        desk.refuse("simulate --config bad.toml --out out", expected);
    }
    assert!(!desk.path("out").exists());
}
