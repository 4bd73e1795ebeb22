//! Cells in memory mean what they mean in a file.

use mt_io::{Cells, Column, Kind};

use crate::support::Folder;

/// The column and its notes, in a form in which NaN equals itself. `None` if it is refused.
fn shown(read: Option<(Column, Vec<String>)>) -> Option<String> {
    read.map(|read| format!("{read:?}"))
}

fn in_a_file(cells: &[String]) -> Option<(Column, Vec<String>)> {
    let rows: String = cells.iter().map(|cell| format!("0.5\t{cell}\n")).collect();
    let folder = Folder::new();
    let mut data = folder.table(format!("p\tx\n{rows}")).read(None, &[(1, Kind::Either)]).ok()?;
    Some((data.columns.remove(0), data.notes))
}

#[test]
fn a_covariate_is_read_as_in_a_file() {
    for numbers in [0, 5, 60] {
        for other in ["7", "n/a", "", "-", "X", "1,5", "1,234", "-Inf", "2024-02-29"] {
            let cells = (0..numbers).map(|i| format!("{i}.5")).chain([other.into(), other.into()]);
            let cells: Vec<String> = cells.chain(["12".into()]).collect();
            let in_memory = Cells(&cells).column("x", Kind::Either).ok();
            let in_memory = in_memory.map(|(column, note)| (column, Vec::from_iter(note)));
            assert_eq!(shown(in_memory), shown(in_a_file(&cells)), "{numbers} and '{other}'");
        }
    }
}

#[test]
fn dates_are_seconds_since_1970() {
    let cells = [
        "1970-01-02",
        "1970-01-01 00:01:00",
        "1970-01-01T00:00:01.5Z",
        "1970-01-01 02:00:00+01:00",
        "1970-01-01T02:00:00.000000+0100",
        "n/a",
    ]
    .map(String::from);
    for column in [Cells(&cells).column("x", Kind::Either).unwrap().0, in_a_file(&cells).unwrap().0]
    {
        assert_eq!(column.values[..5], [86_400.0, 60.0, 1.5, 3600.0, 3600.0]);
        assert!(column.values[5].is_nan() && column.levels.is_none());
    }
    for labels in [["03-11-24", "04-11-24"], ["2024-11-03", "control"]] {
        assert!(Cells(&labels).column("x", Kind::Either).unwrap().0.levels.is_some());
    }
    assert!(Cells(&cells).column("x", Kind::Labels).unwrap().0.levels.is_some());
}
