use std::assert_matches;
use std::panic::catch_unwind;

use star::{
    Boxed, Constraint, Convex, Covariates, Error, Finding, Graph, Heredity, Hierarchy, PValues,
    Score, Star,
};

use crate::support::chain;

fn graph(edges: &[(&str, &str)]) -> Result<Graph, Error> {
    Graph::from_ids(["a", "b", "c", "d", "e"].map(String::from).to_vec(), edges.iter().copied())
}

fn even(n: usize) -> Vec<f64> {
    (0..n).map(|i| (i as f64 + 0.5) / n as f64).collect()
}

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_cycle_is_named_without_the_nodes_around_it() {
    let edges = [("e", "b"), ("b", "d"), ("d", "c"), ("c", "b"), ("c", "a")];
    assert_says(graph(&edges), "cycle, b -> d -> c -> b:");
    assert_says(graph(&[("a", "a")]), "cycle, a -> a:");
    let ring = (0..100_000).map(|node| (node, (node + 1) % 100_000));
    assert_says(Graph::new(100_000, ring), "4 -> 5 -> (99988 more) -> 99994");
}

#[test]
fn bad_ids_are_named() {
    assert_says(graph(&[("a", "b"), ("b", "z")]), "from 'b' to 'z' names the unknown id 'z'");
    assert_says(Graph::new(3, [(3, 1)]), "unknown id '3'");
    let twice = Graph::from_ids(["x", "y", "x"].map(String::from).to_vec(), [("x", "y")]);
    assert_eq!(twice.unwrap_err(), Error::DuplicateId { id: "x".into(), rows: [0, 2] });
}

#[test]
fn a_tree_may_repeat_an_edge_but_not_have_two_parents() {
    let tree = |edges| Hierarchy::new(graph(edges).unwrap(), Heredity::Tree);
    assert_eq!(
        tree(&[("a", "c"), ("a", "c"), ("c", "b")]).unwrap().graph().depths(),
        [0, 2, 1, 0, 0]
    );
    assert_says(tree(&[("a", "c"), ("b", "c")]), "'c' has the parents 'a' and 'b'");
}

#[test]
fn coordinates_must_suit_the_shape() {
    let x = || Covariates::new().numeric("x", even(4));
    assert_says(Convex::new(x()), "two coordinates, not 1");
    assert_says(Convex::new(x().categorical("kind", [Some(1); 4])), "'kind' is categorical");
    assert_says(Convex::new(x().numeric("y", even(3))), "3 values for 4");
    assert_says(Boxed::new(Covariates::new()), "from 1 to 100");
}

#[test]
fn inputs_that_void_the_guarantee_are_refused() {
    let run = |star: Star, p: &[f64]| star.run(&PValues::new(p).unwrap(), &chain(500));
    assert_matches!(run(Star::new(), &even(1000)[..500]), Err(Error::CutOff(_)));
    assert_matches!(run(Star::new(), &[f64::NAN; 500]), Err(Error::Empty));
    assert_says(run(Star::new(), &even(499)), "500 values for 499");
    assert_says(run(Star::new().p_star(f64::NAN), &even(500)), "p* is NaN");

    let p = PValues::new(even(2000)).unwrap();
    let by_p = Boxed::new(Covariates::new().numeric("stat", even(2000))).unwrap();
    assert_eq!(Star::new().run(&p, &by_p).unwrap_err(), Error::RevealingCoordinate("stat".into()));
    let allowed = Star::new().allow_revealing_coordinates(true).run(&p, &by_p).unwrap();
    assert!(allowed.findings().contains(&Finding::RevealingCoordinate("stat".into())));
}

/// Offers the same piece for ever.
struct Stuck(Vec<usize>);

impl Constraint for Stuck {
    fn rows(&self) -> usize {
        100
    }

    fn removable(&self, _: &[bool]) -> Vec<Vec<usize>> {
        vec![self.0.clone()]
    }
}

#[test]
fn a_faulty_constraint_or_score_cannot_hang_a_run() {
    let p = PValues::new(even(100)).unwrap();
    assert_says(Star::new().run(&p, &Stuck(vec![7])), "row 7");
    assert_says(Star::new().run(&p, &Stuck(vec![100])), "row 100");
    assert_eq!(Star::new().run(&p, &Stuck(vec![])).unwrap().count(0.5), 0);
    // The p-values rise along the chain, which the default would refuse before it asks for a score.
    let star = Star::new().assume_independent(true);
    assert_says(star.run_with(&p, &chain(100), |_| vec![0.0]), "1 values for 100");
    assert_says(star.run_with(&p, &chain(100), |_| vec![f64::NAN; 100]), "not finite");
}

#[test]
fn a_built_in_score_is_not_silently_replaced_by_a_users() {
    let p = PValues::new(even(100)).unwrap();
    let fit = Star::new().score(Score::ModelFree).run_with(&p, &chain(100), |_| vec![0.0; 100]);
    assert_matches!(fit, Err(Error::TwoScores));
}

#[test]
fn a_number_that_is_no_level_panics() {
    let fit = Star::new().run(&PValues::new(even(10)).unwrap(), &chain(10)).unwrap();
    for alpha in [0.0, 5.0, f64::NAN] {
        assert!(catch_unwind(|| fit.rejected(alpha)).is_err());
        assert!(catch_unwind(|| fit.smallest_answer(alpha)).is_err());
    }
    assert_eq!(fit.count(1.0), 10);
}
