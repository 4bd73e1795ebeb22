//! Conditions on the rows.

use mt_io::{Error, Kind, Problem, Table};

use crate::support::Folder;

const TEXT: &str = "set,n,n<5,p\nA,1,x,0.1\n\"B\",2.0,y,0.2\nA b,3,x,0.3\nNA,NA,y,0.4\n";

fn select(table: &mut Table, conditions: &[&str]) -> Result<(), Error> {
    let conditions: Result<Vec<_>, _> =
        conditions.iter().map(|text| table.condition(text)).collect();
    table.select(&conditions?)
}

/// The rows that are tested.
fn tested(text: &str, conditions: &[&str]) -> Result<Vec<usize>, Error> {
    let folder = Folder::new();
    let mut table = folder.table(text);
    select(&mut table, conditions)?;
    let p = table.read(Some(table.find_p()?), &[])?.p;
    Ok((0..p.len()).filter(|&row| p.get(row).is_some()).collect())
}

#[test]
fn each_relation_keeps_its_rows() {
    let cases: [(&[&str], &[usize]); 15] = [
        (&["set=A"], &[0]),
        (&["set==B", "set="], &[1, 3]),
        (&[" SET = \"A b\" "], &[2]),
        (&["set!=A"], &[1, 2, 3]),
        (&["set!=A", "set!=NA"], &[1, 2]),
        (&["set=A", "set=B"], &[0, 1]),
        (&["n=2"], &[1]),
        (&["n<2"], &[0]),
        (&["n<=2"], &[0, 1]),
        (&["n>2"], &[2]),
        (&["n>=2"], &[1, 2]),
        (&["n>-1e3", "n<3", "set!=A"], &[1]),
        (&["n=NA"], &[3]),
        (&["n<5=x"], &[0, 2]),
        (&["1=B"], &[1]),
    ];
    for (conditions, rows) in cases {
        assert_eq!(tested(TEXT, conditions).unwrap(), rows, "{conditions:?}");
    }
}

#[test]
fn a_bad_condition_says_what_is_wrong() {
    let cases = [
        ("set", "'set' is not a condition"),
        ("n<many", "compare with a number"),
        ("sett=A", "no column 'sett'"),
        ("set>1", "line 2, column 'set': 'A' is not a number"),
        ("set=a", "4 rows whose set is not 'a' (found: 'A', 'B', 'A b', 'NA')"),
    ];
    for (condition, part) in cases {
        let message = tested(TEXT, &[condition]).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn the_cells_of_a_row_that_is_left_out_play_no_part() {
    let folder = Folder::new();
    let mut table = folder.table("chr,site,p\n1,a,0.1\nX,b,57\n2,c,0.3\n");
    select(&mut table, &["chr<23", "chr!=X"]).unwrap();
    let data = table.read(Some(table.find_p().unwrap()), &[(1, Kind::Labels)]).unwrap();
    assert_eq!(
        (data.p.tested(), data.columns[0].levels.clone().unwrap()),
        (2, vec!["a".into(), "c".into()])
    );
}

#[test]
fn only_an_equality_replaces_the_layouts_rule() {
    let text = "ID,TEST,OBS_CT,P\nv,ADD,9,0.1\nv,SEX,9,0.2\nv,ADDxSEX,9,0.3\nw,ADD,5,0.4\n";
    assert_eq!(tested(text, &["TEST=ADDxSEX"]).unwrap(), [2]);
    assert_eq!(tested(text, &["TEST!=SEX"]).unwrap(), [0, 3]);
    assert_eq!(tested(text, &["OBS_CT>6"]).unwrap(), [0]);
}

#[test]
fn the_outcome_of_the_test_cannot_select() {
    let selects = |name: &str| {
        let folder = Folder::new();
        select(&mut folder.table(format!("p_val,{name}\n0.1,0.5\n")), &[&format!("{name}>0")])
    };
    for name in
        ["pvalue", "LOG10P", "padj", "q", "t", "log2FoldChange", "beta", "is_significant", "pct.1"]
    {
        assert!(matches!(selects(name).unwrap_err().problem, Problem::SelectsOnTest(_)), "{name}");
    }
    for name in ["maf", "baseMean", "hwe_pval", "HetPVal", "signal_length"] {
        selects(name).unwrap();
    }
    assert_eq!(tested("adjusted_for,p\nBMI,0.1\nage,0.2\n", &["adjusted_for=age"]).unwrap(), [1]);
}

#[test]
fn the_counts_add_up_over_chunks_and_files() {
    let folder = Folder::new();
    let rows: String = (0..60_000).map(|row| format!("s{},0.5\n", row % 10)).collect();
    let paths = ["a.csv", "b.csv"].map(|name| folder.file(name, format!("set,p\n{rows}")));
    let mut table = Table::open_all(&paths, None).unwrap();
    select(&mut table, &["set=s3"]).unwrap();
    let p = table.p_values("p").unwrap();
    assert!((0..120_000).all(|row| p.get(row).is_some() == (row % 10 == 3)));
    assert_eq!(
        table.left_out()[0].to_string(),
        "108000 rows whose set is not 's3' (found: 's0', 's1', 's2', 's4', 's5', 's6' and others)"
    );
}
