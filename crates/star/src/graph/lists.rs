/// A list of nodes for each node, stored end to end.
#[derive(Debug, Clone)]
pub(super) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// Puts the second node of each pair on the list of the first, in the order given.
    pub fn new(nodes: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        // Counted two places on and filled one place on, each list ends up starting at its own place.
        let mut starts = vec![0; nodes + 2];
        pairs.clone().for_each(|(owner, _)| starts[owner as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut items = vec![0; starts[nodes + 1] as usize];
        pairs.for_each(|(owner, item)| {
            let next = &mut starts[owner as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, node: usize) -> &[u32] {
        &self.items[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// Every owner with each of its items, in order.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        (0..self.nodes())
            .flat_map(|node| self.of(node).iter().map(move |&item| (node as u32, item)))
    }

    /// The lists of the reversed pairs, each in ascending order.
    pub fn reversed(&self) -> Self {
        Self::new(self.nodes(), self.pairs().map(|(owner, item)| (item, owner)))
    }

    /// Taking these as lists of children: the nodes with every parent before its children, by
    /// Kahn's algorithm. Nodes on or below a cycle are left out.
    pub fn topological_order(&self) -> Vec<u32> {
        let mut waiting = vec![0u32; self.nodes()];
        self.items.iter().for_each(|&child| waiting[child as usize] += 1);
        let mut order: Vec<u32> = (0..).zip(&waiting).filter(|n| *n.1 == 0).map(|n| n.0).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for &child in self.of(node as usize) {
                waiting[child as usize] -= 1;
                if waiting[child as usize] == 0 {
                    order.push(child);
                }
            }
            next += 1;
        }
        order
    }
}

/// The position of each number in a permutation.
pub(super) fn positions(order: &[u32]) -> Vec<u32> {
    let mut position = vec![0; order.len()];
    (0..).zip(order).for_each(|(at, &node)| position[node as usize] = at);
    position
}
