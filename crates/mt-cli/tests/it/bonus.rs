//! `fdr bonus`

use bonus::{Bonus, Covariance};
use ndarray::{Array2, array};

use crate::support::{Folder, assert_mentions};

/// Rows of three statistics with a signal of rank one.
fn statistics() -> Array2<f64> {
    let sample =
        mt_sim::design("bonus-low-rank:n=800:dimension=3:strength=16").unwrap().generator().draw(1);
    Array2::from_shape_vec((800, 3), sample.vectors.unwrap().values).unwrap()
}

fn folder(z: &Array2<f64>) -> Folder {
    let rows =
        z.rows().into_iter().zip(0..).map(|(z, i)| format!("g{i},{},{},{}\n", z[0], z[1], z[2]));
    Folder::with(format!("gene,za,zb,zc\n{}", String::from_iter(rows).replace("NaN", "NA")))
}

#[track_caller]
fn assert_same_q(folder: &Folder, fit: &bonus::Fit) {
    let q = folder.numbers("out.csv", "bonus_q");
    approx::assert_relative_eq!(q[1..], fit.q_values()[1..], max_relative = 1e-5);
}

#[test]
fn a_run_has_the_librarys_answer_a_summary_and_a_report() {
    let mut z = statistics();
    z[[0, 1]] = f64::NAN;
    let (folder, fit) = (folder(&z), Bonus::new().run(z.view()).unwrap());
    let text = folder.text("bonus in.csv --z za --z zb --z zc -o out.csv --report out.html");
    assert_same_q(&folder, &fit);
    assert_eq!(folder.column("out.csv", "bonus_rejected")[0], "NA");
    assert!(fit.count(0.05) > 20);
    assert_mentions(
        &text,
        &[&format!("{} discoveries at FDR 0.05", fit.count(0.05)), "Double BONuS"],
    );
    assert_mentions(&folder.read("out.html"), &["The directions of the signals"]);
    for columns in ["z*", "za,zb,zc"] {
        let json = folder.json(&format!("bonus in.csv --z {columns}"));
        assert_eq!((&json["rejections"], &json["skipped"]), (&fit.count(0.05).into(), &1.into()));
    }
    let json = folder.json("bonus in.csv --z z* --rank 2 --estimate bh --synthetic 5000");
    assert_eq!((&json["learner"], &json["estimate"]), (&"rank 2".into(), &"bh".into()));
    assert_eq!(
        (&json["synthetic"], json["directions"].as_array().unwrap().len()),
        (&5000.into(), 2)
    );
}

#[test]
fn correlated_statistics_need_their_covariance_in_any_usual_form() {
    let mixing = array![[1.0, 0.0, 0.0], [0.75, 0.5, 0.0], [0.5, 0.5, 0.5]];
    let z = statistics().dot(&mixing.t());
    let folder = folder(&z);
    assert_mentions(
        &folder.error("bonus in.csv --z z* -o out.csv"),
        &["in.csv", "--covariance FILE"],
    );

    let covariance = Covariance::new(mixing.dot(&mixing.t()).view()).unwrap();
    let fit = Bonus::new().covariance(covariance).run(z.view()).unwrap();
    for text in [
        "1 0.75 0.5\n0.75 0.8125 0.625\n0.5 0.625 0.75\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1,0.75,0.5\n\"2\",0.75,0.8125,0.625\n\"3\",0.5,0.625,0.75\n",
        "zc;zb;za\n0,75;0,625;0,5\n0,625;0,8125;0,75\n0,5;0,75;1\n",
        "zb other za zc\nother 0 1 0 0\nza 0.75 0 1 0.5\nzb 0.8125 0 0.75 0.625\nzc 0.625 0 0.5 0.75\n",
    ] {
        folder.write("cov.txt", text);
        folder.text("bonus in.csv --z z* --covariance cov.txt -o out.csv");
        assert_same_q(&folder, &fit);
    }
}

#[test]
fn a_bad_covariance_or_column_is_named() {
    let folder = Folder::with("gene,a,b\nx,0.5,1\ny,-1,2\n");
    for (text, part) in [
        ("1,2\n2,1\n", "not positive definite: it leaves 'b'"),
        ("1,0.2\n0.3,1\n", "not symmetric"),
        ("a,b\n1,NA\n0.3,1\n", "of 'a' and 'b' is NaN"),
        ("1,0,0\n0,1,0\n0,0,1\n", "3 by 3 for 2"),
        ("1,0\n0,1\n0,0\n", "3 rows and 2 columns"),
        ("a,c\n1,0\n0,1\n", "no row and column for 'b'"),
    ] {
        folder.write("cov.csv", text);
        let message = folder.error("bonus in.csv --z a --z b --covariance cov.csv -o out.csv");
        assert_mentions(&message, &["cov.csv", part]);
    }
    assert_mentions(&folder.error("bonus in.csv --z a --z gene"), &["line 2", "'gene'"]);
    assert_mentions(&folder.error("bonus in.csv --z q*"), &["no column starts with 'q'"]);
    assert_mentions(&folder.error("bonus in.csv --z a --rank 2"), &["rank is 2", "--rank"]);
}

#[test]
fn copies_are_refused_unless_independence_is_assumed() {
    let z = statistics();
    let folder = folder(&Array2::from_shape_fn(z.dim(), |(row, j)| z[[row / 2, j]]));
    let command = "bonus in.csv --z z*";
    assert_mentions(&folder.error(command), &["copies", "fdr adapt", "--assume-independent"]);
    let json = folder.json(&format!("{command} --assume-independent"));
    assert_eq!(json["findings"][2]["name"], "dependent");
    assert_eq!(json["findings"][2]["message"], json["warnings"][0]);
}

#[test]
fn rounded_statistics_are_reported() {
    let json = folder(&statistics().mapv(f64::round)).json("bonus in.csv --z z*");
    assert_eq!(json["rounding"], serde_json::json!([1.0, 1.0, 1.0]));
    assert_eq!(json["findings"][2]["name"], "rounded");
}
