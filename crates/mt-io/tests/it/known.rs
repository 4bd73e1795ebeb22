//! The column and the rows that are tested in each known tool's table, and in unknown ones.

use std::collections::BTreeSet;

use approx::assert_relative_eq;
use mt_io::{KnownLayout, Problem, Scale, Table};

use crate::support::{Folder, p_values, read};

/// A tool, then its columns and one row, with `;` for a tab. The right p-value is 0.01 in each.
/// The default covariate, if there is one, is 0.25 or 25.
const TABLES: &[(&str, &str, &str)] = &[
    (
        "GTEx or tensorQTL, significant pairs",
        "variant_id;gene_id;tss_distance;pval_nominal;min_pval_nominal;pval_beta",
        "v;g;25;0.01;1e-5;1e-3",
    ),
    (
        "tensorQTL, gene level",
        "phenotype_id;num_var;pval_true_df;pval_nominal;pval_perm;pval_beta;qval",
        "g;25;1e-4;1e-5;0.02;0.01;0.3",
    ),
    ("tensorQTL, gene level", "phenotype_id;num_var;pval_nominal;pval_perm", "g;25;1e-5;0.01"),
    (
        "GTEx or FastQTL, gene level",
        "gene_id;num_var;beta_shape1;pval_nominal;pval_beta",
        "g;25;1;1e-5;0.01",
    ),
    (
        "GTEx or tensorQTL, all pairs",
        "gene_id;variant_id;tss_distance;pval_nominal;slope",
        "g;v;25;0.01;2",
    ),
    (
        "QTLtools, permutation pass",
        "phe_id;n_var_in_cis;nom_pval;adj_emp_pval;adj_beta_pval",
        "g;25;1e-5;0.02;0.01",
    ),
    ("QTLtools, nominal pass", "phe_id;dist_phe_var;var_id;nom_pval;best_hit", "g;25;v;0.01;1"),
    (
        "GWAS-VCF",
        "#CHROM;POS;ID;REF;ALT;QUAL;FILTER;INFO;FORMAT;trait",
        "1;5;v;A;G;.;PASS;.;ES:SE:LP:AF;0.3:0.1:2:0.4",
    ),
    ("REGENIE", "GENPOS;ID;ALLELE0;A1FREQ;TEST;LOG10P", "5;v;A;0.25;ADD-SKAT;2"),
    ("PLINK, --model", "CHR;SNP;A1;TEST;AFF;UNAFF;P", "1;v;A;TREND;3/4;5/6;0.01"),
    ("PLINK, --hardy", "CHR;SNP;TEST;A1;O(HET);P", "1;v;ALL;A;0.3;0.01"),
    ("PLINK, regression", "#CHROM;ID;A1_FREQ;TEST;OBS_CT;NEG_LOG10_P", "1;v;0.25;ADD;90;2"),
    ("PLINK, regression", "CHR;SNP;A1;TEST;NMISS;STAT;P", "1;v;A;DOM;90;2.6;0.01"),
    ("PLINK, --assoc", "CHR;SNP;A1;F_A;F_U;P", "1;v;A;0.2;0.3;0.01"),
    ("BOLT-LMM", "SNP;A1FREQ;P_LINREG;P_BOLT_LMM_INF;P_BOLT_LMM", "v;0.25;0.3;0.2;0.01"),
    ("BOLT-LMM", "SNP;A1FREQ;P_LINREG;P_BOLT_LMM_INF", "v;0.25;0.3;0.01"),
    ("SAIGE", "MarkerID;AF_Allele2;Tstat;p.value;p.value.NA", "v;0.25;3;0.01;0.002"),
    ("SAIGE-GENE", "Region;Pvalue;Pvalue_Burden;Pvalue_SKAT;MAC", "g;0.01;0.2;0.006;25"),
    ("fastGWA", "SNP;AF1;P_noSPA;P", "v;0.25;0.002;0.01"),
    ("GEMMA", "rs;af;p_wald;p_lrt;p_score", "v;0.25;0.01;0.02;0.03"),
    ("GEMMA", "rs;af;p_lrt", "v;0.25;0.01"),
    ("EPACTS", "MARKER_ID;NS;MAF;PVALUE", "v;90;0.25;0.01"),
    ("METAL", "MarkerName;Freq1;P-value;Direction;HetPVal", "v;0.25;0.01;+-;0.5"),
    ("METAL", "MarkerName;Freq1;log(P);Direction;logHetP", "v;0.25;-2;+-;-0.5"),
    (
        "GWAS-SSF",
        "base_pair_location;effect_allele;effect_allele_frequency;neg_log_10_p_value",
        "5;A;0.25;2",
    ),
    (
        "MAGMA, genes",
        "GENE;NSNPS;ZSTAT;P_JOINT;P_SNPWISE_MEAN;P_SNPWISE_TOP1",
        "7;25;2.3;0.01;0.2;0.3",
    ),
    ("MAGMA, gene sets", "VARIABLE;TYPE;NGENES;BETA;BETA_STD;P", "s;SET;25;1;0.1;0.01"),
    ("DESeq2", "gene;baseMean;log2FoldChange;pvalue;padj", "g;25;1;0.01;0.2"),
    ("edgeR", "gene;logFC;logCPM;PValue;FDR", "g;1;25;0.01;0.2"),
    ("limma", "gene;logFC;AveExpr;P.Value;adj.P.Val", "g;1;25;0.01;0.2"),
    ("Cuffdiff", "test_id;status;test_stat;p_value;q_value", "g;OK;2;0.01;0.2"),
    ("sleuth", "target_id;pval;qval;mean_obs", "t;0.01;0.2;25"),
    ("Seurat", "p_val;avg_log2FC;pct.1;pct.2;p_val_adj", "0.01;1;0.5;0.4;1"),
    ("scanpy", "names;scores;logfoldchanges;pvals;pvals_adj", "g;2;1;0.01;0.2"),
    ("presto", "feature;avgExpr;pval;padj;pct_in", "g;3;0.01;0.2;50"),
    ("MAST", "primerid;component;Pr(>Chisq)", "g;H;0.01"),
    ("ALDEx2", "id;rab.all;we.ep;we.eBH;wi.ep;wi.eBH", "g;25;0.01;0.2;0.03;0.3"),
    ("Perseus", "s1;N: -Log Welch's T-test p-value A_B;Welch's T-test q-value A_B", "20;2;0.2"),
    ("Perseus, volcano plot", "Significant;-LOG(P-value);Difference", "+;2;1.5"),
    ("MAGeCK, genes", "id;num;neg|p-value;neg|fdr", "g;25;0.01;0.2"),
    ("MAGeCK, guides", "sgrna;p.low;p.high;p.twosided;FDR", "s;0.005;0.995;0.01;0.2"),
    ("MACS", "chr;pileup;-log10(pvalue);fold_enrichment;-log10(qvalue)", "c;9;2;3;1"),
    ("MACS", "chr;tags;-10*log10(pvalue);fold_enrichment", "c;9;20;3"),
    ("fgsea", "pathway;pval;padj;NES;size", "s;0.01;0.2;1.5;25"),
    ("GSEA", "NAME;SIZE;NOM p-val;FDR q-val;FWER p-val", "s;25;0.01;0.2;0.5"),
    ("clusterProfiler", "ID;setSize;enrichmentScore;pvalue;p.adjust", "s;25;0.5;0.01;0.2"),
    ("Enrichr", "Term;Overlap;P-value;Adjusted P-value;Old P-value", "s;3/40;0.01;0.2;0"),
    ("SPSS", "Var;F;Sig.;t;Sig. (2-tailed)", "x;1;0.4;2.6;.010"),
    ("SPSS", "Var;Z;Asymp. Sig. (2-tailed)", "x;2.6;.010"),
    ("SPSS", "Var;B;Sig.", "x;2;.010"),
    ("SAS", "Parameter;Estimate;t Value;Pr > |t|", "x;1;2.6;0.0100"),
    ("SAS", "Effect;FValue;ProbF", "x;7;0.01"),
    ("Stata or statsmodels", "y;Coef.;z;P>|z|", "x;1;2.6;0.010"),
];

fn open(folder: &Folder, lines: &[&str]) -> Table {
    folder.table(lines.join("\n").replace(';', "\t") + "\n")
}

fn found(table: &mut Table) -> Vec<Option<f64>> {
    p_values(&table.read(Some(table.find_p().unwrap()), &[]).unwrap())
}

#[test]
fn each_tool_is_named_and_has_its_p_value_and_covariate() {
    let folder = Folder::new();
    for &(tool, header, row) in TABLES {
        let mut table = open(&folder, &[header, row]);
        let layout = table.known_layout().unwrap_or_else(|| panic!("{header}"));
        assert_eq!(layout.tool, tool);
        let p = found(&mut table)[0].unwrap();
        assert!((p / 0.01 - 1.0).abs() < 1e-12, "{header}: {p}");
        let covariate = table.standard_covariate();
        assert_eq!(
            covariate,
            row.split(';').position(|cell| ["25", "0.25"].contains(&cell)),
            "{header}"
        );
        assert!(covariate.is_none_or(|index| !table.comes_from_test(index)), "{header}");
    }
    let tried: BTreeSet<_> = TABLES.iter().map(|table| table.0).collect();
    assert_eq!(tried, KnownLayout::ALL.iter().map(|layout| layout.tool).collect());
}

#[test]
fn the_docs_list_the_layouts_as_they_are() {
    let code = |pattern: &str| {
        let names = pattern.split(" or ").map(|name| format!("`{}`", name.replace('|', "\\|")));
        names.collect::<Vec<_>>().join(" or ")
    };
    let line = |layout: &KnownLayout| {
        let p = layout.p.iter().map(|&(pattern, scale)| match scale {
            Scale::Plain => code(pattern),
            Scale::VcfField => format!("the sample's column ({scale})"),
            _ => format!("{} ({scale})", code(pattern)),
        });
        let p = p.collect::<Vec<_>>().join(", else ");
        let tests = layout.tests.as_ref().map_or(String::new(), |tests| {
            format!("`{}` is {}", tests.column, code(&tests.values.join(" or ")))
        });
        let covariate = layout.covariate.map_or(String::new(), code);
        format!("| {} | {p} | {covariate} | {tests} |\n", layout.tool).replace("|  ", "| ")
    };
    let lines: String = KnownLayout::ALL.iter().map(line).collect();
    let page = include_str!("../../../../docs/layouts.md");
    assert!(page.contains(&format!("|---|\n{lines}\n")), "docs/layouts.md should have:\n{lines}");
}

#[test]
fn rows_that_are_no_tests_keep_their_place_and_are_counted() {
    let folder = Folder::new();
    let rows = [
        "ID;TEST;OBS_CT;P",
        "v;ADD;90;0.2",
        "v;AGE;90;1e-9",
        "v;ADDxAGE;90;bad",
        "w;\"ADD\";80;0.5",
    ];
    let mut table = open(&folder, &rows);
    assert_eq!(found(&mut table), [Some(0.2), None, None, Some(0.5)]);
    let [left_out] = table.left_out() else { panic!("one rule") };
    assert_eq!((left_out.rows, left_out.by_layout), (2, true));
    assert_eq!(left_out.values, ["AGE", "ADDxAGE"]);

    let mut table = open(
        &folder,
        &["test_id;status;p_value", "a;NOTEST;1", "b;OK;0.01", "c;FAIL;1", "d;ok;0.5"],
    );
    assert_eq!(found(&mut table), [None, Some(0.01), None, Some(0.5)]);
    let error = read("test_id\tstatus\tp_value\na\tNOTEST\t1\n").unwrap_err();
    assert!(error.to_string().contains("1 row whose status is not 'OK' (found: 'NOTEST')"));
}

#[test]
fn a_vcf_is_read_by_each_rows_format_and_asks_between_samples() {
    let folder = Folder::new();
    let header = "#CHROM;POS;ID;REF;ALT;QUAL;FILTER;INFO;FORMAT;a";
    let rows = ["ES:SE:LP;1:1:1", "LP:ES;3:1", "ES:SE:LP;1:1:.", "ES:SE:LP;1", "ES:SE;1:1"];
    let rows = rows.map(|sample| format!("1;5;v;A;G;.;PASS;.;{sample}")).join("\n");
    let p = found(&mut open(&folder, &["##fileformat=VCFv4.2", header, &rows]));
    assert_relative_eq!(p[0].unwrap(), 0.1, max_relative = 1e-14);
    assert_relative_eq!(p[1].unwrap(), 0.001, max_relative = 1e-14);
    assert_eq!(p[2..], [None; 3]);

    let mut table = open(&folder, &[&format!("{header};b"), "1;5;v;A;G;.;PASS;.;ES:LP;1:1;1:0"]);
    let problem = table.find_p().unwrap_err().problem;
    assert!(matches!(problem, Problem::SeveralPColumns(names) if names == ["a", "b"]));
    assert_eq!(table.p_values("b").unwrap().values()[..], [1.0]);
}

#[test]
fn several_raw_p_values_in_an_unknown_layout_are_never_chosen_between() {
    for other in
        ["pval_perm", "p_perm", "perm.p", "metaP", "P2", "LOG10P", "log10p_skat", "pvalue_2"]
    {
        let error = read(format!("id,pvalue,{other}\na,0.001,0.4\nb,0.3,0.9\n")).unwrap_err();
        let asked = matches!(&error.problem, Problem::SeveralPColumns(names) if names == &["pvalue", other]);
        assert!(asked, "{other}: {error}");
    }
    // Nor between two comparisons of a known one, or its own column and one that was added.
    for header in ["-Log ANOVA p value A,-Log ANOVA p value B", "P_BOLT_LMM_INF,p"] {
        let problem = read(format!("id,{header}\na,0.1,0.4\n")).unwrap_err().problem;
        assert!(matches!(problem, Problem::SeveralPColumns(_)), "{header}");
    }
}

#[test]
fn a_column_that_only_sounds_like_a_p_value_casts_no_doubt() {
    let others = [
        ("minus_log10_p", "2.0"),
        ("p_allele", "A"),
        ("p53", "17.5"),
        ("pLI", "0.9"),
        ("pval_stars", "**"),
        ("Sig.", "**"),
        ("sig", "1"),
        ("p_adj", "0.2"),
    ];
    for (name, value) in others {
        let data = read(format!("id,{name},p\na,{value},0.01\n")).unwrap();
        assert_eq!(p_values(&data), [Some(0.01)], "{name}");
    }
    let folder = Folder::new();
    let table = folder.table("pval_prior,pvalue\n0.3,0.01\n");
    assert_eq!(table.find_p_besides(&[0]).unwrap().index, 1);
}

#[test]
fn a_doubtful_column_or_a_decoy_is_not_picked_for_want_of_another() {
    for text in ["id,p_hat\na,0.3\n", "phenotype_id,num_var,pval_nominal\ng,90,0.001\n"] {
        assert!(matches!(read(text).unwrap_err().problem, Problem::NoPColumn(_)), "{text}");
    }
}

#[test]
fn a_logarithm_has_one_sign_throughout() {
    let p = p_values(&read("id,log10(p)\na,-2\nb,0\n").unwrap());
    assert_relative_eq!(p[0].unwrap(), 0.01, max_relative = 1e-14);
    assert_eq!(p[1], Some(1.0));
    let mixed = read("id,log10(p)\na,-2\nb,3\n").unwrap_err();
    assert!(matches!(mixed.problem, Problem::NegativeLog(_)));
    let positive = read("MarkerName,log(P)\na,-2\nb,3\n").unwrap_err();
    assert!(matches!(positive.problem, Problem::PositiveLog(_)));
}

#[test]
fn the_layout_names_the_tests() {
    let folder = Folder::new();
    let mut table =
        open(&folder, &["phenotype_id;variant_id;pval_nominal;pval_beta", "g;v;0.1;0.5"]);
    assert_eq!(table.ids().unwrap().unwrap(), ["g"]);
}
