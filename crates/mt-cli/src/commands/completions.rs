//! `fdr completions`

use std::io;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::run::print;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  fdr completions bash > ~/.local/share/bash-completion/completions/fdr
  fdr completions fish > ~/.config/fish/completions/fdr.fish")]
pub struct Args {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "fdr", &mut script);
    print(io::stdout(), &script)
}
