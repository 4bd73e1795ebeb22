use adapt::Learner;
use mt_core::normal::upper_quantile;

use crate::support::{BOTTOMLY, Folder, assert_mentions, mixed, nulls, table};

#[test]
fn the_example_gives_the_librarys_answer_and_a_consistent_table() {
    let folder = Folder::with(BOTTOMLY);
    let json = folder.json("adapt in.csv -x log10_mean_count -o out.csv");
    let column = |name| folder.numbers("out.csv", name);
    let (p, q, thresholds) = (column("pvalue"), column("adapt_q"), column("adapt_threshold"));
    let fit = adapt::adapt(&p, &column("log10_mean_count")).unwrap();
    assert_eq!(q, fit.q_values());
    assert_eq!(column("adapt_lfdr"), fit.lfdr());
    assert_eq!((&json["tests"], &json["rejections"]), (&13_932.into(), &fit.count(0.05).into()));
    // As R's p.adjust gives.
    assert_eq!(json["bh_rejections"], 1174);
    for (row, rejected) in folder.column("out.csv", "adapt_rejected").iter().enumerate() {
        assert_eq!([q[row] <= 0.05, p[row] <= thresholds[row]], [rejected == "TRUE"; 2]);
    }
    assert!(
        folder
            .read("out.csv")
            .lines()
            .zip(BOTTOMLY.lines())
            .all(|(new, old)| new.starts_with(&format!("{old},")))
    );

    let summary =
        folder.text("adapt in.csv -x log10_mean_count --alpha 0.2 --threads 1 -o other.csv");
    let levels = format!("0.05 {} 1174 0.1 {} 1584 0.2", fit.count(0.05), fit.count(0.1));
    assert_mentions(
        &summary,
        &[
            &levels,
            "p-values pvalue",
            "log10_mean_count: 100%",
            &fit.choices()[0],
            adapt::ASSUMPTIONS,
        ],
    );
    assert_eq!(folder.numbers("other.csv", "adapt_q"), q);
}

#[test]
fn a_known_format_needs_no_flags_and_untested_rows_keep_their_place() {
    let text = table(mixed()).replacen("p,x\n", "pvalue,baseMean\nNA,0\n", 1);
    let folder = Folder::with(text);
    let json = folder.json("adapt in.csv -o out.csv");
    assert_eq!(
        (&json["covariates"][0], &json["tests"], &json["skipped"]),
        (&"baseMean".into(), &1000.into(), &1.into())
    );
    assert_eq!(folder.read("out.csv").lines().nth(1), Some("NA,0,NA,NA,NA,NA"));
    assert!(folder.json("adapt in.csv --no-default-covariate")["covariates"][0].is_null());
}

#[test]
fn covariates_may_be_text_codes_constant_or_missing() {
    let rows = mixed().zip(0..).map(|(p, i)| {
        format!(
            "{p},{},{},7,{}\n",
            ["a", "b", ""][i % 3],
            i % 4,
            ["NA", "-Inf", "1e300"][i % 7 % 3]
        )
    });
    let folder = Folder::with(format!("p,kind,batch,same,odd\n{}", rows.collect::<String>()));
    let json = folder.json("adapt in.csv -x kind,odd -x same --categorical batch --alpha 0.1");
    assert_eq!((&json["tests"], &json["categorical"]), (&1000.into(), &["kind", "batch"].into()));
    assert!(json["rejections"].as_u64() >= Some(100));
    assert_mentions(&json["warnings"].to_string(), &["'same' has one value only"]);
}

#[test]
fn a_run_without_discoveries_succeeds_and_says_why() {
    let summary = Folder::with(table(nulls(1000))).text("adapt in.csv -x x");
    assert_mentions(&summary, &["0 discoveries", "No discoveries at 0.05:", "nulls alone"]);
}

#[test]
fn a_covariate_that_gives_away_the_p_value_needs_a_flag() {
    let rows: String = nulls(2000).map(|p| format!("{p},{}\n", upper_quantile(p / 2.0))).collect();
    let folder = Folder::with(format!("p,stat\n{rows}"));
    for column in ["p", "stat"] {
        let message = folder.error(&format!("adapt in.csv -x {column} -o out.csv"));
        assert_mentions(
            &message,
            &["in.csv", "gives away the p-value", "--allow-revealing-covariate"],
        );
    }
    assert_mentions(
        &folder.text("adapt in.csv -x stat --allow-revealing-covariate"),
        &["Warnings", "FDR is not controlled"],
    );
}

#[test]
fn every_learner_and_mask_is_reached_by_name() {
    let folder = Folder::with(table(mixed()));
    let learners = Learner::ALL.iter().map(|learner| format!("--learner {learner}"));
    for option in learners.chain(["--mask classic".into(), "--mask GMM".into(), "--seed 7".into()])
    {
        let rejections =
            folder.json(&format!("adapt in.csv -x x --alpha 0.1 {option}"))["rejections"].as_u64();
        assert!((Some(100)..Some(130)).contains(&rejections), "{option}: {rejections:?}");
    }
    assert_mentions(&folder.error("adapt in.csv --learner deep"), &["glm", "boost"]);
}

#[test]
fn estimates_are_tested_against_the_null_that_is_asked_for() {
    // With a standard error of 2: fifty effects of -20, and a hundred of 8, among 850 of 0.
    let group =
        |n, effect: f64| nulls(n).map(move |u| format!("{},2\n", effect + 2.0 * upper_quantile(u)));
    let rows: String = group(50, -20.0).chain(group(100, 8.0)).chain(group(850, 0.0)).collect();
    let folder = Folder::with(format!("beta,se\n{rows}"));
    for (null, expected) in
        [("--tail both", 130..175), ("--tail lower", 50..60), ("--within 8", 50..60)]
    {
        let json =
            folder.json(&format!("adapt in.csv --estimate beta --se se --learner gmm {null}"));
        assert!(expected.contains(&json["rejections"].as_u64().unwrap()), "{null}: {json}");
    }
}

/// The tests of `mixed` four times each, with the position of each row and the id of its test.
fn repeated() -> Folder {
    let scattered = |(id, _): &(usize, f64)| mt_core::hash::mix(0, *id as u64);
    let mut tests: Vec<(usize, f64)> = mixed().enumerate().collect();
    tests.sort_by_key(scattered);
    let rows = tests.iter().flat_map(|test| [test; 4]).enumerate();
    let rows = rows.map(|(position, (_, p))| format!("{p},{position},g{}\n", position / 4));
    Folder::with(format!("p,position,gene\n{}", String::from_iter(rows)))
}

#[test]
fn dependence_heads_the_summary_the_json_and_the_report() {
    let folder = repeated();
    let text = folder.text("adapt in.csv -x gene --report out.html");
    let found = text.find("Tests in the same level of gene are correlated").unwrap();
    assert!(found < text.find("discoveries at FDR").unwrap());
    let page = folder.read("out.html");
    assert!(page.find("same level of gene").unwrap() < page.find("<h2").unwrap());

    let json = folder.json("adapt in.csv -x position");
    assert_eq!(json.as_object().unwrap().keys().next().unwrap(), "dependence");
    let found = &json["dependence"][0];
    assert_eq!((&found["kind"], &found["columns"][0]), (&"neighbours".into(), &"position".into()));

    let json = folder.json("adapt in.csv -x position --assume-independent");
    assert!(json["dependence"][0].is_null() && json["assume_independent"] == true);
}

#[test]
fn blocks_give_the_librarys_answer() {
    let folder = repeated();
    let json = folder.json("adapt in.csv -x position --block gene --assume-independent -o out.csv");
    assert_eq!(json["dependence"][0]["kind"], "blocks");
    let x = adapt::Covariates::new()
        .numeric("position", folder.numbers("out.csv", "position"))
        .block("gene", folder.column("out.csv", "gene").into_iter().map(Some));
    let p = adapt::PValues::new(folder.numbers("out.csv", "p")).unwrap();
    let fit = adapt::Adapt::new().assume_independent(true).run(&p, &x).unwrap();
    assert_eq!(folder.numbers("out.csv", "adapt_q"), fit.q_values());

    assert_mentions(&folder.error("adapt in.csv --block locus"), &["locus", "gene"]);
    assert_mentions(
        &folder.error("adapt in.csv --block gene --learner adapt2018"),
        &["without blocks"],
    );
}
