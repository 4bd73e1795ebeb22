use crate::support::Desk;

/// Two cases on which BH finds 7 at 0.05, as the seventh of ten p-values is below 0.035.
fn desk() -> Desk {
    let desk = Desk::new();
    let p = ["1e-400", "1e-9", "1e-5", "0.02", "0.02", "0.03", "0.03", "0.5", "0.7", "1", "NA"];
    let rows = p.iter().enumerate().map(|(i, p)| format!("{p},{},kind{}\n", i * 7 % 11, i % 2));
    let table = format!("p,x,kind\n{}", String::from_iter(rows));
    desk.write("data/cases/a.csv", &table);
    desk.write(
        "data/cases.csv",
        "case,file,p,covariates,categorical,exact_test\na,a.csv,p,x,,false\nb,a.csv,p,x,kind,true\n",
    );
    desk.write(
        "data/peers.csv",
        "case,method,rejections_01,rejections_05,rejections_10,seconds\n\
         a,IHW,0,3,3,1.23\na,AdaPT-GMM,0,1,1,1\na,adaptMT,0,9,9,1\n\
         b,IHW,0,0,0,1\nb,AdaPT-GMM,0,99,99,1\n",
    );
    desk
}

#[test]
fn ratios_add_one_and_leave_out_peers_that_are_absent_or_invalid() {
    let text = desk().run("cases --data data --method bh").replace(' ', "");
    assert!(text.contains("|b|7|0|(99)|–|8.00|"), "{text}");
    // IHW: sqrt(8/4 * 8/1). AdaPT-GMM: 8/2 on `a` alone. adaptMT, the best on `a`: 8/10.
    assert!(text.contains("|0.05|0.800(a)|4.000|4.000|0.800|"), "{text}");
}

#[test]
fn the_page_has_counts_and_neither_times_nor_paths() {
    let desk = desk();
    let data = desk.path("data").display().to_string();
    assert!(desk.run(&format!("cases --data {data} --page cases.md")).contains("1.23"));
    let page = desk.read("cases.md");
    assert!(page.contains("(99)") && !page.contains("1.23") && !page.contains(&data));
}

#[test]
fn bad_data_is_named() {
    let desk = desk();
    desk.refuse("cases --data nowhere", "cases.csv");
    desk.refuse("cases --data data --case c", "choose from a, b");
    for (table, expected) in [
        ("p,y\n0.1,1\n", "choose from 'p', 'y'"),
        ("p,x\n0.1,1\n0.2,high\n", "line 3"),
        ("p,x\n1.5,1\n", "1.5"),
    ] {
        desk.write("data/cases/a.csv", table);
        desk.refuse("cases --data data", expected);
    }
}
