//! `validate` stops at bad data before it simulates anything.

use crate::support::Desk;

#[test]
fn missing_or_bad_data_are_named_and_leave_the_page_alone() {
    let desk = Desk::new();
    desk.write("page.md", "as it was");
    desk.write("voom.csv", "run,p,AveExpr\n1,0.5,2\n");
    for (options, expected) in [
        ("--data nowhere", "yeast.csv.gz"),
        ("--voom voom.csv", "--data <DIR>"),
        ("--data nowhere --voom voom.csv", "the columns run, p, AveExpr and signal"),
    ] {
        desk.refuse(&format!("validate --out out --page page.md {options}"), expected);
    }
    assert_eq!(desk.read("page.md"), "as it was");
    assert!(!desk.path("out").exists());
}
