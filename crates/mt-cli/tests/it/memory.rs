//! Runs with too little memory.

use std::process::Command;

use crate::support::{Folder, assert_mentions, nulls, table};

#[test]
fn running_out_of_memory_at_any_step_gives_a_message_and_no_file() {
    let folder = Folder::with(table(nulls(100_000)));
    for (arguments, step) in [("adapt in.csv -x x -o out.csv", 1), ("adjust in.csv -o out.xlsx", 8)]
    {
        let mut failures = 0;
        // The limit rises until the run succeeds, so that each step in turn is the one to fail.
        let succeeds = |mebibytes: &usize| {
            let output = Command::new("sh")
                .arg("-c")
                .arg(format!("ulimit -d {}; exec \"$0\" {arguments} --threads 1", mebibytes << 10))
                .arg(env!("CARGO_BIN_EXE_fdr"))
                .current_dir(folder.path(""))
                .output()
                .unwrap();
            if !output.status.success() {
                assert_mentions(
                    &String::from_utf8_lossy(&output.stderr),
                    &["error: out of memory"],
                );
                assert_eq!((output.status.code(), folder.entries()), (Some(1), 1));
                failures += 1;
            }
            output.status.success()
        };
        assert!(
            (4..500).step_by(step).find(succeeds).is_some() && failures > 2,
            "{arguments}: {failures}"
        );
        std::fs::remove_file(folder.path(arguments.rsplit(' ').next().unwrap())).unwrap();
    }
}
