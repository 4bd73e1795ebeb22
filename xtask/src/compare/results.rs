//! The table that sets our times beside the peers'.

use std::fmt;

use anyhow::{Result, ensure};

use super::bench::{Timing, count, seconds, three_digits};
use super::peers::Peer;
use crate::table::Table;

pub(super) struct Results(Table);

impl Results {
    pub fn new() -> Self {
        let header =
            ["Job", "Peer", "n", "Peer's time", "Ours", "One thread", "Speed-up", "Target"];
        Self(Table::new(2, header))
    }

    /// Adds a row for each peer. The fastest is the one to beat `target` times over.
    pub fn add(&mut self, job: &str, n: usize, ours: Timing, peers: &[Peer], target: Option<f64>) {
        let fastest = peers.iter().map(|peer| peer.seconds).fold(f64::INFINITY, f64::min);
        for peer in peers {
            let ratio = peer.seconds / ours.all;
            let target = target.filter(|_| peer.seconds == fastest);
            self.0.row([
                job.into(),
                peer.name.clone(),
                count(n),
                seconds(peer.seconds),
                seconds(ours.all),
                seconds(ours.one),
                times(ratio),
                target.map_or(String::new(), |goal| verdict(&format!("{goal}×"), ratio >= goal)),
            ]);
        }
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub(super) fn times(ratio: f64) -> String {
    three_digits(ratio) + "×"
}

pub(super) fn verdict(target: &str, met: bool) -> String {
    format!("{target}: {}", if met { "met" } else { "**missed**" })
}

/// Checks that every peer's answer lies within a relative `tolerance` of ours.
pub(super) fn agree(ours: f64, peers: &[Peer], tolerance: f64) -> Result<()> {
    for Peer { name, answer, .. } in peers {
        let close = (ours - answer).abs() <= tolerance * answer.abs();
        ensure!(close, "{name} gives {answer} where we give {ours}, so the jobs differ");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_target_applies_to_the_fastest_peer() {
        let peer = |name: &str, seconds| Peer { name: name.into(), seconds, answer: 1.0 };
        let (mut results, peers) = (Results::new(), [peer("slow", 5.0), peer("fast", 0.15)]);
        results.add("BH", 20_000, Timing { all: 0.1, one: 0.2 }, &peers, Some(2.0));
        let table = results.to_string().replace(' ', "");
        assert!(table.contains("|slow|2e4|5.00s|100ms|200ms|50.0×||"), "{table}");
        assert!(table.contains("|fast|2e4|150ms|100ms|200ms|1.50×|2×:**missed**|"), "{table}");
        assert!(agree(1.001, &peers, 0.01).is_ok() && agree(f64::NAN, &peers, 0.01).is_err());
    }
}
