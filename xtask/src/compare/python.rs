//! What the Python package adds to the Rust call.

use anyhow::Result;
use isotonic::Isotonic;
use pi0::{Comparison, PValues, Procedure};

use super::bench::{Bench, Timing, count, seconds, simulated};
use super::peers::{Language, output, package};
use super::results::{times, verdict};
use crate::files;
use crate::table::Table;

/// The share of the Rust call's time that the binding may add.
const OVERHEAD: f64 = 0.1;
const SHORT: usize = 20;

pub(super) fn run(bench: &Bench) -> Result<String> {
    let mut pip = bench.peers.python()?;
    pip.args(["-m", "pip", "install", "--quiet", "--upgrade", "--no-deps", "--target"]);
    output(pip.arg(package()).arg(files::workspace("")))?;

    let sample = simulated(bench.size(1_000_000), 6)?;
    let (p, x) = (&sample.p[..], sample.coordinates()[0]);
    let mut table = Table::new(1, ["Call", "n", "Python", "Rust", "Overhead", "Target"]);
    let mut row = |call: &str, rust: Timing| {
        let python =
            bench.peers.time(Language::Python, &format!("fdrkit:{call}"), &[p, x])?[0].seconds;
        let overhead = python / rust.all - 1.0;
        table.row([
            format!("`fdrkit.{call}`"),
            count(p.len()),
            seconds(python),
            seconds(rust.all),
            format!("{:+.0}%", 100.0 * overhead),
            verdict(&format!("at most {}%", 100.0 * OVERHEAD), overhead <= OVERHEAD),
        ]);
        anyhow::Ok(())
    };
    row("adjust", bench.time(|| Ok(Procedure::BH.adjust(&PValues::new(p)?)?))?.0)?;
    row("adapt", bench.time(|| Ok(adapt::adapt(p, x)?))?.0)?;
    row("pi0", bench.time(|| Ok(Comparison::new(&PValues::new(p)?)?))?.0)?;
    row("isotonic", bench.time(|| Ok(Isotonic::increasing().fit(p, None)?))?.0)?;

    let short = [&p[..SHORT], &x[..SHORT]];
    let ours = bench.peers.time(Language::Python, "fdrkit:adjust", &short)?[0].seconds;
    let peer = bench.peers.time(Language::Python, "bh", &short)?.swap_remove(0);
    Ok(format!(
        "Calls on NumPy arrays, beside the same calls from Rust.\n\n{table}\nBH on {SHORT} values \
         takes {} from Python and {} in {}, a speed-up of {}.",
        seconds(ours),
        seconds(peer.seconds),
        peer.name,
        times(peer.seconds / ours),
    ))
}
