//! Every answer keeps its shape, as judged by checkers that share no code with the crate.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use star::{
    Boxed, Constraint, Convex, Covariates, Heredity, PValues, Score, Star, Structure, View,
};

use crate::support::{every_answer, hierarchy, p_value, random};

/// Answers on p-values of many kinds: by each built-in score, and by a score that is noise.
/// `lean` makes signal likelier in some rows.
fn answers(
    lean: &[f64],
    structure: &dyn Structure,
    random: &mut Random,
) -> (Vec<bool>, Vec<Vec<bool>>) {
    let (rounded, missing) = (random.random_bool(0.3), [0.0, 0.15][random.random_range(0..2)]);
    let mut draw = |(row, &lean): (usize, &f64)| {
        let p = p_value(if random.random_bool(lean) { 3.0 } else { 0.0 }, random);
        let p = if rounded { (p * 20.0).ceil() / 20.0 } else { p };
        if row == 0 {
            1.0
        } else if random.random_bool(missing) {
            f64::NAN
        } else {
            p
        }
    };
    let p = PValues::new(lean.iter().enumerate().map(&mut draw).collect::<Vec<_>>()).unwrap();
    let star = Star::new().allow_revealing_coordinates(true);
    let noise =
        |view: &View| view.masked().iter().map(|_| random.random_range(-2..3).into()).collect();
    let fits = [
        star.run(&p, structure),
        star.score(Score::ModelFree).p_star(0.5).run(&p, structure),
        star.p_star(0.1).run_with(&p, structure, noise),
    ];
    let tested = p.iter().map(|p| p.is_some()).collect();
    (tested, fits.iter().flat_map(|fit| every_answer(fit.as_ref().unwrap())).collect())
}

type Point = [i64; 2];

fn cross(o: Point, a: Point, b: Point) -> i128 {
    let side = |p: Point, k: usize| i128::from(p[k] - o[k]);
    side(a, 0) * side(b, 1) - side(a, 1) * side(b, 0)
}

/// The hull's corners counter-clockwise, by Andrew's monotone chain in exact arithmetic.
fn hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_unstable();
    points.dedup();
    let half = |points: &mut dyn Iterator<Item = &Point>| {
        let mut chain: Vec<Point> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if cross(a, b, point) <= 0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}

/// Whether a point is inside the hull or on its boundary, which may be a segment or a point.
fn in_hull(hull: &[Point], point: Point) -> bool {
    let within = |k: usize| {
        hull.iter().any(|corner| corner[k] <= point[k]) && hull.iter().any(|c| c[k] >= point[k])
    };
    within(0) && within(1) && hull.windows(2).all(|edge| cross(edge[0], edge[1], point) >= 0)
}

#[test]
fn no_row_left_out_lies_in_the_hull_of_a_convex_answer() {
    let layouts: [fn(i64, &mut Random) -> Point; 8] = [
        |_, random| [random.random_range(0..1_000_000), random.random_range(0..1_000_000)],
        |i, _| [i % 13, i / 13],
        |_, random| [random.random_range(0..5), random.random_range(0..5)],
        |i, _| [3 * i, 7 * i],
        |i, _| [4, i / 2],
        |_, _| [1, 1],
        |i, random| [i * 1_000_000, i * 1_000_000 + random.random_range(0..2)],
        |i, _| if i == 5 { [1 << 50, -(1 << 49)] } else { [(1 << 40) + i % 11, i / 11] },
    ];
    let mut proper = 0;
    for seed in 0..96 {
        let random = &mut random(seed);
        let n = random.random_range(1..250);
        let points: Vec<Point> = (0..n).map(|i| layouts[seed as usize % 8](i, random)).collect();
        let scales = [[1.0, 1.0], [2f64.powi(-900), 2f64.powi(900)]][random.random_range(0..2)];
        let column = |k: usize| Vec::from_iter(points.iter().map(|p| p[k] as f64 * scales[k]));
        let x = Covariates::new().numeric("x", column(0)).numeric("y", column(1));
        let lean: Vec<f64> =
            points.iter().map(|&p| if p < points[n as usize / 2] { 0.9 } else { 0.1 }).collect();
        let (tested, answers) = answers(&lean, &Convex::new(x).unwrap(), random);
        for answer in answers {
            let rows = |wanted: bool| {
                let (tested, answer) = (&tested, &answer);
                (0..points.len()).filter(move |&i| tested[i] && answer[i] == wanted)
            };
            let hull = hull(rows(true).map(|i| points[i]).collect());
            assert!(rows(false).all(|i| !in_hull(&hull, points[i])), "seed {seed}");
            proper += usize::from(rows(false).count() > 0);
        }
    }
    assert!(proper > 1000, "{proper}");
}

#[test]
fn no_row_left_out_lies_in_the_box_around_an_answer() {
    let mut proper = 0;
    for seed in 0..80 {
        let random = &mut random(seed);
        let (n, axes) = (random.random_range(1..250), random.random_range(1..7));
        let mut column = |_| {
            let (values, categorical) =
                ([1, 4, 1000][random.random_range(0..3)], random.random_bool(0.3));
            let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0];
            let mut value = |_| match random.random_bool(0.1) {
                true => odd[random.random_range(0..if categorical { 1 } else { 4 })],
                false => f64::from(random.random_range(0..values)),
            };
            ((0..n).map(&mut value).collect::<Vec<f64>>(), categorical)
        };
        let columns: Vec<(Vec<f64>, bool)> = (0..axes).map(&mut column).collect();
        let x =
            columns.iter().fold(Covariates::new(), |x, (values, categorical)| match categorical {
                true => {
                    x.categorical("c", values.iter().map(|&v| (!v.is_nan()).then_some(v as u32)))
                }
                false => x.numeric("x", values),
            });
        let lean: Vec<f64> =
            columns[0].0.iter().map(|&v| if v % 500.0 == v { 0.8 } else { 0.1 }).collect();
        let (tested, answers) = answers(&lean, &Boxed::new(x).unwrap(), random);
        for answer in answers {
            let covers = |(values, categorical): &(Vec<f64>, bool), row: usize| {
                let (value, mut kept) =
                    (values[row], (0..n).filter(|&i| answer[i]).map(|i| values[i]));
                if *categorical || value.is_nan() {
                    kept.any(|other| other == value || (other.is_nan() && value.is_nan()))
                } else {
                    kept.clone().any(|other| other <= value) && kept.any(|other| other >= value)
                }
            };
            let left_out: Vec<usize> = (0..n).filter(|&row| tested[row] && !answer[row]).collect();
            let inside = |&row: &usize| columns.iter().all(|column| covers(column, row));
            assert!(!left_out.iter().any(inside), "seed {seed}");
            proper += usize::from(!left_out.is_empty());
        }
    }
    assert!(proper > 1000, "{proper}");
}

#[test]
fn every_answer_on_a_graph_is_closed_under_its_heredity() {
    let mut proper = 0;
    for seed in 0..150 {
        let random = &mut random(seed);
        let heredity = [Heredity::Tree, Heredity::Strong, Heredity::Weak][seed as usize % 3];
        let (n, reach) = (random.random_range(1..250), [1, 4, 250][random.random_range(0..3)]);
        // `order` lists the rows with parents first.
        let mut order: Vec<usize> = (0..n).collect();
        order.shuffle(random);
        let (mut parents, mut lean) = (vec![Vec::new(); n], vec![0.9; n]);
        for at in 1..n {
            let count = if heredity == Heredity::Tree { 1 } else { random.random_range(1..5) };
            let count = if random.random_bool(0.03) { 0 } else { count };
            let parent = |_| order[random.random_range(at.saturating_sub(reach)..at)];
            parents[order[at]] = (0..count).map(parent).collect();
            lean[order[at]] = if 3 * at < n { 0.9 } else { 0.15 };
        }
        let edges: Vec<_> = (0..n).flat_map(|c| parents[c].iter().map(move |&p| (p, c))).collect();
        let (tested, answers) = answers(&lean, &hierarchy(n, &edges, heredity), random);
        for answer in answers {
            let mut open = vec![false; n];
            for &row in &order {
                let mut above = parents[row].iter().map(|&parent| open[parent]);
                let allowed = match heredity {
                    Heredity::Weak => parents[row].is_empty() || above.any(|open| open),
                    _ => above.all(|open| open),
                };
                assert!(!answer[row] || (allowed && tested[row]), "seed {seed}");
                open[row] = if tested[row] { answer[row] } else { allowed };
            }
            proper += usize::from(answer != tested);
        }
    }
    assert!(proper > 1000, "{proper}");
}

/// Whole groups of five consecutive rows.
struct Groups(usize);

impl Constraint for Groups {
    fn rows(&self) -> usize {
        self.0
    }

    fn removable(&self, inside: &[bool]) -> Vec<Vec<usize>> {
        let rows: Vec<usize> = (0..self.0).filter(|&row| inside[row]).collect();
        rows.chunk_by(|a, b| a / 5 == b / 5).map(<[usize]>::to_vec).collect()
    }

    fn neighbours(&self, row: usize) -> Vec<usize> {
        (row / 5 * 5..self.0).take(5).collect()
    }
}

#[test]
fn a_users_constraint_is_kept() {
    let mut proper = 0;
    for seed in 0..20 {
        let random = &mut random(seed);
        let n = random.random_range(1..300);
        let lean: Vec<f64> = (0..n).map(|row| if row / 5 % 3 == 0 { 0.95 } else { 0.0 }).collect();
        let (tested, answers) = answers(&lean, &Groups(n), random);
        for answer in answers {
            let decided: Vec<usize> = (0..n).filter(|&row| tested[row]).collect();
            let split =
                |pair: &[usize]| pair[0] / 5 == pair[1] / 5 && answer[pair[0]] != answer[pair[1]];
            assert!(!decided.windows(2).any(split), "seed {seed}");
            proper += usize::from(answer != tested);
        }
    }
    assert!(proper > 100, "{proper}");
}
