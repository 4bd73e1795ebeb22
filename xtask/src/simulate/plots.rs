//! FDR and power against the level: one SVG file for each design.

use std::path::Path;

use anyhow::Result;
use mt_report::plot::{self, Axis, Colour, Layer, Plot};

use crate::files;
use crate::study::{Cell, Mean, Summary};

/// `cells` holds the methods of each design next to each other.
pub fn write(directory: &Path, levels: &[f64], cells: &[Cell]) -> Result<()> {
    for cells in cells.chunk_by(|a, b| std::ptr::eq(a.design, b.design)) {
        // Windows allows no colon in a file name.
        let name = format!("{:.200}.svg", cells[0].design.to_string().replace(':', "_"));
        files::write(&directory.join(name), svg(levels, cells))?;
    }
    Ok(())
}

fn svg(levels: &[f64], cells: &[Cell]) -> String {
    let panel = |label: &str, pick: fn(Summary) -> Mean| {
        let curves = cells.iter().enumerate().flat_map(|(index, cell)| {
            let means = (0..levels.len()).map(|level| pick(cell.summary(level)));
            curve(index, &cell.method.name, levels.iter().copied().zip(means).collect())
        });
        Plot::new(Axis::linear("target level, alpha").from(0.0), Axis::linear(label).from(0.0))
            .layers(curves)
    };
    let top = levels[levels.len() - 1];
    let diagonal =
        Layer::line([(0.0, 0.0), (top, top)], Colour::GREY).dashed().label("FDR = alpha");
    let fdr = panel("FDR (± 2 standard errors)", |summary| summary.fdr).layer(diagonal);
    let mut panels = vec![fdr.title(cells[0].design.to_string())];
    if cells[0].summary(0).power.value.is_finite() {
        let power = panel("power (± 2 standard errors)", |summary| summary.power);
        panels.push(power.title(format!("{} replicates", cells[0].records.len())));
    }
    plot::grid(&panels, panels.len())
}

/// The `index`-th method's line, points and error bars. Lines are dashed once colours run out.
fn curve(index: usize, name: &str, means: Vec<(f64, Mean)>) -> [Layer; 3] {
    let colour = Colour::SERIES[index % Colour::SERIES.len()];
    let points = means.iter().map(|&(alpha, mean)| (alpha, mean.value));
    let bars = means.iter().map(|&(alpha, Mean { value, se })| {
        [-2.0, 2.0].map(|errors| (alpha, (value + errors * se).clamp(0.0, 1.0)))
    });
    let line = Layer::line(points.clone(), colour).label(name);
    let line = if index < Colour::SERIES.len() { line } else { line.dashed() };
    [line, Layer::points(points, colour).weight(4.5), Layer::segments(bars, colour)]
}
