//! `fdr star`

use mt_sim::Sample;
use star::{Convex, Covariates, Graph, Heredity, Hierarchy, Star};

use crate::support::{Folder, assert_mentions};

fn draw(design: &str) -> Sample {
    mt_sim::design(design).unwrap().generator().draw(1)
}

fn lines(header: &str, rows: impl Iterator<Item = String>) -> String {
    rows.fold(header.to_owned(), |text, row| text + &row + "\n")
}

/// A folder with the nodes `n0`, `n1` and so on in `in.csv`, and their edges in `edges.csv`.
fn graph_folder(sample: &Sample) -> Folder {
    let folder =
        Folder::with(lines("term,p\n", sample.p.iter().zip(0..).map(|(p, i)| format!("n{i},{p}"))));
    folder.write(
        "edges.csv",
        lines("parent,child\n", edges(sample).map(|(a, b)| format!("n{a},n{b}"))),
    );
    folder
}

fn edges(sample: &Sample) -> impl Iterator<Item = (usize, usize)> {
    sample.edges.iter().flatten().copied()
}

#[track_caller]
fn assert_same_q(folder: &Folder, fit: &star::Fit) {
    let q = folder.numbers("out.csv", "star_q");
    approx::assert_relative_eq!(q[..], fit.q_values(), max_relative = 1e-5);
}

#[test]
fn a_region_has_the_librarys_answer_a_summary_and_a_report() {
    let sample = draw("star-region:n=800:share=0.2");
    let [u, v] = sample.coordinates()[..] else { panic!("a plane") };
    let folder = Folder::with(lines(
        "u,v,p\n",
        (0..800).map(|i| format!("{},{},{}", u[i], v[i], sample.p[i])),
    ));
    let command = "star in.csv --constraint convex -x u -x v --alpha 0.1";
    let text = folder.text(&format!("{command} -o out.csv --report out.html"));

    let region = Convex::new(Covariates::new().numeric("u", u).numeric("v", v)).unwrap();
    let fit = Star::new().run(&sample.p_values(), &region).unwrap();
    assert_same_q(&folder, &fit);
    let flags = folder.column("out.csv", "star_rejected");
    assert_eq!(
        Vec::from_iter(flags.iter().map(|flag| flag.eq_ignore_ascii_case("true"))),
        fit.rejected(0.1)
    );
    assert!(fit.count(0.1) > 120);
    assert_mentions(
        &text,
        &[&format!("{} discoveries at FDR 0.1", fit.count(0.1)), "convex region"],
    );
    assert_mentions(&folder.read("out.html"), &["The rejected region"]);
    let json = folder.json(&format!("{command} --score model-free --p-star 0.5"));
    assert_eq!(
        (&json["tests"], &json["p_star"], &json["score"]),
        (&800.into(), &0.5.into(), &"model-free".into())
    );
}

#[test]
fn a_box_takes_categories_and_skips_missing_p_values() {
    let row = |i: usize| {
        let p = (0.3 + i as f64 * 0.618_034).fract() * if i.is_multiple_of(4) { 1e-4 } else { 1.0 };
        format!(
            "{},{}",
            ["a", "b", "c", "d"][i % 4],
            if i == 0 { "NA".into() } else { p.to_string() }
        )
    };
    let folder = Folder::with(lines("site,p\n", (0..400).map(row)));
    let json = folder.json("star in.csv --constraint box -x site -o out.csv --report out.html");
    assert_eq!((&json["rejections"], &json["skipped"]), (&99.into(), &1.into()));
    assert_eq!(json["extent"][0]["levels"], serde_json::json!(["a"]));
    assert_eq!(folder.column("out.csv", "star_rejected")[0], "NA");
}

#[test]
fn a_dag_has_the_librarys_answer_under_each_heredity() {
    let sample = draw("star-dag:n=600:share=0.2");
    let folder = graph_folder(&sample);
    for (option, heredity) in [("", Heredity::Strong), (" --heredity weak", Heredity::Weak)] {
        folder.text(&format!(
            "star in.csv --constraint dag --edges edges.csv -o out.csv --report out.html{option}"
        ));
        let id = |row| format!("n{row}");
        let graph = Graph::from_ids(
            (0..600).map(id).collect(),
            edges(&sample).map(|(a, b)| (id(a), id(b))),
        );
        let dag = Hierarchy::new(graph.unwrap(), heredity).unwrap();
        assert_same_q(&folder, &Star::new().run(&sample.p_values(), &dag).unwrap());
    }
}

#[test]
fn an_edge_list_may_be_written_in_many_ways() {
    let sample = draw("star-tree:n=300:share=0.3");
    let folder = graph_folder(&sample);
    let run = |arguments: &str| {
        let json = folder.json(&format!("star {arguments} --constraint tree -o out.csv"));
        assert_eq!((&json["edges"], &json["roots"]), (&299.into(), &1.into()), "{arguments}");
        folder.column("out.csv", "star_q")
    };
    let expected = run("in.csv --edges edges.csv");
    type Line = fn(usize, usize) -> String;
    let forms: [(&str, Line, &str); 7] = [
        ("", |a, b| format!("n{a} n{b}"), ""),
        ("\u{feff}Child;Parent\r\n", |a, b| format!("n{b};n{a}\r"), ""),
        ("# a comment\nV1\tV2\n", |a, b| format!("n{a}\tn{b}"), ""),
        ("\"\",\"a\",\"b\"\n", |a, b| format!("\"{b}\",\"n{a}\",\"n{b}\""), ""),
        ("weight,target,source\n", |a, b| format!("1.5,n{b},n{a}"), ""),
        (",n0\n", |a, b| format!("n{a},n{b}"), ""),
        ("term,is_a\n", |a, b| format!("n{b},n{a}"), " --parent is_a"),
    ];
    for (header, line, option) in forms {
        folder.write("other.txt", lines(header, edges(&sample).map(|(a, b)| line(a, b))));
        assert_eq!(run(&format!("in.csv --edges other.txt{option}")), expected, "{header}");
    }

    let rows = sample.p.iter().zip(0..).map(|(p, i)| format!("{i},{p}"));
    folder.write("numbered.csv", lines("id,p\n", rows));
    folder.write("other.txt", lines("", edges(&sample).map(|(a, b)| format!("{a},{b}"))));
    assert_eq!(run("numbered.csv --edges other.txt"), expected);

    // One table with numbers for ids, after R's row numbers, and with a parent for each row.
    let parent = |i: usize| i.checked_sub(1).map_or("NA".into(), |before| (before / 2).to_string());
    let rows = (0..300).map(|i| format!("{},{i},{},{}", i + 1, parent(i), sample.p[i]));
    folder.write("one.csv", lines(",taxon,parent,p\n", rows));
    assert_eq!(run("one.csv --edges one.csv"), expected);
}

#[test]
fn a_bad_graph_is_named_with_its_place() {
    let folder = Folder::with("id,p\na,0.01\nb,0.5\nc,0.99\n");
    let error = |edges: &str, constraint: &str| {
        folder.write("edges.csv", edges);
        folder.error(&format!("star in.csv --constraint {constraint} --edges edges.csv -o out.csv"))
    };
    assert_mentions(&error("a,b\nb,c\nc,b\n", "dag"), &["edges.csv", "cycle, b -> c -> b"]);
    assert_mentions(
        &error("from,to\na,b\nb,zz\n", "dag"),
        &["edges.csv, line 3", "unknown id 'zz'", "--id"],
    );
    assert_mentions(&error("zz,b\nb,c\n", "dag"), &["line 1", "unknown id 'zz'"]);
    assert_mentions(
        &error("a,c\nb,c\n", "tree"),
        &["'c' has the parents 'a' and 'b'", "--constraint dag"],
    );
    assert_mentions(&error("a\nb\n", "tree"), &["two columns"]);
    folder.write("in.csv", "id,p\na,0.01\nb,0.5\na,0.99\n");
    assert_mentions(&error("a,b\n", "tree"), &["in.csv, line 4", "'a' names more than one row"]);
}

#[test]
fn options_that_do_not_suit_the_shape_are_refused() {
    let folder = Folder::with("u,kind,p\n1,a,0.01\n2,b,0.5\n3,a,0.99\n");
    folder.write("edges.csv", "1,2\n");
    for (arguments, part) in [
        ("convex -x u", "two coordinates, not 1"),
        ("convex -x u -x kind", "'kind' is categorical"),
        ("convex -x u -x p", "--allow-revealing-coordinate"),
        ("box", "needs coordinates"),
        ("box -x u --edges edges.csv", "takes no edges"),
        ("box -x u --p-star 2", "between 0.01 and 0.99"),
        ("tree", "needs --edges"),
        ("tree --edges edges.csv -x u", "takes no coordinates"),
        ("tree --edges edges.csv --allow-revealing-coordinate", "takes no coordinates"),
        ("tree --edges edges.csv --heredity weak", "is for a DAG"),
        ("tree --edges edges.csv -o edges.csv", "would overwrite"),
    ] {
        assert_mentions(&folder.error(&format!("star in.csv --constraint {arguments}")), &[part]);
    }
    assert_mentions(
        &folder.text("star in.csv --constraint box -x u"),
        &["0 discoveries", "22 or more"],
    );
}

#[test]
fn correlated_tests_are_refused_unless_independence_is_assumed() {
    let folder = graph_folder(&draw("tree-pooled:sides=one"));
    let command = "star in.csv --constraint tree --edges edges.csv";
    assert_mentions(&folder.error(command), &["patches", "fdr adapt", "--assume-independent"]);
    let json = folder.json(&format!("{command} --assume-independent"));
    assert_eq!(json["assume_independent"], true);
    let found = json["findings"].as_array().unwrap().last().unwrap();
    assert_eq!(found["name"], "assumption");
    assert!(json["warnings"].as_array().unwrap().contains(&found["message"]));
}
