use approx::assert_relative_eq;
use mt_core::normal::upper_quantile;
use pi0::Procedure;

use crate::support::{Folder, assert_mentions, mixed, nulls, table};

#[track_caller]
fn assert_adjusts(text: &str, options: &str, column: &str, expected: &[f64]) {
    let folder = Folder::with(text);
    folder.text(&format!("adjust in.csv -o out.csv {options}"));
    assert_relative_eq!(
        folder.numbers("out.csv", column)[..],
        expected,
        epsilon = 0.0,
        max_relative = 1e-6
    );
}

#[test]
fn a_missing_value_is_skipped_and_keeps_its_place() {
    let folder = Folder::with("p\n0.01\nNA\n0.04\n0.03\n");
    let json = folder.json("adjust in.csv --alpha 0.035 -o out.csv");
    assert_eq!(
        folder.read("out.csv"),
        "p,bh_q,bh_rejected\n0.01,0.03,TRUE\nNA,NA,NA\n0.04,0.04,FALSE\n0.03,0.04,FALSE\n"
    );
    assert_eq!([&json["tests"], &json["skipped"], &json["rejections"]], [3, 1, 1]);
    assert_eq!((&json["alpha"], json["warnings"].as_array().unwrap().len()), (&0.035.into(), 0));
}

#[test]
fn values_below_the_range_of_a_double_are_adjusted_and_written() {
    let folder = Folder::with("1e-400\n3e-350\n0.5\n");
    folder.text("adjust in.csv -o out.csv");
    assert_eq!(folder.column("out.csv", "bh_q"), ["3e-400", "4.5e-350", "0.5"]);
}

#[test]
fn totals_and_weights_are_honoured() {
    for total in ["5e9", "5000000000", "5,000,000,000"] {
        assert_adjusts(
            "1e-12\n1e-11\n1e-9\n",
            &format!("--total {total}"),
            "bh_q",
            &[0.005, 0.025, 1.0],
        );
    }
    // The weights scale to 1.5 and 0.5.
    assert_adjusts("p,w\n0.03,3\n0.2,1\n", "--weights w", "bh_q", &[0.04, 0.4]);
    let folder = Folder::with("p,w\n0.03,3\n0.2,NA\n");
    assert_mentions(
        &folder.error("adjust in.csv --weights w"),
        &["in.csv, line 3, column 'w'", "missing"],
    );
    assert_mentions(&folder.error("adjust in.csv --total 1"), &["less than the 2"]);
}

#[test]
fn statistics_become_p_values() {
    // The 97.5% points of the normal and of t with 10 degrees of freedom, and the 95% point of chi-square with 3.
    let text = "z,t,chi,log,beta,se\n-1.959964,2.228139,7.814728,1.30103,-3.919928,2\n";
    let cases = [
        ("--z z", 0.05),
        ("--z z --tail lower", 0.025),
        ("--z z --tail upper", 0.975),
        ("--t t --df 10", 0.05),
        ("--chisq chi --df 3", 0.05),
        ("--log10p log", 0.05),
        ("--estimate beta --se se", 0.05),
    ];
    cases.iter().for_each(|(options, p)| assert_adjusts(text, options, "bh_q", &[*p]));
    let folder = Folder::with(text);
    assert_mentions(
        &folder.error("adjust in.csv --chisq z --df 1"),
        &["line 2, column 'z'", "never negative"],
    );
    assert_mentions(
        &folder.error("adjust in.csv --estimate z --se beta"),
        &["line 2, column 'beta'", "standard error"],
    );
    assert_mentions(&folder.error("adjust in.csv --t t"), &["--df"]);
    assert_mentions(&folder.error("adjust in.csv --p log --z z"), &["cannot be used with"]);
}

#[test]
fn every_procedure_is_reached_by_name() {
    let folder = Folder::with(table(mixed()));
    let p = mixed().collect::<Vec<_>>();
    for method in Procedure::ALL {
        folder.text(&format!("adjust in.csv --method {method} -o out.csv"));
        let expected = method.adjust(&pi0::PValues::new(&p).unwrap()).unwrap().q.to_vec();
        assert_eq!(folder.numbers("out.csv", &format!("{method}_q")), expected, "{method}");
    }
}

#[test]
fn the_empirical_null_absorbs_a_shift_that_the_theoretical_one_calls_signal() {
    let rows: String =
        nulls(4000).map(|u| format!("{}\n", 0.6 + 1.3 * upper_quantile(u))).collect();
    let folder = Folder::with(format!("z\n{rows}"));
    let json = folder.json("adjust in.csv --z z --lfdr empirical -o empirical.csv");
    assert_relative_eq!(json["lfdr"]["mean"].as_f64().unwrap(), 0.6, max_relative = 0.05);
    assert_relative_eq!(json["lfdr"]["sd"].as_f64().unwrap(), 1.3, max_relative = 0.05);
    assert_mentions(&json["warnings"].to_string(), &["use the empirical null"]);
    folder.text("adjust in.csv --z z --lfdr -o theoretical.csv");
    let [empirical, theoretical] =
        ["empirical.csv", "theoretical.csv"].map(|file| folder.numbers(file, "lfdr")[20]);
    assert!(empirical > 0.8 && theoretical < 0.1, "{empirical}, {theoretical}");
}

#[test]
fn a_cut_list_draws_a_warning_or_a_refusal_that_points_to_total() {
    let folder = Folder::with(table(nulls(1000).take(500)));
    assert_mentions(&folder.json("adjust in.csv")["warnings"].to_string(), &["cut off", "--total"]);
    assert!(folder.json("adjust in.csv --total 1000")["warnings"][0].is_null());
    for command in ["adapt in.csv -x x", "pi0 in.csv", "adjust in.csv --method storey"] {
        let message = folder.error(&format!("{command} -o out.csv --report out.html"));
        assert_mentions(&message, &["in.csv", "adjust FILE --total"]);
        assert_eq!(message.matches("cut off").count(), 1);
    }
}

#[test]
fn rounded_zeros_are_not_discoveries() {
    let rows: String = nulls(2000).map(|p| format!("{p:.3}\n")).collect();
    let json = Folder::with(format!("p\n{rows}")).json("adjust in.csv --alpha 0.1");
    assert_eq!(json["rejections"], 0);
    assert_mentions(&json["warnings"].to_string(), &["rounded to 3 decimals"]);
}

#[test]
fn bad_input_gets_its_place_and_a_remedy() {
    let cases: [(&str, &str, &[&str]); 8] = [
        ("p\n7.3\n2\n0.01\n", "", &["in.csv, line 2, column 'p': '7.3'", "--log10p"]),
        ("gene,padj\na,0.1\n", "", &["'gene', 'padj'", "--p COL", "raw"]),
        ("neg|p-value,pos|p-value\n0.1,0.9\n", "", &["'neg|p-value', 'pos|p-value'", "--p COL"]),
        ("gene,p\na,0.1\n", " --p pvalue", &["no column 'pvalue'", "'gene', 'p'"]),
        ("gene,p\n", "", &["no rows"]),
        ("gene,p\na,NA\n", "", &["every value is missing"]),
        ("p\n0.1\n", " --alpha 5", &["0.05 for 5%"]),
        ("p\n0.1\n", " absent.csv", &["absent.csv: cannot be read"]),
    ];
    for (text, options, parts) in cases {
        assert_mentions(
            &Folder::with(text).error(&format!("adjust in.csv -o out.csv{options}")),
            parts,
        );
    }
    assert_mentions(
        &Folder::with("gene,padj\na,0.1\n").text("adjust in.csv --p padj"),
        &["named like adjusted"],
    );
}
