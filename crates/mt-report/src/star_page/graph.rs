//! A drawing of the rejected nodes and their children.

use std::collections::HashMap;

use star::Graph;

use super::dots;
use crate::plot::{Axis, Colour, Layer, Plot, count};
use crate::{Figure, Study};

/// The most nodes drawn, and the most edges drawn to one.
const NODES: usize = 1500;
const PARENTS: usize = 4;

pub(super) fn figure(study: &Study, graph: &Graph, rejected: &[bool]) -> Figure {
    let depths = graph.depths();
    let mut nodes = around(study, graph, rejected, &depths);
    let caption = match nodes.len() > NODES {
        true => format!("The top {} of the {} nodes that are", count(NODES), count(nodes.len())),
        false => "The nodes that are".into(),
    } + " rejected or just below a rejected one, with the roots at the top.";
    nodes.truncate(NODES);

    let slots: HashMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
    let drawn =
        |node: &usize| graph.parents(*node).filter_map(|parent| slots.get(&parent).copied());
    let parents: Vec<Vec<usize>> =
        nodes.iter().map(|node| drawn(node).take(PARENTS).collect()).collect();
    let across = spread(&parents);
    let point = |slot: usize| (across[slot], depths[nodes[slot]] as f64);
    let edges = parents.iter().enumerate().flat_map(|(child, parents)| {
        parents.iter().map(move |&parent| [point(parent), point(child)])
    });
    let plot = Plot::new(Axis::linear("").ticks([]), Axis::counts("depth").from(-0.5).reversed())
        .size(760.0, 420.0)
        .layer(Layer::segments(edges, Colour::PALE).weight(0.6))
        .layers(
            dots(study, rejected, |row| slots.get(&row).map(|&slot| point(slot)))
                .map(|dots| dots.weight(4.5)),
        );
    Figure::new("shape", "The rejected nodes", caption, plot.svg())
}

/// The roots, and the children of nodes that are rejected or are passed through untested, by depth.
fn around(study: &Study, graph: &Graph, rejected: &[bool], depths: &[usize]) -> Vec<usize> {
    let mut nodes: Vec<usize> = (0..graph.nodes()).collect();
    nodes.sort_by_key(|&node| (depths[node], !rejected[node]));
    let mut open = vec![false; nodes.len()];
    nodes.retain(|&node| {
        let reached = depths[node] == 0 || graph.parents(node).any(|parent| open[parent]);
        open[node] = reached && (rejected[node] || study.p.get(node).is_none());
        reached
    });
    nodes
}

/// Places each node over the middle of its leaves, in the forest of first parents. Parents come first.
fn spread(parents: &[Vec<usize>]) -> Vec<f64> {
    let mut widths = vec![0.0f64; parents.len()];
    for node in (0..parents.len()).rev() {
        widths[node] = widths[node].max(1.0);
        if let Some(&parent) = parents[node].first() {
            widths[parent] += widths[node];
        }
    }
    // The left end of the room that is still free under each node, and beside the roots.
    let (mut free, mut beside) = (vec![0.0; parents.len()], 0.0);
    let place = |(node, parents): (usize, &Vec<usize>)| {
        let room = parents.first().map_or(&mut beside, |&parent| &mut free[parent]);
        let left = std::mem::replace(room, *room + widths[node]);
        free[node] = left;
        left + widths[node] / 2.0
    };
    parents.iter().enumerate().map(place).collect()
}
