//! What a node's relatives say of it, as columns for the working model to weigh.

use super::lists::Lists;

/// The chances that a child of a signal is a signal. The model blends the columns of the two.
const INHERITED: [f32; 2] = [0.3, 0.7];
/// The chance that a child of a null is a signal. It is small and not 0, so that one wrong parent
/// does not silence its descendants.
const SPORADIC: f32 = 0.01;
/// The chance that a root is a signal.
const ROOT: f32 = 0.5;
/// Log odds are capped here, so that a huge subtree neither overflows nor dominates the regression.
const MOST_LOG_ODDS: f32 = 12.0;

/// A graph whose nodes are numbered with parents first.
pub(super) struct Family<'a> {
    pub parents: &'a Lists,
    pub weak: bool,
}

impl Family<'_> {
    /// The columns, from each node's centred evidence and likelihood ratio.
    pub fn columns(&self, centred: &[f32], ratio: &[f32]) -> Vec<Vec<f32>> {
        let beliefs = INHERITED.map(|inherited| self.beliefs(ratio, inherited));
        beliefs.into_iter().flatten().chain([self.siblings(centred)]).collect()
    }

    /// Two columns: the sum of the `values` of a node's parents and children, and the mean of its siblings'.
    pub fn relatives(&self, values: &[f32]) -> [Vec<f32>; 2] {
        let mut adjacent = vec![0.0; values.len()];
        for (child, parent) in self.parents.pairs() {
            adjacent[child as usize] += values[parent as usize];
            adjacent[parent as usize] += values[child as usize];
        }
        [adjacent, self.siblings(values)]
    }

    /// The log odds of signal that each node gets from below and from above, if signal passes down the
    /// edges as a Markov chain. On a tree this belief propagation is exact. On a DAG a node shares
    /// its message among its parents, or many paths would count it many times.
    fn beliefs(&self, ratio: &[f32], inherited: f32) -> [Vec<f32>; 2] {
        let nodes = ratio.len();
        let odds = |log: f32| log.clamp(-MOST_LOG_ODDS, MOST_LOG_ODDS).exp();
        let (mut below, mut message) = (vec![0.0; nodes], vec![0.0; nodes]);
        for node in (0..nodes).rev() {
            let (parents, ratio) = (self.parents.of(node), ratio[node] * odds(below[node]));
            let given = |chance: f32| 1.0 - chance + chance * ratio;
            message[node] = (given(inherited) / given(SPORADIC)).ln() / parents.len() as f32;
            parents.iter().for_each(|&parent| below[parent as usize] += message[node]);
        }
        let mut above: Vec<f32> = Vec::with_capacity(nodes);
        for (node, message) in message.iter().enumerate() {
            let is_signal = |&parent: &u32| {
                let parent = parent as usize;
                let odds = above[parent] * ratio[parent] * odds(below[parent] - message);
                odds / (1.0 + odds)
            };
            let parents = self.parents.of(node).iter().map(is_signal);
            let allowed =
                if self.weak { parents.reduce(f32::max) } else { parents.reduce(f32::min) };
            let prior = allowed.map_or(ROOT, |allowed| SPORADIC + (inherited - SPORADIC) * allowed);
            above.push(prior / (1.0 - prior));
        }
        below.iter_mut().for_each(|log| *log = log.clamp(-MOST_LOG_ODDS, MOST_LOG_ODDS));
        above.iter_mut().for_each(|odds| *odds = odds.ln());
        [below, above]
    }

    /// The mean evidence of the other children of a node's parents.
    fn siblings(&self, centred: &[f32]) -> Vec<f32> {
        let mut children = vec![(0.0, 0.0); centred.len()];
        for (child, parent) in self.parents.pairs() {
            let (sum, count) = &mut children[parent as usize];
            (*sum, *count) = (*sum + centred[child as usize], *count + 1.0);
        }
        let mean = |(node, own): (usize, &f32)| {
            let broods = self.parents.of(node).iter().map(|&parent| children[parent as usize]);
            let add = |all: (f32, f32), (sum, count)| (all.0 + sum - own, all.1 + count - 1.0);
            let (sum, count) = broods.fold((0.0, 1.0), add);
            sum / count
        };
        centred.iter().enumerate().map(mean).collect()
    }
}
