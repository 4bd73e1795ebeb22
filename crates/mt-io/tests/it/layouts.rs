//! The same three tests, as different tools and people save them.

use approx::assert_relative_eq;
use mt_io::{Problem, Table};

use crate::support::{Folder, gzip, p_values, read};

const EXPECTED: [Option<f64>; 3] = [Some(0.01), None, Some(0.5)];
const CLEAN: &str = "gene,mean,pvalue\na,12.5,0.01\nb,0,NA\nc,3,0.5\n";

#[test]
fn every_layout_gives_the_same_p_values() {
    let layouts = [
        (
            "write.csv",
            "\"\",\"baseMean\",\"pvalue\",\"padj\"\n\"a\",12.5,0.01,0.02\n\"b\",0,NA,NA\n\"c\",3,0.5,0.5\n",
        ),
        (
            "write.csv2",
            "\"\";\"baseMean\";\"pvalue\"\n\"a\";12,5;0,01\n\"b\";0;NA\n\"c\";3,25;0,5\n",
        ),
        ("write.table", "baseMean pvalue padj\na 12.5 0.01 0.02\nb 0 NA NA\nc 3 0.5 0.5\n"),
        (
            "limma",
            "\"log FC\"\t\"P.Value\"\t\"adj.P.Val\"\n\"a\"\t1\t0.01\t0.2\n\"b\"\t2\tNA\tNA\n\"c\"\t3\t0.5\t0.6\n",
        ),
        ("short header with a space", "log FC\tPValue\na\t1\t0.01\nb\t2\tNA\nc\t3\t0.5\n"),
        (
            "R's escapes",
            "\"term\" \"p\"\n\"1\" \"a \\\"b\\\" c\" 0.01\n\"2\" \"d \\\"e\\\"\" NA\n\"3\" \"f\" 0.5\n",
        ),
        ("Seurat", "p_val,avg_logFC,p_val_adj,gene\n0.01,2,1,a\nNA,1,NA,b\n0.5,1,1,c\n"),
        (
            "PLINK 1.9",
            " CHR  SNP        P \n   1  rs1     0.01 \n   X  rs2       NA \n  22  rs3      0.5 \n",
        ),
        ("PLINK 2", "##made by \"a tool\n##v2\n#CHROM\tID\tP\n1\t.\t0.01\n1\t.\tNA\nX\t.\t0.5\n"),
        ("a spaced # header", "# SNP N P\nrs1 10 0.01\nrs2 10 NA\nrs3 12 0.5\n"),
        ("GWAS-SSF", "rsid\tp_value\n#NA\t1.0E-02\nrs2\t#NA\nrs3\t0.5\n"),
        ("SAIGE", "SNP p.value p.value.NA\nrs1 0.01 0.9\nrs2 NA 0.9\nrs3 0.5 0.9\n"),
        ("lm", ",Estimate,Pr(>|t|)\na,1,0.01\nb,2,\nc,3,0.5\n"),
        (
            "titles",
            "Run 7 of 2024,,\n,,\nTest,Result,\ngene,mean,P-Value\na,1,0.01\nb,2,NaN\nc,3,0.5\n,,\n",
        ),
        ("sep line", "sep=;\ngene;p\na;0,01\nb;#N/A\nc;0,5"),
        ("comments and blank lines", "# note\n\ngene,p\na,0.01\n   \n# more\nb,.\n\nc,0.5\n\n"),
        ("files joined by cat", "gene,p\na,0.01\ngene,p\nb,null\nc,0.5\n"),
        ("padding", "gene , p \na , 0.01\n\"b, x\" , n/a\nc, \"0.5\"\n"),
        ("every row ends in a comma", "gene,p\na,0.01,\nb,NA,\nc,0.5,\n"),
        ("row names, and every line ends in a comma", "x,p,\na,1,0.01,\nb,2,NA,\nc,3,0.5,\n"),
        ("the header ends in a comma", "gene,p,\na,0.01\nb,NA\nc,0.5\n"),
        ("quoted line ends", "gene,p\n\"a\n1,0.9\",0.01\n\"b \"\"x\"\"\",NA\nc,0.5\n"),
        ("stray quotes", "gene\tp\n\"5 prime\t0.01\n3\" end\tNA\n\"a\" b\t0.5\n"),
        ("semicolons inside values", "go,p\nx;1;2,0.01\ny;3;4,NA\nz;5;6,0.5\n"),
        ("commas inside values", "alleles p\nA,C 0.01\nA,G NA\nC,T 0.5\n"),
        ("spaces with decimal commas", "gene p\na 0,01\nb NA\nc 0,5\n"),
        ("numbers as names", "gene,1,2,3,p\na,5,6,7,0.01\nb,5,6,7,NA\nc,5,6,7,0.5\n"),
        ("a bare list", "0.01\nNA\n0.5\n"),
        ("a list under a comment", "# from the pilot\n0.01\nNA\n0.5\n"),
        ("a list with decimal commas", "0,01\nNA\n0,5\n"),
        ("a named list with decimal commas", "p value\n0,01\nNA\n0,5\n"),
        ("a list on one line", "0.01, NA, 0.5\n"),
        ("a vector from R", "\"\",\"x\"\n\"1\",0.01\n\"2\",NA\n\"3\",0.5\n"),
        ("a series from pandas", ",0\n0,0.01\n1,\n2,0.5\n"),
        ("a lone column from pandas", "p\n0.01\n\"\"\n0.5\n"),
    ];
    for (name, text) in layouts {
        for end in ["\n", "\r\n", "\r"] {
            let data = read(text.replace('\n', end))
                .unwrap_or_else(|error| panic!("{name}, {end:?}: {error}"));
            assert_eq!(p_values(&data), EXPECTED, "{name}, {end:?}");
        }
    }
}

#[test]
fn encodings_and_compression_change_nothing() {
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (top, bottom) = CLEAN.split_at(22);
    let saved: [Vec<u8>; 6] = [
        format!("\u{feff}{CLEAN}").into(),
        utf16,
        b"g\xe8ne,p\n\xb5,0.01\nb,NA\nc,0.5\n".into(),
        gzip(CLEAN),
        [gzip(top), gzip(bottom)].concat(),
        zstd::encode_all(CLEAN.as_bytes(), 0).unwrap(),
    ];
    for bytes in saved {
        assert_eq!(p_values(&read(bytes).unwrap()), EXPECTED);
    }
}

#[test]
fn a_long_run_of_missing_values_does_not_hide_the_header() {
    let data = read(format!("gene,mean,p\n{}c,3,0.5\n", "a,NA,NA\n".repeat(500))).unwrap();
    assert_eq!((data.rows, data.p.tested()), (501, 1));
}

#[test]
fn logarithms_are_recognised_by_name() {
    for name in ["LOG10P", "neg_log_10_p_value", "minus_log10_pvalue", "-log10(p)", "LOG10_P"] {
        let data = read(format!("id\t{name}\na\t2\nb\t400\n")).unwrap();
        assert_relative_eq!(data.p.get(0).unwrap().value(), 0.01, max_relative = 1e-14);
        assert_eq!(format!("{:.2e}", data.p.get(1).unwrap()), "1.00e-400");
    }
}

#[test]
fn an_adjusted_column_or_a_statistic_is_never_picked() {
    for name in [
        "padj",
        "adj.P.Val",
        "p_val_adj",
        "FDR",
        "q",
        "qvalue",
        "pvalue_BH",
        "Adjusted P-value",
        "z",
    ] {
        for text in [format!("gene,{name}\na,0.1\n"), format!("{name}\n0.1\n")] {
            assert!(matches!(read(&text).unwrap_err().problem, Problem::NoPColumn(_)), "{text}");
        }
    }
    assert_eq!(
        p_values(&read("unadjusted_pvalue,adjusted_pvalue\n0.1,0.2\n").unwrap()),
        [Some(0.1)]
    );
}

#[test]
fn two_p_columns_are_both_named() {
    let error = read("id\tneg|p-value\tneg|fdr\tpos|p-value\na\t0.1\t0.2\t0.9\n").unwrap_err();
    assert!(
        matches!(error.problem, Problem::SeveralPColumns(names) if names == ["neg|p-value", "pos|p-value"])
    );
}

#[test]
fn a_column_is_found_by_name_or_number() {
    let folder = Folder::new();
    let table = folder.table("#ID,baseMean,p,P,x,x\na,1,0.1,0.2,3,4\n");
    let found = ["#ID", "id", "base_mean", "p", "P", "6"].map(|name| table.column(name).unwrap());
    assert_eq!(found, [0, 0, 1, 2, 3, 5]);
    assert_eq!(table.standard_covariate(), Some(1));
    assert!(matches!(table.column("x").unwrap_err().problem, Problem::SameName(_)));
    assert!(matches!(table.column("7").unwrap_err().problem, Problem::NoColumn { .. }));
}

#[test]
fn several_files_are_matched_by_name() {
    let folder = Folder::new();
    let paths = [
        folder.file("a.csv", "id,p,x\na,0.01,1\n"),
        folder.file("b.gz", gzip("P\tID\nNA\tb\n0.5\tc\n")),
    ];
    let mut table = Table::open_all(&paths, None).unwrap();
    assert_eq!(p_values(&table.read(Some(table.find_p().unwrap()), &[]).unwrap()), EXPECTED);
    assert_eq!(table.text("id").unwrap(), ["a", "b", "c"]);
    assert!(table.locate(2, 1).unwrap().to_string().ends_with("b.gz, line 3, column 'p'"));
    assert!(table.numbers("x").unwrap_err().to_string().contains("b.gz: there is no column 'x'"));
    let twice = Table::open_all(&[&paths[0], &paths[0]], None);
    assert!(matches!(twice.unwrap_err().problem, Problem::Repeated));
}

#[test]
fn a_bare_file_keeps_its_first_line() {
    let folder = Folder::new();
    for (text, parents) in
        [("# edges\nroot,1\nroot,2\n1,3\n", &["root", "root", "1"][..]), ("1 2\n", &["1"])]
    {
        let mut table = Table::open_bare(folder.file("edges", text)).unwrap();
        assert_eq!(table.text("1").unwrap(), parents);
        assert_eq!(table.first_row().unwrap()[0], parents[0]);
    }
}
