//! Files, pipes and terminals.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::support::{Folder, assert_mentions, mixed, nulls, table};

#[test]
fn a_pipe_gets_the_table_and_standard_error_the_summary() {
    let folder = Folder::with("p\n0.5\n");
    let mut command = folder.command("adjust - in.csv -o - --json");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(b"id,p\na,0.01\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "id,p,bh_q,bh_rejected\na,0.01,0.02,TRUE\nNA,0.5,0.5,FALSE\n"
    );
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stderr).unwrap()["tests"], 2);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::with(table(nulls(20_000)));
    let mut child = folder
        .command("adjust in.csv -o -")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && !String::from_utf8(output.stderr).unwrap().contains("error")
    );
}

#[test]
fn nothing_overwrites_an_input_or_another_output() {
    let folder = Folder::with("p\n0.5\n");
    for options in ["-o in.csv", "-o ./in.csv", "--report in.csv", "-o out.txt --report ./out.txt"]
    {
        assert_mentions(&folder.error(&format!("adjust in.csv {options}")), &["would overwrite"]);
    }
    assert_mentions(
        &folder.error("adjust in.csv -o absent/out.csv"),
        &["absent/out.csv: cannot be written"],
    );
    assert_eq!(folder.read("in.csv"), "p\n0.5\n");
}

#[test]
fn a_second_run_on_the_output_keeps_the_first_results() {
    let folder = Folder::with("p\n0.5\n");
    folder.text("adjust in.csv -o once.csv");
    assert_mentions(&folder.text("adjust once.csv -o twice.csv"), &["already has", "bh_q_2"]);
    assert_eq!(
        folder.read("twice.csv"),
        "p,bh_q,bh_rejected,bh_q_2,bh_rejected_2\n0.5,0.5,FALSE,0.5,FALSE\n"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_the_run_and_its_other_outputs() {
    let message = Folder::with("p\n0.5\n").error("adjust in.csv -o /dev/full --report out.html");
    assert_mentions(&message, &["/dev/full: cannot be written", "No space left"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_run_leaves_the_old_output_and_nothing_else() {
    let folder = Folder::with("old");
    let mut child = folder
        .command("adjust - -o in.csv --report out.html")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // More than a pipe holds: once this returns, the run has opened its outputs and is reading.
    child.stdin.as_mut().unwrap().write_all(&b"0.5\n".repeat(1 << 19)).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((folder.read("in.csv"), folder.entries()), ("old".into(), 1));
}

#[test]
fn an_output_may_not_join_the_folder_that_is_read() {
    let folder = Folder::with(table(mixed()));
    std::fs::create_dir(folder.path("parts")).unwrap();
    folder.text("adjust in.csv -o parts/a.parquet");
    folder.text("adjust parts -o all.csv");
    assert_eq!(folder.numbers("all.csv", "p"), folder.numbers("in.csv", "p"));
    assert_mentions(
        &folder.error("adjust parts -o parts/b.parquet"),
        &["a part of the input parts"],
    );
}

#[test]
fn markup_and_escapes_in_names_stay_text() {
    let rows: String =
        mixed().zip(0..).map(|(p, i)| format!("<img/src={i}>,{p},{}\n", i % 7)).collect();
    let folder = Folder::with(format!("gene,p,<b>\x1b[31m\n{rows}"));
    let summary = folder.text("adapt in.csv -x 3 --report out.html");
    assert!(summary.contains("<b>") && !summary.contains('\x1b'));
    let page = folder.read("out.html");
    assert!(
        page.contains("&lt;img/src=0") && !page.contains("<img/src") && !page.contains("<b>\x1b")
    );
}

#[test]
fn help_has_examples_and_completions_know_the_options() {
    let folder = Folder::with("");
    for command in ["adapt", "adjust", "pi0", "diagnose"] {
        assert_mentions(
            &folder.text(&format!("{command} --help")),
            &[&format!("Examples: fdr {command} ")],
        );
    }
    assert_mentions(&folder.text("completions bash"), &["--learner", "hommel"]);
}
