use crate::Error;
use crate::guarantee::Candidates;
use crate::structure::{Evidence, Layout, Shape};

/// A user's score is asked again once the set has shrunk to this share.
const KEPT_PER_ROUND: f64 = 0.75;

/// A shape of your own, given by what may be removed from a set that has it.
///
/// The set of all rows must have the shape. The constraint must not depend on the p-values, nor on
/// the order of the rows if they were sorted by p-value.
///
/// ```
/// use star::{Constraint, PValues, Star};
///
/// /// One unbroken run of a sequence.
/// struct Interval(usize);
///
/// impl Constraint for Interval {
///     fn rows(&self) -> usize {
///         self.0
///     }
///
///     fn removable(&self, inside: &[bool]) -> Vec<Vec<usize>> {
///         // Long pieces as well as short ones, so that one lucky null cannot shield the rest.
///         let rows: Vec<usize> = (0..self.0).filter(|&row| inside[row]).collect();
///         let lengths = [1, 4, 16].into_iter().filter(|&length| length <= rows.len());
///         lengths.flat_map(|n| [rows[..n].to_vec(), rows[rows.len() - n..].to_vec()]).collect()
///     }
///
///     fn neighbours(&self, row: usize) -> Vec<usize> {
///         (row.saturating_sub(1)..self.0.min(row + 2)).filter(|&other| other != row).collect()
///     }
/// }
///
/// let scale = |i: usize| if (200..260).contains(&i) { 0.001 } else { 1.0 };
/// let p: Vec<f64> = (0..500).map(|i| (0.5 + i as f64 * 0.618_034).fract() * scale(i)).collect();
/// let found = Star::new().run(&PValues::new(p)?, &Interval(500))?.discoveries(0.1);
/// assert!(found.contains(&200) && found.contains(&259));
/// assert!(found.windows(2).all(|pair| pair[1] == pair[0] + 1));
/// # Ok::<(), star::Error>(())
/// ```
pub trait Constraint {
    /// The number of rows, untested ones included.
    fn rows(&self) -> usize;

    /// The pieces of the set `inside`, any one of which can go with the rest keeping the shape.
    ///
    /// The run removes the piece of least mean score and asks again. If there is none, the whole
    /// set goes. An untested row is in the set at first, and a piece of only such rows goes first.
    fn removable(&self, inside: &[bool]) -> Vec<Vec<usize>>;

    /// The rows whose signal makes signal in `row` likelier. The model-assisted score uses them,
    /// and so does the check for correlated neighbours, which cannot see them otherwise.
    fn neighbours(&self, row: usize) -> Vec<usize> {
        let _ = row;
        Vec::new()
    }

    /// The shape in words, for summaries.
    fn name(&self) -> String {
        "custom shape".into()
    }
}

impl<C: Constraint> Layout for C {
    fn rows(&self) -> usize {
        Constraint::rows(self)
    }

    fn describe(&self) -> String {
        self.name()
    }

    fn identity(&self, row: usize) -> u64 {
        row as u64
    }

    fn arrange(&self, source: &[u32], tested: usize) -> Result<Box<dyn Shape + '_>, Error> {
        let mut place = vec![0; source.len()];
        (0..).zip(source).for_each(|(at, &row)| place[row as usize] = at);
        let around = |&row: &u32| {
            let known = |row| place.get(row).copied().ok_or(Error::NoSuchNeighbour(row));
            let rows = self.neighbours(row as usize).into_iter().map(known);
            let mut rows = rows.collect::<Result<Vec<u32>, _>>()?;
            rows.retain(|&other| (other as usize) < tested && other != place[row as usize]);
            rows.sort_unstable();
            Ok(rows)
        };
        let neighbours = source[..tested].iter().map(around).collect::<Result<_, Error>>()?;
        Ok(Box::new(Custom {
            constraint: self,
            inside: vec![true; place.len()],
            place,
            neighbours,
        }))
    }
}

struct Custom<'a, C> {
    constraint: &'a C,
    /// These two are in the input's order.
    inside: Vec<bool>,
    place: Vec<u32>,
    neighbours: Vec<Vec<u32>>,
}

impl<C: Constraint> Custom<'_, C> {
    /// The removable piece of least mean score. Ties go by the view's order, not the input's.
    fn weakest(&self, scores: &[f64]) -> Result<Option<Vec<usize>>, Error> {
        let mut best = None;
        for mut piece in self.constraint.removable(&self.inside) {
            if let Some(&row) = piece.iter().find(|&&row| self.inside.get(row) != Some(&true)) {
                return Err(Error::NotACandidate(row));
            }
            piece.sort_unstable_by_key(|&row| self.place[row]);
            let Some(&first) = piece.first() else { continue };
            let tested = piece.iter().filter_map(|&row| scores.get(self.place[row] as usize));
            let (sum, count) = tested.fold((0.0, 0.0), |(sum, count), w| (sum + w, count + 1.0));
            let mean = if count > 0.0 { sum / count } else { f64::NEG_INFINITY };
            let rank = (mean, self.place[first], piece.len());
            if best.as_ref().is_none_or(|(least, _)| rank < *least) {
                best = Some((rank, piece));
            }
        }
        Ok(best.map(|(_, piece)| piece))
    }
}

impl<C: Constraint> Shape for Custom<'_, C> {
    fn surroundings(&self, evidence: &Evidence) -> Vec<Vec<f32>> {
        self.neighbour_sums(&evidence.centred)
    }

    fn neighbour_sums(&self, values: &[f32]) -> Vec<Vec<f32>> {
        let sum = |rows: &[u32], of: &[f32]| rows.iter().map(|&row| of[row as usize]).sum::<f32>();
        let sums: Vec<f32> = self.neighbours.iter().map(|rows| sum(rows, values)).collect();
        let near = |row: usize| sums[row] / (self.neighbours[row].len() + 1) as f32;
        // The neighbours' neighbours, other than the row itself.
        let far = |row: usize| {
            let (mut total, mut count) = (0.0, 1);
            for &other in &self.neighbours[row] {
                let theirs = &self.neighbours[other as usize];
                let mutual = theirs.binary_search(&(row as u32)).is_ok();
                total += sums[other as usize] - if mutual { values[row] } else { 0.0 };
                count += theirs.len() - usize::from(mutual);
            }
            total / count as f32
        };
        vec![(0..sums.len()).map(near).collect(), (0..sums.len()).map(far).collect()]
    }

    fn shrink(&mut self, scores: &[f64], candidates: &mut Candidates) -> Result<(), Error> {
        let target = (KEPT_PER_ROUND * candidates.size() as f64) as usize;
        while candidates.size() > target {
            match self.weakest(scores)? {
                Some(piece) => {
                    piece.iter().for_each(|&row| self.inside[row] = false);
                    candidates.remove(piece.iter().map(|&row| self.place[row]));
                }
                None => candidates.clear(),
            }
        }
        Ok(())
    }
}
