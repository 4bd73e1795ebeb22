//! Runs the replicates that a journal lacks.

use std::str::FromStr;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use mt_sim::Sample;
use rayon::prelude::*;

use super::{Arm, Journal, Record, Records, Study};
use crate::methods::Method;

/// One of several equal parts of a study: every `count`-th replicate.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((k, count)) if (1..=count).contains(&k) => Ok(Self { index: k - 1, count }),
            _ => Err("write K/N with K from 1 to N, such as 3/20"),
        }
    }
}

/// A replicate and the methods still to run on it.
type Job = (usize, Vec<&'static Method>);

impl Study {
    /// Runs what `done` lacks of the shard, and returns all that the journal then holds.
    pub fn run(&self, journal: &Journal, done: Records, shard: Shard) -> Result<Records> {
        let total: usize = self.arms.iter().map(|arm| pending(arm, &done, shard).count()).sum();
        if total == 0 {
            return Ok(done);
        }
        let style = "{wide_bar} {pos}/{len} replicates, {eta} left  {msg:40!}";
        let bar = ProgressBar::new(total as u64).with_style(ProgressStyle::with_template(style)?);
        for arm in &self.arms {
            let jobs: Vec<Job> = pending(arm, &done, shard).collect();
            if jobs.is_empty() {
                continue;
            }
            let (name, samples) = (arm.design.to_string(), arm.design.samples());
            bar.set_message(name.clone());
            jobs.par_iter().with_max_len(1).try_for_each(|(replicate, methods)| -> Result<()> {
                let sample = samples.draw(*replicate, self.seed_of(*replicate));
                for method in methods {
                    journal.append(
                        &name,
                        method,
                        &self.record(arm, method, &sample, *replicate)?,
                    )?;
                }
                bar.inc(1);
                Ok(())
            })?;
            // A log file gets lines in place of the bar.
            if bar.is_hidden() {
                let seconds = bar.elapsed().as_secs_f64();
                eprintln!("{}/{total} replicates after {seconds:.1} s: {name}", bar.position());
            }
        }
        bar.finish_and_clear();
        drop(done);
        journal.read()
    }

    /// The methods that no longer give what is stored for them, because they or a scenario were
    /// edited. One stored replicate of each design is run again to find out.
    pub fn changed(&self, done: &Records) -> Result<Vec<&'static Method>> {
        let in_arm = |arm: &Arm| -> Result<Vec<&'static Method>> {
            let (mut changed, mut samples) = (Vec::new(), None);
            for &(method, _) in &arm.methods {
                let mut stored =
                    done.of(&arm.design, method).range(..arm.design.available(usize::MAX));
                let Some((_, stored)) = stored.next() else { continue };
                let samples = samples.get_or_insert_with(|| arm.design.samples());
                let sample = samples.draw(stored.replicate, self.seed_of(stored.replicate));
                let fresh = self.record(arm, method, &sample, stored.replicate)?;
                if (fresh.non_nulls, &fresh.found) != (stored.non_nulls, &stored.found) {
                    changed.push(method);
                }
            }
            Ok(changed)
        };
        let mut changed = self.arms.par_iter().map(in_arm).collect::<Result<Vec<_>>>()?.concat();
        changed.sort_by_key(|method| &method.name);
        changed.dedup_by_key(|method| &method.name);
        Ok(changed)
    }

    fn record(&self, arm: &Arm, method: &Method, sample: &Sample, at: usize) -> Result<Record> {
        let seed = self.seed_of(at);
        Record::new(method, sample, &self.levels, (at, seed)).with_context(|| {
            format!("`{}` failed on `{}` with seed {seed}", method.name, arm.design)
        })
    }
}

fn pending(arm: &Arm, done: &Records, shard: Shard) -> impl Iterator<Item = Job> {
    let most = arm.methods.iter().map(|&(_, wanted)| wanted).max().unwrap_or(0);
    let stored: Vec<_> =
        arm.methods.iter().map(|(method, _)| done.of(&arm.design, method)).collect();
    (shard.index..most).step_by(shard.count).filter_map(move |replicate| {
        let lacking = arm.methods.iter().zip(&stored).filter(|((_, wanted), stored)| {
            replicate < *wanted && !stored.contains_key(&replicate)
        });
        let methods: Vec<_> = lacking.map(|(&(method, _), _)| method).collect();
        (!methods.is_empty()).then_some((replicate, methods))
    })
}
