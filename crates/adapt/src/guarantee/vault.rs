use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::blue::{self, Placed};
use super::mask::RED;
use super::order::{self, Entry};
use super::{Ledger, Mask, MaskShape, Sight, View};
use crate::bins::{Bins, GRAIN};
use crate::covariates::Column;
use crate::{Error, Step};

/// The stretches that the `auto` mask chooses from, and those that can serve as its finest fold.
const STRETCHES: [u8; 14] = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40, 60, 120];
const FINEST: [u8; 5] = [120, 60, 30, 12, 6];
/// The path keeps a step whenever the hidden set has shrunk by one part in this many.
const PATH_RESOLUTION: usize = 200;

/// A point in the reveal order: the round, and the score of the row last revealed in it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Moment {
    pub round: u32,
    pub score: f32,
}

/// The hidden p-values, behind their [`View`].
#[derive(Debug)]
pub(crate) struct Vault<'a> {
    view: View<'a>,
    /// The secret: which leg of the mask holds each row that started hidden.
    legs: Vec<u8>,
    /// Whether each of those looks exactly like the row before. Twins are revealed together,
    /// since only their secrets could put them in order.
    twins: Vec<bool>,
    ledger: Ledger<Moment>,
    path: Vec<Step>,
    /// The p-values as given.
    p: Cow<'a, [f64]>,
}

/// A new vault, and the reasons for its mask.
pub(crate) struct Opened<'a> {
    pub vault: Vault<'a>,
    pub reasons: Vec<String>,
}

/// What is left once every row is revealed and nothing is secret.
#[derive(Debug, Clone)]
pub(crate) struct Unsealed {
    pub mask: MaskShape,
    /// The p-value and the input row of each row of the view.
    pub p: Vec<f32>,
    pub source: Vec<u32>,
    /// The rows that started hidden, the last to be revealed first.
    pub queue: Vec<u32>,
    /// The values that stood in for their p-values, by row. Empty if nothing was redrawn.
    pub drawn: Vec<f32>,
    pub ledger: Ledger<Moment>,
    pub path: Vec<Step>,
    pub rows: usize,
}

/// A value as a view shows it.
#[inline]
fn show(p: f64, masked: Option<f64>) -> f32 {
    let size = masked.unwrap_or(p) as f32;
    let size = if size < f32::MIN_POSITIVE { f32::MIN_POSITIVE } else { size };
    if masked.is_some() { -size } else { size }
}

impl<'a> Vault<'a> {
    /// Settles the mask and hides the p-values (NaN if missing) behind it.
    ///
    /// `choose` picks the `auto` mask's stretch from the candidates it is given. It sees the finest
    /// fold, which each of them shows, so the guarantee of the chosen one holds given the choice.
    pub fn open(
        p: Cow<'a, [f64]>,
        signs: Option<&[bool]>,
        (columns, bins): (Vec<Column<'a>>, Vec<Bins>),
        (mask, seed): (Mask, u64),
        choose: impl FnOnce(Sight, &[u8]) -> (u8, String),
    ) -> Result<Opened<'a>, Error> {
        let tested = p.iter().filter(|p| !p.is_nan()).count();
        let tied = blue::count_tied(&p);
        let is_tied = blue::is_tied(tied, tested);
        let (placed, shape, reasons) = match mask {
            Mask::Classic => (Cow::Borrowed(&p[..]), MaskShape::classic(), Vec::new()),
            Mask::Gmm if tied > tested / 20 => return Err(Error::TiedForGmm { tied, tested }),
            Mask::Gmm => (Cow::Borrowed(&p[..]), MaskShape::gmm(tested), Vec::new()),
            Mask::Auto => {
                let values: Vec<&[f64]> = columns.iter().map(|column| &column.values[..]).collect();
                let Placed { p: placed, blue, least_zeta, reason } = match is_tied {
                    true => blue::place_tied(&p, tied, &values, &bins, seed),
                    false => blue::place_continuous(&p, tested),
                };
                let floor = if is_tied { blue::floor(&p) } else { 0.0 };
                let shape = |zeta| MaskShape {
                    floor,
                    tied: is_tied,
                    redrawn: is_tied,
                    ..MaskShape::accordion(blue, zeta)
                };
                // A red interval must hold the first few values that the test can give.
                let roomy = |&zeta: &u8| blue::LENGTH / f64::from(zeta) > 5.0 * floor;
                let most_zeta = FINEST.into_iter().find(roomy).unwrap_or(3);
                let fits = |&zeta: &u8| zeta >= least_zeta && most_zeta.is_multiple_of(zeta);
                let candidates: Vec<u8> = STRETCHES.into_iter().filter(fits).collect();
                let finest = shape(most_zeta);
                let shown: Vec<f32> = placed
                    .par_iter()
                    .with_min_len(GRAIN)
                    .map(|&p| show(p, finest.fold_finest(p)))
                    .collect();
                let sight =
                    Sight { shown: &shown, bins: &bins, mask: &finest, hidden_up_to: blue::LENGTH };
                let (zeta, why) = choose(sight, &candidates);
                (placed, shape(zeta), vec![reason, why])
            }
        };
        let shape = MaskShape { tied: is_tied, ..shape };
        let mut vault = Self::hide(&placed, signs, (columns, bins), shape, seed);
        drop(placed);
        vault.p = p;
        Ok(Opened { vault, reasons })
    }

    fn hide(
        p: &[f64],
        signs: Option<&[bool]>,
        x: (Vec<Column<'a>>, Vec<Bins>),
        mask: MaskShape,
        seed: u64,
    ) -> Self {
        const SIGN_BIT: u32 = 1 << 31;
        let (columns, bins) = x;
        // Hidden rows sort first, by masked value, then the others by p, then those not tested.
        let entry = |(row, &p): (usize, &f64)| {
            let place = mask.locate(p);
            let key = if p.is_nan() {
                u32::MAX
            } else {
                show(p, place.map(|(_, masked)| masked)).to_bits() ^ SIGN_BIT
            };
            (Entry::new(key, row), place.map_or(RED, |(leg, _)| leg))
        };
        let (mut entries, mut legs) = (Vec::new(), Vec::new());
        p.par_iter()
            .enumerate()
            .with_min_len(GRAIN)
            .map(entry)
            .unzip_into_vecs(&mut entries, &mut legs);
        entries.retain(|entry| entry.key() != u32::MAX);
        let flipped = |(&sign, &leg): (&bool, &u8)| f64::from(sign ^ (leg != RED));
        let signs: Option<Vec<f64>> =
            signs.map(|signs| signs.iter().zip(&legs).map(flipped).collect());
        let visible: Vec<&[f64]> =
            columns.iter().map(|column| &column.values[..]).chain(signs.as_deref()).collect();
        order::sort(&mut entries, &visible, p);

        let hidden = &entries[..entries.partition_point(|entry| entry.key() < SIGN_BIT)];
        let legs: Vec<u8> =
            hidden.par_iter().with_min_len(GRAIN).map(|entry| legs[entry.row()]).collect();
        let twins = hidden.iter().map(|entry| entry.is_twin()).collect();
        let shown = entries.iter().map(|entry| f32::from_bits(entry.key() ^ SIGN_BIT)).collect();
        let source: Vec<u32> = entries.iter().map(|entry| entry.row() as u32).collect();
        drop(entries);
        let red = legs.iter().filter(|&&leg| leg == RED).count();
        let view = View {
            mask,
            shown,
            queue: (0..legs.len() as u32).collect(),
            red,
            blue: legs.len() - red,
            signs: signs.map(|signs| source.iter().map(|&row| signs[row as usize] > 0.0).collect()),
            bins: bins.into_iter().map(|bins| bins.select(&source)).collect(),
            columns,
            source,
            seed,
            identity: Arc::new(()),
        };
        let start = Moment { round: 0, score: f32::INFINITY };
        let (ledger, path) = (Ledger::new(view.fdp(), start), vec![Step::new(&view, start)]);
        Self { view, legs, twins, ledger, path, p: Cow::Borrowed(&[]) }
    }

    pub fn view(&self) -> &View<'a> {
        &self.view
    }

    /// The least estimate of FDP so far. It follows from the counts that the view has shown.
    pub fn least_fdp(&self) -> f64 {
        self.ledger.least()
    }

    /// Reveals rows in order, each with its twins, and notes the estimate after each. Rows that are
    /// not hidden are passed over. It ends early once the estimate is at most `stop_at`.
    pub fn reveal(&mut self, round: u32, order: impl Iterator<Item = (usize, f32)>, stop_at: f64) {
        let before = self.view.hidden().len();
        let mut revealed = Vec::with_capacity(order.size_hint().0);
        let mut at = None;
        for (row, score) in order {
            if self.view.shown[row] >= 0.0 {
                continue;
            }
            let mut twin = row;
            while self.twins[twin] {
                twin -= 1;
            }
            loop {
                self.reveal_row(twin);
                revealed.push(twin as u32);
                twin += 1;
                if self.twins.get(twin) != Some(&true) {
                    break;
                }
            }
            let (now, fdp) = (Moment { round, score }, self.view.fdp());
            at = Some(now);
            self.ledger.record(fdp, now);
            let last = &self.path[self.path.len() - 1];
            if (self.view.red + self.view.blue) * PATH_RESOLUTION
                < (last.red + last.blue) * (PATH_RESOLUTION - 1)
            {
                self.path.push(Step::new(&self.view, now));
                at = None;
            }
            if fdp <= stop_at {
                break;
            }
        }
        self.path.extend(at.map(|at| Step::new(&self.view, at)));
        let View { queue, shown, .. } = &mut self.view;
        let mut kept = 0;
        for at in 0..before {
            queue[kept] = queue[at];
            kept += usize::from(shown[queue[at] as usize] < 0.0);
        }
        revealed.reverse();
        queue[kept..before].copy_from_slice(&revealed);
    }

    #[inline]
    fn reveal_row(&mut self, row: usize) {
        let (view, leg) = (&mut self.view, self.legs[row]);
        view.shown[row] = view.mask.unfold(leg, f64::from(-view.shown[row])) as f32;
        if leg == RED {
            view.red -= 1;
            self.ledger.remove(row as u32);
        } else {
            view.blue -= 1;
            if let Some(signs) = &mut view.signs {
                signs[row] = !signs[row];
            }
        }
    }

    /// Reveals every row left as one step, which ends the procedure.
    pub fn reveal_rest(&mut self) {
        for at in 0..self.view.hidden().len() {
            self.reveal_row(self.view.queue[at] as usize);
        }
    }

    /// Ends the run. Rows still hidden count as revealed in one last step.
    pub fn unseal(mut self) -> Unsealed {
        self.reveal_rest();
        let View { mask, shown: mut p, source, queue, .. } = self.view;
        let mut drawn = Vec::new();
        if mask.redrawn {
            drawn = p[..queue.len()].to_vec();
            let given = p.par_iter_mut().zip(&source).with_min_len(GRAIN);
            given.for_each(|(p, &row)| *p = show(self.p[row as usize], None));
        }
        let Self { ledger, path, .. } = self;
        Unsealed { mask, p, source, queue, drawn, ledger, path, rows: self.p.len() }
    }

    pub fn into_owned(self) -> Vault<'static> {
        let View { mask, shown, queue, red, blue, signs, bins, columns, source, seed, identity } =
            self.view;
        let columns = columns.into_iter().map(Column::into_owned).collect();
        let view =
            View { mask, shown, queue, red, blue, signs, bins, columns, source, seed, identity };
        let p = Cow::Owned(self.p.into_owned());
        Vault { view, legs: self.legs, twins: self.twins, ledger: self.ledger, path: self.path, p }
    }
}
