use crate::settings::P_STAR;

/// Why STAR cannot run on an input. Positions count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The p-values are invalid, or an input has the wrong length.
    #[error(transparent)]
    Input(#[from] mt_core::Error),
    /// The coordinates are past a limit.
    #[error(transparent)]
    Coordinates(#[from] mt_covariates::Error),
    /// The list was filtered on its p-values.
    #[error("{0}: give STAR every test")]
    CutOff(#[from] mt_core::CutOff),
    /// There is no p-value at all.
    #[error("there are no p-values to test: the input is empty, or every value is missing")]
    Empty,
    /// There are more than [`MAX_ROWS`](crate::MAX_ROWS) rows or edges.
    #[error("{0} rows or edges are more than the {limit} that STAR takes", limit = crate::MAX_ROWS)]
    TooLarge(usize),
    /// `p*` is out of range.
    #[error("p* is {0}: it must lie between {least} and {most}", least = P_STAR.start(), most = P_STAR.end())]
    PStar(f64),
    /// A convex region was not given two coordinates.
    #[error("a convex region lies in the plane: give two coordinates, not {0}, or use a box")]
    NotAPlane(usize),
    /// A box has no axis, or more than [`MAX_AXES`](crate::MAX_AXES).
    #[error("a box needs from 1 to {limit} coordinates, not {0}", limit = crate::MAX_AXES)]
    Axes(usize),
    /// A coordinate of a convex region is categorical.
    #[error(
        "the coordinate '{0}' is categorical, and a convex region needs numbers: give a numeric one, or use a box"
    )]
    Categorical(String),
    /// A coordinate is a function of the test statistic, or close to one.
    #[error(
        "the coordinate '{0}' gives away the p-value, as a test statistic or an effect size does, which voids FDR \
         control: use a position that is unrelated to the p-value of a null"
    )]
    RevealingCoordinate(String),
    /// The p-values contradict what the guarantee assumes of the nulls.
    #[error("{0}, so STAR cannot control FDR: use AdaPT (fdr adapt), which keeps no shape, or BH")]
    Assumption(crate::Violation),
    /// Two nodes have the same id.
    #[error("the id '{id}' names more than one row: give each hypothesis an id of its own")]
    DuplicateId {
        /// The id.
        id: String,
        /// The first two rows that have it.
        rows: [usize; 2],
    },
    /// An edge has an end that is not a node.
    #[error(
        "the edge from '{parent}' to '{child}' names the unknown id '{id}': correct it, or add a row for that id, \
         with a missing p-value if it was not tested"
    )]
    UnknownId {
        /// The end that is not a node.
        id: String,
        /// The edge's parent.
        parent: String,
        /// The edge's child.
        child: String,
        /// The edge's position in the list.
        edge: usize,
    },
    /// The edges are not those of a DAG. It holds the nodes of one cycle, each a parent of the next.
    #[error("the edges form a cycle, {}: remove or reverse one of them", cycle(.0))]
    Cycle(Vec<String>),
    /// The edges are not those of a tree.
    #[error(
        "'{child}' has the parents '{}' and '{}', so the edges do not form a tree: check that each edge goes from \
         parent to child, or use strong or weak heredity on the DAG", parents[0], parents[1]
    )]
    TwoParents {
        /// The node.
        child: String,
        /// Two of its parents.
        parents: [String; 2],
    },
    /// A user's constraint offered a row that is not in the set.
    #[error("the constraint offered row {0} for removal, which is not in the candidate set")]
    NotACandidate(usize),
    /// A user's constraint named a neighbour that does not exist.
    #[error("the constraint names row {0} as a neighbour, and there is no such row")]
    NoSuchNeighbour(usize),
    /// A built-in score was set for a run with the user's own.
    #[error("run_with uses the score that it is given: leave out the setting `score`, or call run")]
    TwoScores,
    /// A user's score is not a number.
    #[error("the score of row {0} of the view is not finite: give each row a finite number")]
    Score(usize),
}

impl Error {
    pub(crate) fn check_length(
        what: &'static str,
        found: usize,
        expected: usize,
    ) -> Result<(), Self> {
        match found == expected {
            true => Ok(()),
            false => Err(mt_core::Error::Length { what, found, expected }.into()),
        }
    }

    pub(crate) fn check_size(count: usize) -> Result<(), Self> {
        if count <= crate::MAX_ROWS { Ok(()) } else { Err(Self::TooLarge(count)) }
    }
}

/// A cycle as a path back to its start, with the middle of a long one left out.
fn cycle(nodes: &[String]) -> String {
    const SHOWN: usize = 6;
    let mut path: Vec<String> = nodes.to_vec();
    if nodes.len() > 2 * SHOWN + 1 {
        let left_out = format!("({} more)", nodes.len() - 2 * SHOWN);
        path.splice(SHOWN..nodes.len() - SHOWN, [left_out]);
    }
    path.extend(nodes.first().cloned());
    path.join(" -> ")
}
