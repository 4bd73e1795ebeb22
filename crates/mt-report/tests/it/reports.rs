use adapt::{Adapt, Covariates, Mask, PValues, View};
use mt_report::plot::count;
use mt_report::{Figure, Report, Study};
use pi0::diagnose::Shape;
use pi0::{Comparison, Options, Procedure};

use crate::support::{ALPHA, Case, counts_in, some_signal, texts};

fn names(report: &Report) -> Vec<&str> {
    report.figures().map(Figure::name).collect()
}

/// All four reports on a case.
fn reports(case: &Case, study: Study) -> [Report; 4] {
    [
        study.adapt(&case.fit),
        study.pi0(&Comparison::new(&case.p).unwrap()),
        study.adjust(Procedure::BH, &Procedure::BH.adjust(&case.p).unwrap()),
        study.diagnose(&Shape::of(&case.p)),
    ]
}

fn assert_sound(report: &Report) {
    for figure in report.figures() {
        let svg = figure.svg();
        assert!(
            !texts(svg).is_empty() && !svg.contains("NaN") && !svg.contains("inf"),
            "{}",
            figure.name()
        );
    }
    let html = report.html();
    assert!(html.len() < 3_000_000, "{} bytes", html.len());
    assert!(!html.contains("src=") && !html.contains("href="), "the page loads nothing");
}

#[test]
fn each_kind_of_covariate_gets_its_figures() {
    let one = Case::simulated("dense");
    let expected =
        ["threshold", "discoveries", "masking", "non-null-1", "information-loss", "strata-1"];
    assert_eq!(names(&one.report()), expected);
    let curves = texts(one.report().svg("discoveries").unwrap());
    assert!(
        ["AdaPT", "BH", "Storey's adaptive BH"]
            .iter()
            .all(|name| curves.contains(&name.to_string()))
    );
    assert_eq!(
        names(&reports(&one, one.study())[1]),
        ["histogram", "null-only", "patra-sen", "signal"]
    );

    let two = Case::simulated("region-centre").report();
    assert!(
        ["map", "importance", "non-null-2", "strata-2"].iter().all(|name| two.svg(name).is_some())
    );

    let kinds = (0..2000).map(|i| [Some("coding"), Some("lncRNA"), None][i % 3]);
    let levels =
        Case::new(some_signal(2000), Covariates::new().categorical("kind", kinds)).report();
    let ticks = texts(levels.svg("threshold").unwrap());
    assert!(["coding", "lncRNA", "NA"].iter().all(|level| ticks.contains(&level.to_string())));

    let none = Case::new(some_signal(2000), Covariates::new()).report();
    assert!(none.svg("histogram").is_some() && none.svg("strata-1").is_none());
}

#[test]
fn every_scenario_gives_sound_reports() {
    for scenario in mt_sim::scenarios().filter(|scenario| scenario.name != "hundred-covariates") {
        let case = Case::simulated(scenario.name);
        reports(&case, case.study()).iter().for_each(assert_sound);
    }
}

#[test]
fn any_number_of_tests_and_any_covariate_gives_sound_reports() {
    let covariates: [fn(usize) -> f64; 7] = [
        |_| 1.0,
        |_| f64::NAN,
        |i| if i % 7 == 0 { f64::NAN } else { (i as f64 / 9.0).exp() },
        |i| [f64::NEG_INFINITY, f64::INFINITY, i as f64][i % 3],
        |i| if i % 50 == 0 { i as f64 } else { 0.0 },
        |i| 1e15 + i as f64,
        |i| (i as f64 - 500.0) * 1e305,
    ];
    for n in [1, 2, 3, 15, 1000] {
        let mut p = some_signal(n);
        if n > 3 {
            p[1..4].copy_from_slice(&[0.0, f64::NAN, 1.0]);
        }
        for covariate in covariates {
            let one = Covariates::new().numeric("x", (0..n).map(covariate).collect::<Vec<_>>());
            for x in [one.clone(), one.categorical("id", (0..n).map(|i| Some(i % 300)))] {
                let case = Case::new(p.clone(), x);
                reports(&case, case.study()).iter().for_each(assert_sound);
            }
        }
    }
}

#[test]
fn a_list_with_no_tests_can_be_reported() {
    let p = PValues::new(vec![f64::NAN]).unwrap();
    assert_sound(&Study::new(&p, ALPHA).adjust(Procedure::BH, &Procedure::BH.adjust(&p).unwrap()));
    assert_sound(&Study::new(&p, ALPHA).diagnose(&Shape::of(&p)));
}

#[test]
fn a_cut_list_is_shown_as_part_of_its_family() {
    let (p, total) = (PValues::new(vec![1e-12, 1e-11, 1e-9]).unwrap(), Some(5_000_000_000));
    let adjusted = Procedure::BH.adjust_with(&p, Options { total, weights: None }).unwrap();
    let report = Study::new(&p, ALPHA).total(total).adjust(Procedure::BH, &adjusted);
    assert_eq!(names(&report), ["quantiles", "discoveries"]);
    assert!(report.html().contains("the smallest of 5,000,000,000 tests"));
}

#[test]
fn the_size_is_bounded() {
    for design in ["dense:n=400000", "very-sparse:n=400000", "interaction:n=200000"] {
        assert_sound(&Case::simulated(design).report());
    }
}

#[test]
fn the_slider_starts_at_the_discoveries() {
    for design in ["dense", "sparse", "fisher", "region-centre"] {
        let case = Case::simulated(design);
        let html = case.report().html();
        let sentence = html.split('>').find(|text| text.contains("The run stops here")).unwrap();
        let (red, blue) = counts_in(sentence);
        assert_eq!(red, case.fit.count(ALPHA));
        assert!((1 + blue) as f64 / (case.fit.mask().zeta() * red as f64) <= ALPHA);
    }
}

#[test]
fn gains_and_losses_are_counted_against_bh() {
    let case = Case::simulated("dense");
    let (ours, bh) = (case.fit.rejected(ALPHA), mt_core::bh(&case.p).rejected(ALPHA));
    let only = |a: &[bool], b: &[bool]| count(a.iter().zip(b).filter(|&(&a, &b)| a && !b).count());
    let report = case.report();
    assert!(report.html().contains(&format!("+{} / −{}", only(&ours, &bh), only(&bh, &ours))));
    let legend = texts(report.svg("threshold").unwrap());
    assert!(legend.contains(&format!("AdaPT only ({})", only(&ours, &bh))));
}

#[test]
fn a_run_with_no_discoveries_says_so_and_draws_no_threshold() {
    let p = (0..1000).map(|i| (f64::from(i) + 0.5) / 1000.0).collect();
    let report = Case::new(p, Covariates::new()).report();
    assert!(report.html().contains("There are no discoveries"));
    assert!(!report.svg("threshold").unwrap().contains("AdaPT threshold"));
}

#[test]
fn a_rule_that_picks_rows_gets_no_threshold_curve() {
    let Case { p, x, .. } = Case::simulated("dense");
    let fit = Adapt::new()
        .mask(Mask::Classic)
        .run_with(&p, &x, &mut |view: &View| view.masked())
        .unwrap();
    let report = Study::new(&p, ALPHA).covariates(&x).adapt(&fit);
    assert!(fit.count(ALPHA) > 0 && !report.svg("threshold").unwrap().contains("AdaPT threshold"));
}

#[test]
fn markup_in_names_stays_text() {
    const MARKUP: &str = "<i a=\"'>&</svg><script>";
    let n = 2000;
    let x = Covariates::new()
        .numeric(MARKUP, (0..n).map(|i| i as f64).collect::<Vec<_>>())
        .categorical(format!("{MARKUP}2"), (0..n).map(|i| Some(format!("{MARKUP}{}", i % 2))));
    let (case, name) = (Case::new(some_signal(n), x), |_| MARKUP.to_owned());
    for report in reports(&case, case.study().names(&name)) {
        let report = report.subtitle(MARKUP).warnings([MARKUP]).details([(MARKUP, MARKUP)]);
        assert_sound(&report);
        let html = report.html();
        assert!(!html.contains("<i ") && html.contains("&lt;i a=&quot;'&gt;&amp;"));
        assert_eq!(html.matches("<script>").count(), 1);
    }
}
