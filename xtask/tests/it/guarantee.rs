//! Short seeded studies whose answers theory gives.

use crate::support::{Desk, Row, number};

fn study(options: &str) -> Vec<Row> {
    let desk = Desk::new();
    desk.run(&format!("simulate {options} --out out"));
    desk.rows("out/summary.csv")
}

/// Without the +1 in `(1 + A) / R`, the estimate is 0 once the last blue row is gone. Every level,
/// however small, then rejects the red nulls that outlasted it, which in a small study is too many.
#[test]
fn adapt_holds_its_level_where_the_plus_one_matters_most() {
    let rows = study(
        "--scenario all-null:n=50,tiny --reps 400 --alpha 0.01,0.1,0.2 \
         --method adapt-classic-mask,adapt-gmm-mask,adapt",
    );
    assert_eq!(rows.len(), 18);
    for row in rows {
        let limit = number(&row, "alpha") + 3.0 * number(&row, "fdr_se");
        assert!(number(&row, "fdr") <= limit, "{row:?}");
        if row["scenario"] == "tiny" && row["alpha"] == "0.2" {
            assert!(number(&row, "power") > 0.5, "control by rejecting nothing: {row:?}");
        }
    }
}

/// BH's FDR is exactly `pi0 * alpha` for independent uniform nulls, and the oracle's is just below
/// `alpha` when it makes many discoveries.
#[test]
fn bh_and_the_oracle_have_the_fdr_that_theory_gives() {
    let rows = study("--scenario dense:share=0.3 --reps 300 --alpha 0.05,0.2 --method bh,oracle");
    assert_eq!(rows.len(), 4);
    for row in rows {
        let expected = number(&row, "alpha") * if row["method"] == "bh" { 0.7 } else { 1.0 };
        assert!((number(&row, "fdr") / expected - 1.0).abs() < 0.05, "{row:?}");
    }
}

/// Lei and Fithian's designs, with BH's power at 0.1 as measured in R.
#[test]
fn the_published_designs_give_bh_its_published_power() {
    let rows = study("--scenario region-*,hundred-covariates --reps 150 --alpha 0.1 --method bh");
    assert_eq!(rows.len(), 4);
    for (row, published) in rows.iter().zip([0.140, 0.142, 0.221, 0.120]) {
        assert!((number(row, "power") / published - 1.0).abs() < 0.12, "{row:?}");
    }
}
