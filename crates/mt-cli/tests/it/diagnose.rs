use crate::support::{BOTTOMLY, Folder, assert_mentions, mixed, nulls, table};

#[test]
fn the_shape_is_named_with_its_meaning_for_each_method() {
    let shapes = [
        ("fine", table(mixed())),
        ("cut-off", table(nulls(1000).take(500))),
        ("pile-at-1", table(mixed().chain([1.0; 200]))),
        ("discrete", table(nulls(1000).map(|p| (p * 8.0).ceil() / 8.0))),
    ];
    for (shape, text) in shapes {
        let json = Folder::with(text).json("diagnose in.csv");
        let findings = json["findings"].as_array().unwrap();
        assert_eq!(findings.is_empty(), shape == "fine");
        assert!(
            json["shape"] == shape || findings.iter().any(|finding| finding["name"] == shape),
            "{json}"
        );
        assert!(findings.iter().all(|finding| finding["meanings"]["AdaPT"].is_string()));
    }
}

#[test]
fn covariates_are_judged() {
    let verdict = |text: &str, column| {
        let json = Folder::with(text).json(&format!("diagnose in.csv -x {column}"));
        (
            json["covariate_checks"][0]["information"].clone(),
            json["warnings"].to_string().contains("gives away"),
        )
    };
    assert_eq!(verdict(BOTTOMLY, "log10_mean_count"), ("informative".into(), false));
    assert_eq!(verdict(&table(mixed()), "x"), ("no-sign".into(), false));
    assert!(verdict(BOTTOMLY, "pvalue").1);
}

#[test]
fn findings_reach_the_ordinary_summary_too() {
    let folder = Folder::with(table(mixed().chain([1.0; 200])));
    assert_mentions(
        &folder.text("diagnose in.csv -x x"),
        &["piled at or near 1", "BH:", "Covariate x", "voids the FDR guarantee"],
    );
    assert_mentions(&folder.text("adjust in.csv"), &["piled at or near 1"]);
    assert_mentions(&folder.error("diagnose in.csv -o out.csv"), &["takes no -o"]);
}
