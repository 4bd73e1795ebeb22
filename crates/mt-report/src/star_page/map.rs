//! Where the rejected rows lie among the coordinates.

use adapt::{Column, Kind};

use super::dots;
use crate::charts::layout::Layout;
use crate::charts::scatter::Evidence;
use crate::plot::{Axis, Plot, grid};
use crate::{Figure, Study};

/// The most coordinates that get a panel.
const PANELS: usize = 6;

/// A map if the coordinates are a plane, and else a panel for each.
pub(super) fn figure(study: &Study, rejected: &[bool]) -> Option<Figure> {
    let (caption, svg) = match study.columns {
        [] => return None,
        [x, y] if x.kind == Kind::Numeric && y.kind == Kind::Numeric => {
            // Linear axes, since any other scale would bend a convex region.
            let plot = Plot::new(Axis::linear(&x.name), Axis::linear(&y.name))
                .size(560.0, 500.0)
                .layers(dots(study, rejected, |row| Some((x.values[row], y.values[row]))));
            ("Each dot is a test at its coordinates.".into(), plot.svg())
        }
        columns => {
            let scale = Evidence::new(study);
            let panel = |column: &Column| {
                let layout = Layout::new(column, study.p);
                let place = |row| Some((layout.x(row), scale.y(study.p.get(row)?.value())));
                Plot::new(layout.axis(), scale.axis("p")).layers(dots(study, rejected, place))
            };
            let panels: Vec<Plot> = columns.iter().take(PANELS).map(panel).collect();
            let which =
                if columns.len() > PANELS { format!("the first {PANELS}") } else { "the".into() };
            let caption =
                format!("The tests along each of {which} coordinates. The red dots span the box.");
            (caption, grid(&panels, panels.len().min(2)))
        }
    };
    Some(Figure::new("shape", "The rejected region", caption, svg))
}
