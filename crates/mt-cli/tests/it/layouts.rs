//! The right column and the right rows: known layouts, `--where` and matrices.

use mt_core::normal::upper_quantile;
use serde_json::json;

use crate::support::{Folder, assert_mentions, mixed, nulls};

fn lines(header: &str, rows: impl Iterator<Item = String>) -> Folder {
    Folder::with(rows.fold(format!("{header}\n"), |text, row| text + &row + "\n"))
}

/// A number in [0, 1) that has nothing to do with a row's rank.
fn scattered(row: usize) -> f64 {
    (0.618_033_988_7 * (row + 1) as f64).fract()
}

#[test]
fn a_null_gene_level_qtl_table_has_no_discoveries() {
    // The least of 200 uniform p-values, and the uniform p-value that it amounts to.
    let row = |(i, u): (usize, f64)| format!("g{i},200,{},{u}", 1.0 - (1.0 - u).powf(1.0 / 200.0));
    let folder =
        lines("phenotype_id,num_var,pval_nominal,pval_beta", nulls(500).enumerate().map(row));
    for command in ["adjust", "adapt"] {
        let json = folder.json(&format!("{command} in.csv"));
        assert_eq!(json["layout"], "tensorQTL, gene level");
        assert_eq!((&json["p_column"], &json["rejections"]), (&json!("pval_beta"), &json!(0)));
    }
    assert_mentions(
        &folder.text("adjust in.csv --p pval_nominal"),
        &["best of each phenotype's many variants", "Test pval_beta"],
    );
}

#[test]
fn a_layouts_own_p_value_draws_no_warning_for_its_name() {
    let folder = Folder::with("phe_id,nom_pval,adj_beta_pval\ng,1e-4,0.3\n");
    assert_eq!(folder.json("adjust in.csv")["warnings"], json!([]));
    let folder = Folder::with("id,we.ep,we.eBH\ng,0.01,0.3\n");
    assert_mentions(&folder.text("adjust in.csv --p we.eBH"), &["named like adjusted"]);
}

#[test]
fn a_named_column_keeps_the_scale_of_its_layout() {
    let folder = Folder::with("id,-Log ANOVA p value A,-Log ANOVA p value B\na,0.5,1\n");
    let arguments = ["--p", "-Log ANOVA p value B"];
    assert!(
        folder
            .command("adjust in.csv -o out.csv")
            .args(arguments)
            .output()
            .unwrap()
            .status
            .success()
    );
    approx::assert_relative_eq!(folder.numbers("out.csv", "bh_q")[0], 0.1, max_relative = 1e-12);
}

#[test]
fn rows_that_are_no_tests_are_reported_and_stay_in_the_output() {
    let folder =
        Folder::with("ID,TEST,OBS_CT,P\nv,ADD,9,0.01\nv,AGE,9,1e-9\nw,ADD,9,0.5\nx,ADD,9,NA\n");
    assert_mentions(
        &folder.text("adjust in.csv -o out.csv"),
        &[
            "layout PLINK",
            "tests 2 (1 row without a value",
            "left out 1 row whose TEST is not 'ADD'",
            "'AGE'",
        ],
    );
    assert_eq!(folder.column("out.csv", "bh_q"), ["0.02", "NA", "0.5", "NA"]);
    assert_eq!(folder.column("out.csv", "P")[1], "1e-9");
    let json = folder.json("adjust in.csv");
    assert_eq!([&json["tests"], &json["skipped"], &json["left_out"][0]["rows"]], [2, 2, 1]);
    assert_eq!([&json["left_out"][0]["column"], &json["left_out"][0]["by"]], ["TEST", "layout"]);
}

#[test]
fn a_column_that_the_layout_says_comes_from_the_test_has_no_other_use() {
    let row = |(i, p)| format!("{p},{},{}", scattered(i), scattered(7 * i));
    let folder = lines("p_val,pct.1,det", nulls(300).enumerate().map(row));
    assert_mentions(
        &folder.error("adapt in.csv -x pct.1"),
        &["in.csv", "'pct.1'", "Seurat", "--allow-revealing-covariate"],
    );
    assert_mentions(
        &folder.error("star in.csv --constraint box -x pct.1"),
        &["--allow-revealing-coordinate"],
    );
    assert_mentions(&folder.error("adjust in.csv --weights pct.1"), &["outcome of the test"]);
    assert_mentions(&folder.error("adjust in.csv --where pct.1>0.1"), &["outcome of the test"]);
    assert_mentions(&folder.text("diagnose in.csv -x pct.1"), &["AdaPT refuses it"]);
    assert_eq!(folder.json("adapt in.csv -x det")["rejections"], 0);
    folder.text("adapt in.csv -x pct.1 --allow-revealing-covariate");
    assert_mentions(&folder.error("adapt in.csv -x det,typo"), &["no column 'typo'"]);
}

#[test]
fn a_default_covariate_without_values_does_no_harm() {
    let header = "base_pair_location,effect_allele,effect_allele_frequency,p_value";
    let folder = lines(header, mixed().map(|p| format!("5,A,#NA,{p}")));
    assert!(folder.json("adapt in.csv")["rejections"].as_u64() >= Some(100));
}

#[test]
fn another_studys_p_values_may_be_a_covariate_but_are_never_guessed_between() {
    let folder = lines(
        "pvalue,pval_prior",
        mixed().enumerate().map(|(i, p)| format!("{p},{}", scattered(i))),
    );
    assert_mentions(&folder.error("adjust in.csv"), &["'pvalue', 'pval_prior'", "--p COL"]);
    assert_eq!(folder.json("adapt in.csv -x pval_prior")["p_column"], "pvalue");
}

#[test]
fn every_command_gives_a_selection_the_answer_of_its_rows_alone() {
    let row = |set: &str, i: usize, p: f64| {
        let z = upper_quantile(p / 2.0) * if i.is_multiple_of(2) { 1.0 } else { -1.0 };
        format!("n{i},{set},{p},{z},{}", scattered(i))
    };
    let header = "id,set,p,score,x";
    let alone = lines(header, mixed().enumerate().map(|(i, p)| row("A", i, p)));
    let pairs = mixed().zip(nulls(1000)).enumerate();
    let both = lines(header, pairs.flat_map(|(i, (p, null))| [row("B", i, null), row("A", i, p)]));
    let edges: String = (1..1000).map(|i| format!("n{},n{i}\n", (i - 1) / 3)).collect();
    alone.write("edges.csv", &edges);
    both.write("edges.csv", &edges);

    let commands = [
        ("adjust in.csv", "bh_q"),
        ("adjust in.csv --z score", "bh_q"),
        ("pi0 in.csv", "lfdr"),
        ("adapt in.csv -x x", "adapt_q"),
        ("star in.csv --constraint box -x x --assume-independent", "star_q"),
        ("star in.csv --constraint tree --edges edges.csv --assume-independent", "star_q"),
        ("bonus in.csv --z score --assume-independent", "bonus_q"),
    ];
    for (command, column) in commands {
        let expected = alone.json(&format!("{command} -o out.csv"));
        let json = both.json(&format!("{command} -o out.csv --where set=A"));
        assert_eq!([&json["tests"], &json["left_out"][0]["rows"]], [1000, 1000], "{command}");
        for key in ["rejections", "roots", "warnings"] {
            assert_eq!(json[key], expected[key], "{command}");
        }
        let cells = both.column("out.csv", column);
        assert!(cells.iter().step_by(2).all(|cell| cell == "NA"), "{command}");
        let tested: Vec<String> = cells.into_iter().skip(1).step_by(2).collect();
        assert!(tested == alone.column("out.csv", column), "{command}");
    }
    assert_eq!(both.json("diagnose in.csv --where set=A --where x<0.5")["tests"], 500);
}

#[test]
fn a_selection_on_the_test_is_refused_under_any_name() {
    let row = |(i, p): (usize, f64)| {
        let (size, band) = (upper_quantile(p / 2.0), if p > 0.7 { "low" } else { "high" });
        format!("{p},{size},{},{band},{}", if p < 0.05 { "yes" } else { "no" }, scattered(i))
    };
    let folder = lines("v,strength,hit,band,x", mixed().enumerate().map(row));
    for condition in ["v<0.5", "strength>0.01", "hit=yes", "band=high", "band=low"] {
        let message = folder.error(&format!("adjust in.csv --p v --where {condition} -o out.csv"));
        assert_mentions(&message, &["in.csv", "outcome of the test"]);
    }
    for command in ["adjust in.csv --z strength", "bonus in.csv --z strength"] {
        for condition in ["strength>1", "v<0.5"] {
            assert_mentions(
                &folder.error(&format!("{command} --where {condition}")),
                &["outcome of the test"],
            );
        }
    }
    assert_eq!(folder.json("adjust in.csv --p v --where x>0.5")["tests"], 500);
}

#[test]
fn a_matrix_is_written_as_a_row_for_each_test() {
    let folder = Folder::with(",a,b,c\na,0,0.01,0.5\nb,0.01,0,0.25\nc,0.5,0.25,0\n");
    let json = folder.json("adjust in.csv -o out.csv --report out.html");
    assert_eq!(json["matrix"], json!({"rows": 3, "columns": 3, "cells": "pairs"}));
    assert_eq!(
        folder.read("out.csv"),
        "row,column,p,bh_q,bh_rejected\na,b,0.01,0.03,TRUE\na,c,0.5,0.5,FALSE\nb,c,0.25,0.375,FALSE\n"
    );
    assert_eq!(folder.json("adjust in.csv --where row=a")["tests"], 2);

    let folder = Folder::with("gene,liver,lung\na,0.01,0.5\nb,0.2,NA\nc,0.3,0.4\n");
    assert_mentions(&folder.error("adjust in.csv"), &["--matrix"]);
    assert_mentions(
        &folder.text("adjust in.csv --matrix"),
        &["tests 5", "every cell of a 3 by 2 matrix"],
    );
}
