//! Our counts set against the peers'.

use super::data::{Case, Run};
use crate::methods::adapt::DEFAULT;
use crate::table::{Table, decimals};

/// The peers that we should never fall far behind: those that hold their FDR on real noise, and for
/// any method but the default also the published AdaPT, which does not.
const FOR_THE_DEFAULT: &[&str] = &["BH", "IHW"];
const FOR_OTHERS: &[&str] = &["BH", "IHW", "adaptMT"];
/// It does not control FDR on exact tests, so its counts there are no mark to beat.
const CONTINUOUS_ONLY: &str = "AdaPT-GMM";

/// What we and the peers found on one case.
pub struct Entry {
    pub case: Case,
    pub tests: usize,
    pub counts: [usize; 3],
    pub seconds: f64,
    pub peers: Vec<Run>,
}

pub struct Comparison {
    /// What to call our method.
    pub ours: String,
    pub entries: Vec<Entry>,
}

impl Entry {
    fn run(&self, peer: &str) -> Option<&Run> {
        self.peers.iter().find(|run| run.method == peer)
    }

    fn is_fair(&self, peer: &str) -> bool {
        !(self.case.exact_test && peer == CONTINUOUS_ONLY)
    }

    /// `(ours + 1) / (peer's + 1)`, if the peer has a count that can be compared.
    fn ratio(&self, peer: &str, level: usize) -> Option<f64> {
        let theirs = self.run(peer).filter(|_| self.is_fair(peer))?.counts()[level];
        Some((self.counts[level] + 1) as f64 / (theirs + 1) as f64)
    }

    /// The ratio to the best of the yardsticks, NaN if none ran.
    fn ratio_to_best(&self, yardsticks: &[&str], level: usize) -> f64 {
        yardsticks.iter().filter_map(|peer| self.ratio(peer, level)).fold(f64::NAN, f64::min)
    }
}

impl Comparison {
    /// The peers of which the best sets the mark on each case.
    pub fn yardsticks(&self) -> &'static [&'static str] {
        if self.ours == DEFAULT { FOR_THE_DEFAULT } else { FOR_OTHERS }
    }

    /// In order of first appearance.
    fn peers(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for run in self.entries.iter().flat_map(|entry| &entry.peers) {
            if !names.contains(&&run.method[..]) {
                names.push(&run.method[..]);
            }
        }
        names
    }

    /// A row for each case: our figure, each peer's, and a last column.
    fn by_case(
        &self,
        last: &str,
        ours_and_last: impl Fn(&Entry) -> [String; 2],
        theirs: impl Fn(&Entry, &Run) -> String,
    ) -> Table {
        let peers = self.peers();
        let mut table = Table::new(1, [&["case", &self.ours], &peers[..], &[last]].concat());
        for entry in &self.entries {
            let [ours, last] = ours_and_last(entry);
            let cell = |peer: &&str| entry.run(peer).map_or("–".into(), |run| theirs(entry, run));
            let figures = peers.iter().map(cell).chain([last]);
            table.row([entry.case.name.clone(), ours].into_iter().chain(figures));
        }
        table
    }

    /// The discoveries at the level with this position.
    pub fn discoveries(&self, level: usize) -> Table {
        self.by_case(
            "ratio to best",
            |entry| {
                [
                    entry.counts[level].to_string(),
                    decimals(entry.ratio_to_best(self.yardsticks(), level), 2),
                ]
            },
            |entry, run| match run.counts()[level] {
                count if entry.is_fair(&run.method) => count.to_string(),
                count => format!("({count})"),
            },
        )
    }

    /// Our discoveries at every level, each with its ratio to the best yardstick.
    pub fn all_levels(&self) -> Table {
        let headings = Run::LEVELS.map(|alpha| [format!("at {alpha}"), "ratio to best".into()]);
        let mut table = Table::new(1, ["case".into()].into_iter().chain(headings.concat()));
        for entry in &self.entries {
            let cells = |level: usize| {
                let ratio = entry.ratio_to_best(self.yardsticks(), level);
                [entry.counts[level].to_string(), decimals(ratio, 2)]
            };
            table.row(
                [entry.case.name.clone()].into_iter().chain((0..Run::LEVELS.len()).flat_map(cells)),
            );
        }
        table
    }

    pub fn seconds(&self) -> Table {
        self.by_case(
            "tests",
            |entry| [decimals(entry.seconds, 3), entry.tests.to_string()],
            |_, run| decimals(run.seconds, 2),
        )
    }

    /// For each level, the worst ratio to the best yardstick and the geometric mean ratio to each peer.
    pub fn ratios(&self) -> Table {
        let peers = self.peers();
        let mut table = Table::new(2, [&["level", "worst ratio to best"], &peers[..]].concat());
        for (level, alpha) in Run::LEVELS.iter().enumerate() {
            let ratios = self
                .entries
                .iter()
                .map(|e| (e.ratio_to_best(self.yardsticks(), level), &e.case.name));
            let worst =
                ratios.filter(|(ratio, _)| !ratio.is_nan()).min_by(|a, b| a.0.total_cmp(&b.0));
            let worst = worst.map_or("–".into(), |(ratio, case)| format!("{ratio:.3} ({case})"));
            let geometric_mean = |peer: &&str| {
                let logs = self.entries.iter().filter_map(|e| e.ratio(peer, level)).map(f64::ln);
                decimals((logs.clone().sum::<f64>() / logs.count() as f64).exp(), 3)
            };
            table.row(
                [alpha.to_string(), worst].into_iter().chain(peers.iter().map(geometric_mean)),
            );
        }
        table
    }

    pub fn descriptions(&self) -> Table {
        let mut table = Table::new(3, ["case", "covariates", "exact test", "tests"]);
        for Entry { case, tests, .. } in &self.entries {
            let names = [&case.covariates, &case.categorical].map(|list| list.split_whitespace());
            let names = Vec::from_iter(names.into_iter().flatten()).join(", ");
            let exact = if case.exact_test { "yes" } else { "no" };
            table.row([&case.name, &names, exact, &tests.to_string()]);
        }
        table
    }
}
