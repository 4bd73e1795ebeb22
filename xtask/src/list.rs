//! `cargo xtask list`: what a study can be made of.

use std::io::Write;

#[derive(clap::Args)]
pub struct Args {
    /// A scenario whose parameters to show
    scenario: Option<String>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    if let Some(name) = &args.scenario {
        let scenario = mt_sim::design(name)?.scenario();
        writeln!(out, "{}\n", scenario.about)?;
        for parameter in scenario.parameters {
            let setting = format!("{}={}", parameter.name, parameter.default_value());
            writeln!(out, "  {setting:22} {} ({})", parameter.about, parameter.allowed())?;
        }
        return Ok(());
    }
    writeln!(out, "Scenarios")?;
    for scenario in mt_sim::scenarios() {
        writeln!(out, "  {:22} {}", scenario.name, scenario.about)?;
    }
    writeln!(out, "\nMethods")?;
    for method in crate::methods::all() {
        writeln!(out, "  {:30} {}", method.name, method.about)?;
    }
    Ok(())
}
