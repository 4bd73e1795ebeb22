use mt_report::plot::{Axis, Colour, Layer, Plot, grid};
use roxmltree::Document;

use crate::support::texts;

/// The path drawn in `colour`.
fn path(svg: &str, colour: Colour) -> String {
    let (document, colour) = (Document::parse(svg).unwrap(), colour.to_string());
    let mut nodes = document.descendants();
    let node = nodes.find(|node| node.attribute("stroke") == Some(&colour)).unwrap();
    node.attribute("d").unwrap().into()
}

fn numbers(path: &str) -> Vec<f64> {
    path.split(['M', 'L', ' ']).filter_map(|part| part.parse().ok()).collect()
}

#[test]
fn a_log_axis_spaces_decades_evenly() {
    let svg = Plot::new(Axis::log("x").from(1.0).to(100.0), Axis::linear("y").from(0.0).to(1.0))
        .layer(Layer::line([(1.0, 1.0), (10.0, 0.5), (100.0, 0.0)], Colour::RED))
        .svg();
    let [x0, y0, x1, y1, x2, y2] = numbers(&path(&svg, Colour::RED))[..] else { panic!("{svg}") };
    assert_eq!((x0, y0), (0.0, 0.0));
    assert!(x2 > 300.0 && (2.0 * x1 - x2).abs() < 0.2 && (2.0 * y1 - y2).abs() < 0.2);
    assert!(["1", "10", "100", "0.2"].iter().all(|tick| texts(&svg).contains(&tick.to_string())));
}

#[test]
fn a_line_breaks_where_a_value_is_missing() {
    let points = [(0.0, 0.0), (1.0, 1.0), (2.0, f64::NAN), (3.0, 1.0), (4.0, 0.0)];
    let plot = Plot::new(Axis::linear("x"), Axis::linear("y"));
    let svg = plot.layer(Layer::line(points, Colour::RED)).svg();
    assert_eq!(path(&svg, Colour::RED).matches('M').count(), 2);
}

#[test]
fn markup_in_a_label_stays_text() {
    let label = "</text><script>&";
    let plot = Plot::new(Axis::levels(label, [label.into()]), Axis::linear("bell\u{7}"))
        .title(label)
        .layer(Layer::points([(0.5, 1.0)], Colour::RED).label(label));
    assert_eq!(texts(&plot.svg()).iter().filter(|text| *text == label).count(), 4);
}

#[test]
fn awkward_ranges_give_finite_coordinates() {
    let ranges: [&[f64]; 7] = [
        &[],
        &[0.0],
        &[f64::NAN, f64::INFINITY],
        &[1e-320, 1.0],
        &[-1e308, 1e308],
        &[1e15, 1e15 + 1.0],
        &[-3.0, -3.0],
    ];
    for values in ranges {
        for axis in [Axis::linear("x"), Axis::log("x"), Axis::counts("x")] {
            let layer = Layer::line(values.iter().map(|&x| (x, x)), Colour::RED);
            let svg = grid(&[Plot::new(axis.clone(), axis).layer(layer)], 2);
            assert!(
                !texts(&svg).is_empty() && !svg.contains("NaN") && !svg.contains("inf"),
                "{svg}"
            );
        }
    }
}

#[test]
fn dots_that_cover_each_other_are_drawn_once() {
    let points = (0..100_000).map(|i| (f64::from(i % 3), 0.0));
    let plot = Plot::new(Axis::linear("x"), Axis::linear("y"));
    let svg = plot.layer(Layer::points(points, Colour::RED)).svg();
    assert_eq!(path(&svg, Colour::RED).matches('M').count(), 3);
}
