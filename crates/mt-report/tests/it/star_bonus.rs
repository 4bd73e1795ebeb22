//! The reports on STAR and BONuS.

use adapt::{Covariates, PValues};
use bonus::{Bonus, ChiSquare, LowRank};
use mt_report::{Report, Study};
use star::{Boxed, Convex, Graph, Heredity, Hierarchy, Star};

use crate::support::{ALPHA, some_signal, texts};

fn names(report: &Report) -> Vec<&str> {
    report.figures().for_each(|figure| assert!(!texts(figure.svg()).is_empty()));
    report.figures().map(|figure| figure.name()).collect()
}

#[test]
fn a_region_is_drawn_on_its_coordinates() {
    let p = PValues::new(some_signal(2000)).unwrap();
    let column = |of: fn(i32) -> i32| Vec::from_iter((0..2000).map(|i| f64::from(of(i))));
    let plane = Covariates::new()
        .numeric("<east>", column(|i| i / 20))
        .numeric("north", column(|i| i % 20));
    let fit = Star::new().run(&p, &Convex::new(plane.clone()).unwrap()).unwrap();
    let report = Study::new(&p, ALPHA).covariates(&plane).star(&fit, None);
    assert_eq!(names(&report)[..3], ["shape", "path", "discoveries"]);
    let words = texts(report.svg("shape").unwrap());
    assert!(["<east>", "north", "rejected"].iter().all(|&word| words.contains(&word.into())));
    assert!(report.html().contains(&format!("rejected {} at FDR", fit.count(ALPHA))));

    let three = plane.categorical("site", (0..2000).map(|i| ["a", "b"].get(i % 3)));
    let fit = Star::new().run(&p, &Boxed::new(three.clone()).unwrap()).unwrap();
    let report = Study::new(&p, ALPHA).covariates(&three).star(&fit, None);
    assert!(texts(report.svg("shape").unwrap()).contains(&"site".into()));
}

#[test]
fn the_drawing_of_a_graph_stays_small() {
    for (n, branching) in [(1, 1), (40, 2), (100_000, 1), (100_000, 3)] {
        // These p-values follow a formula, so a child resembles its parent.
        let p = PValues::new(some_signal(n)).unwrap();
        let graph = Graph::new(n, (1..n).map(|child| ((child - 1) / branching, child))).unwrap();
        let tree = Hierarchy::new(graph, Heredity::Tree).unwrap();
        let report = Study::new(&p, ALPHA).star(
            &Star::new().assume_independent(true).run(&p, &tree).unwrap(),
            Some(tree.graph()),
        );
        assert_eq!(names(&report)[0], "shape");
        assert_eq!(report.html().contains("The top 1,500 of"), n > 40);
        assert!(report.html().len() < 300_000);
    }
}

#[test]
fn the_directions_of_bonus_are_drawn_where_there_are_any() {
    let sample = mt_sim::design("bonus-low-rank:dimension=4").unwrap().generator().draw(0);
    let mut z = ndarray::Array2::from_shape_vec((2000, 4), sample.vectors.unwrap().values).unwrap();
    (z[[0, 0]], z[[1, 1]]) = (f64::NAN, f64::INFINITY);
    let x = (0..4).fold(Covariates::new(), |x, j| x.numeric(format!("z{j}"), z.column(j).to_vec()));
    let report = |bonus: Bonus| {
        let fit = bonus.run(z.view()).unwrap();
        Study::new(&fit.chi_square().unwrap(), ALPHA).covariates(&x).bonus(&fit)
    };
    let chosen = report(Bonus::new());
    assert_eq!(names(&chosen)[..2], ["projection", "weights"]);
    assert!(texts(chosen.svg("weights").unwrap()).contains(&"z3".into()));
    let two = report(Bonus::new().learner(LowRank(2)));
    assert!(texts(two.svg("projection").unwrap()).contains(&"direction 2".into()));
    assert_eq!(names(&report(Bonus::new().learner(ChiSquare)))[0], "discoveries");
}
