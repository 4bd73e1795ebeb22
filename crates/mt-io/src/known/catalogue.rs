//! The known layouts. The first that fits is taken, so a special one stands above a general one.

use super::{Decoys, KnownLayout, TestRows};
use crate::Scale::{Log10, NegLog10, Phred, Plain, VcfField};

/// As a pattern for the p-values: any column that is not one of the marks.
pub(super) const ANY_OTHER: &str = "*";

/// A layout with nothing to say, which each entry completes.
const BLANK: KnownLayout = KnownLayout {
    tool: "",
    marks: &[],
    p: &[],
    id: None,
    covariate: None,
    tests: None,
    from_test: &[],
    decoys: None,
    caveat: None,
};

/// FastQTL's permutation pass, whose columns tensorQTL and GTEx keep.
const GENE_LEVEL_QTL: KnownLayout = KnownLayout {
    p: &[("pval_beta", Plain), ("pval_perm", Plain)],
    covariate: Some("num_var"),
    from_test: &[
        "qval or pval_nominal_threshold or rank",
        // These describe the variant that was picked for its p-value.
        "variant_id or variant_pos or rs_id* or *_distance or af or maf or ma_* or minor_allele_*",
        "slope_se or log2_aFC*",
    ],
    decoys: Some(Decoys { columns: "pval_nominal or pval_true_df or slope", reason: BEST_VARIANT }),
    ..BLANK
};
const BEST_VARIANT: &str =
    "belongs to the best of each phenotype's many variants, so it looks significant under the null";
const PERMUTATION_PASS: &str = "pval_beta or pval_perm or beta_shape1 or num_var";

const VARIANT_LEVEL_QTL: KnownLayout = KnownLayout {
    p: &[("pval_nominal", Plain)],
    id: Some("variant_id"),
    covariate: Some("tss_distance or start_distance"),
    from_test: &["slope or min_pval_nominal or pval_beta"],
    ..BLANK
};

const PLINK: KnownLayout = KnownLayout {
    p: &[("P", Plain), ("LOG10_P or NEG_LOG10_P", NegLog10)],
    id: Some("ID or SNP"),
    covariate: Some("A1_FREQ"),
    from_test: &[
        "BETA or OR or L95 or U95 or R2 or T or STAT or *_STAT or CHISQ",
        "F_A or F_U or C_A or C_U or AFF or UNAFF or *CASE* or *CTRL*",
    ],
    ..BLANK
};

const PERSEUS: KnownLayout = KnownLayout {
    tool: "Perseus",
    from_test: &["*Difference* or *Significant* or *q-value* or *Test statistic*"],
    ..BLANK
};
const PERSEUS_TESTS: &str = "*-Log Student's T-test p-value* or *-Log Welch's T-test p-value* \
    or *-Log t-test p value* or *-Log ANOVA p value*";

const ALDEX2_TESTS: &str = "we.ep or wi.ep or kw.ep or glm.ep";
const STATA_TESTS: &str = "P>|t| or P>|z| or Prob>F or Prob>chi2";
const SAS_TESTS: &str = "Pr > |t| or Pr > |Z| or Pr > F or Pr > ChiSq or Probt or ProbZ or ProbF \
    or ProbChiSq";

pub(super) const LAYOUTS: &[KnownLayout] = &[
    // Quantitative trait loci.
    KnownLayout {
        tool: "GTEx or tensorQTL, significant pairs",
        marks: &["pval_nominal", "min_pval_nominal"],
        caveat: Some(
            "This table holds only the pairs that were significant, so its rows are not all the tests. Use the table of all pairs, or the gene-level one.",
        ),
        ..VARIANT_LEVEL_QTL
    },
    KnownLayout {
        tool: "tensorQTL, gene level",
        marks: &["phenotype_id", "pval_nominal", PERMUTATION_PASS],
        id: Some("phenotype_id"),
        ..GENE_LEVEL_QTL
    },
    KnownLayout {
        tool: "GTEx or FastQTL, gene level",
        marks: &["pval_nominal", PERMUTATION_PASS],
        id: Some("gene_id"),
        ..GENE_LEVEL_QTL
    },
    KnownLayout {
        tool: "GTEx or tensorQTL, all pairs",
        marks: &["phenotype_id or gene_id", "variant_id", "pval_nominal"],
        ..VARIANT_LEVEL_QTL
    },
    KnownLayout {
        tool: "QTLtools, permutation pass",
        marks: &["adj_beta_pval or adj_emp_pval or bml1"],
        // These are adjusted for the variants of one phenotype, and raw across the phenotypes.
        p: &[("adj_beta_pval", Plain), ("adj_emp_pval", Plain)],
        id: Some("phe_id or grp_id"),
        covariate: Some("n_var_in_cis"),
        from_test: &["slope_se or dist_phe_var or var_id or var_from or var_to or qval"],
        decoys: Some(Decoys { columns: "nom_pval or slope or r_squared", reason: BEST_VARIANT }),
        ..BLANK
    },
    KnownLayout {
        tool: "QTLtools, nominal pass",
        marks: &["phe_id", "var_id", "nom_pval"],
        p: &[("nom_pval", Plain)],
        id: Some("var_id"),
        covariate: Some("dist_phe_var"),
        from_test: &["slope or r_squared or best_hit"],
        ..BLANK
    },
    // Association studies.
    KnownLayout {
        tool: "GWAS-VCF",
        marks: &["CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"],
        p: &[(ANY_OTHER, VcfField)],
        id: Some("ID"),
        ..BLANK
    },
    KnownLayout {
        tool: "REGENIE",
        marks: &["GENPOS", "ALLELE0", "LOG10P"],
        p: &[("LOG10P", NegLog10)],
        id: Some("ID"),
        covariate: Some("A1FREQ"),
        from_test: &["BETA or CHISQ or A1FREQ_CASES or A1FREQ_CONTROLS"],
        ..BLANK
    },
    KnownLayout { tool: "PLINK, --model", marks: &["SNP", "TEST", "AFF", "UNAFF"], ..PLINK },
    KnownLayout {
        tool: "PLINK, --hardy",
        marks: &["SNP", "TEST", "O(HET)"],
        tests: Some(TestRows { column: "TEST", values: &["ALL", "ALL(QT)", "ALL(NP)"] }),
        from_test: &["O(HET) or GENO"],
        ..PLINK
    },
    KnownLayout {
        tool: "PLINK, regression",
        marks: &["ID or SNP", "TEST", "OBS_CT or NMISS or A1 or T_STAT or Z_STAT"],
        // The variant's main effect under each model. Other rows are covariates, interactions and joint tests.
        tests: Some(TestRows { column: "TEST", values: &["ADD", "DOM", "REC", "HET", "HOM"] }),
        ..PLINK
    },
    KnownLayout { tool: "PLINK, --assoc", marks: &["SNP", "NMISS or F_A or C_A", "P"], ..PLINK },
    KnownLayout {
        tool: "BOLT-LMM",
        marks: &["P_BOLT_LMM or P_BOLT_LMM_INF or P_LINREG"],
        p: &[("P_BOLT_LMM", Plain), ("P_BOLT_LMM_INF", Plain), ("P_LINREG", Plain)],
        id: Some("SNP"),
        covariate: Some("A1FREQ"),
        from_test: &["BETA or CHISQ_*"],
        ..BLANK
    },
    KnownLayout {
        tool: "SAIGE",
        marks: &["p.value", "p.value.NA or Tstat"],
        p: &[("p.value", Plain)],
        id: Some("MarkerID or SNPID or rsid"),
        covariate: Some("AF_Allele2"),
        from_test: &[
            "BETA* or Tstat* or p.value* or Is.SPA* or AF_case* or AF_ctrl or AF.Controls",
            "N_case_h* or N_ctrl_h* or homN_* or hetN_*",
        ],
        ..BLANK
    },
    KnownLayout {
        tool: "SAIGE-GENE",
        marks: &["Pvalue", "Pvalue_Burden", "Pvalue_SKAT"],
        p: &[("Pvalue", Plain)],
        id: Some("Region or Gene"),
        covariate: Some("MAC"),
        from_test: &["Pvalue_* or BETA_Burden or MAC_case or MAC_control"],
        ..BLANK
    },
    KnownLayout {
        tool: "fastGWA",
        marks: &["SNP", "AF1", "P"],
        p: &[("P", Plain)],
        id: Some("SNP"),
        covariate: Some("AF1"),
        from_test: &["BETA or T or P_noSPA"],
        ..BLANK
    },
    KnownLayout {
        tool: "GEMMA",
        marks: &["rs", "p_wald or p_lrt or p_score"],
        p: &[("p_wald", Plain), ("p_lrt", Plain), ("p_score", Plain)],
        id: Some("rs"),
        covariate: Some("af"),
        from_test: &["beta* or logl_H1 or l_remle or l_mle"],
        ..BLANK
    },
    KnownLayout {
        tool: "EPACTS",
        marks: &["MARKER_ID", "NS", "PVALUE"],
        p: &[("PVALUE", Plain)],
        id: Some("MARKER_ID"),
        covariate: Some("MAF"),
        from_test: &["BETA or STAT or *STAT or SCORE or CHISQ or R2 or AF.CASE or AF.CTRL"],
        ..BLANK
    },
    KnownLayout {
        tool: "METAL",
        marks: &["MarkerName", "Direction or log(P)"],
        p: &[("P-value", Plain), ("log(P)", Log10)],
        id: Some("MarkerName"),
        covariate: Some("Freq1"),
        from_test: &["Effect or Zscore or Direction"],
        ..BLANK
    },
    KnownLayout {
        tool: "GWAS-SSF",
        marks: &["base_pair_location", "effect_allele"],
        p: &[("p_value", Plain), ("neg_log_10_p_value", NegLog10)],
        id: Some("variant_id or rsid"),
        covariate: Some("effect_allele_frequency"),
        from_test: &["*beta or *odds_ratio or hazard_ratio or *ci_lower or *ci_upper"],
        ..BLANK
    },
    KnownLayout {
        tool: "MAGMA, genes",
        marks: &["GENE", "NSNPS", "ZSTAT"],
        p: &[("P", Plain), ("P_MULTI or P_JOINT", Plain)],
        id: Some("GENE"),
        covariate: Some("NSNPS"),
        from_test: &["ZSTAT or P_* or PERMP* or NPERM or RSQ*"],
        ..BLANK
    },
    KnownLayout {
        tool: "MAGMA, gene sets",
        marks: &["NGENES", "BETA_STD"],
        p: &[("P", Plain)],
        id: Some("VARIABLE or SET"),
        covariate: Some("NGENES"),
        from_test: &["BETA or BETA_STD"],
        ..BLANK
    },
    // Differential expression and abundance.
    KnownLayout {
        tool: "DESeq2",
        marks: &["baseMean", "log2FoldChange", "pvalue"],
        p: &[("pvalue", Plain)],
        covariate: Some("baseMean"),
        from_test: &["log2FoldChange or lfcSE or stat or padj or svalue"],
        ..BLANK
    },
    KnownLayout {
        tool: "edgeR",
        marks: &["logCPM", "PValue"],
        p: &[("PValue", Plain)],
        covariate: Some("logCPM"),
        from_test: &["*logFC* or LR or F or FDR or FWER"],
        ..BLANK
    },
    KnownLayout {
        tool: "limma",
        marks: &["AveExpr", "P.Value"],
        p: &[("P.Value", Plain)],
        covariate: Some("AveExpr"),
        from_test: &["logFC or CI.L or CI.R or t or F or B or adj.P.Val"],
        ..BLANK
    },
    KnownLayout {
        tool: "Cuffdiff",
        marks: &["test_id or test_stat", "status", "p_value"],
        p: &[("p_value", Plain)],
        id: Some("gene or test_id"),
        tests: Some(TestRows { column: "status", values: &["OK"] }),
        from_test: &[
            "value_1 or value_2 or *fold_change* or sqrt(JS) or test_stat or q_value or significant",
        ],
        ..BLANK
    },
    KnownLayout {
        tool: "sleuth",
        marks: &["target_id", "pval", "mean_obs"],
        p: &[("pval", Plain)],
        id: Some("target_id"),
        covariate: Some("mean_obs"),
        from_test: &["b or se_b or test_stat or rss or qval"],
        ..BLANK
    },
    KnownLayout {
        tool: "Seurat",
        marks: &["*pct.1 or *pct.2"],
        p: &[("p_val", Plain)],
        from_test: &["*pct.1 or *pct.2 or *avg_log*FC or *avg_diff or *p_val_adj"],
        ..BLANK
    },
    KnownLayout {
        tool: "scanpy",
        marks: &["pvals", "logfoldchanges or pvals_adj or pct_nz_group"],
        p: &[("pvals", Plain)],
        id: Some("names"),
        from_test: &["scores or logfoldchanges or pvals_adj or pct_nz_* or pts or pts_rest"],
        ..BLANK
    },
    KnownLayout {
        tool: "presto",
        marks: &["pval", "pct_in or pct_out"],
        p: &[("pval", Plain)],
        id: Some("feature"),
        // Unlike limma's, this mean is of one group only.
        from_test: &["avgExpr or logFC or statistic or auc or padj or pct_in or pct_out"],
        ..BLANK
    },
    KnownLayout {
        tool: "MAST",
        marks: &["primerid", "component", "Pr(>Chisq)"],
        p: &[("Pr(>Chisq)", Plain)],
        id: Some("primerid"),
        // The hurdle test, which joins the continuous and the discrete component.
        tests: Some(TestRows { column: "component", values: &["H"] }),
        from_test: &["coef or ci.hi or ci.lo or z"],
        ..BLANK
    },
    KnownLayout {
        tool: "ALDEx2",
        marks: &[ALDEX2_TESTS],
        p: &[("we.ep", Plain), ("wi.ep", Plain), ("kw.ep", Plain), ("glm.ep", Plain)],
        covariate: Some("rab.all"),
        from_test: &["*.eBH or rab.win.* or diff.btw or diff.win or effect* or overlap"],
        ..BLANK
    },
    KnownLayout { marks: &[PERSEUS_TESTS], p: &[(PERSEUS_TESTS, NegLog10)], ..PERSEUS },
    KnownLayout {
        tool: "Perseus, volcano plot",
        marks: &["-Log(P-value)", "Difference"],
        p: &[("-Log(P-value)", NegLog10)],
        ..PERSEUS
    },
    // Screens, peaks and gene sets.
    KnownLayout {
        tool: "MAGeCK, genes",
        marks: &["neg|p-value or pos|p-value"],
        p: &[("neg|p-value or pos|p-value", Plain)],
        id: Some("id"),
        covariate: Some("num"),
        from_test: &["neg|* or pos|*"],
        ..BLANK
    },
    KnownLayout {
        tool: "MAGeCK, guides",
        marks: &["sgrna", "p.twosided"],
        p: &[("p.twosided", Plain), ("p.low or p.high", Plain)],
        id: Some("sgrna"),
        from_test: &["control_* or treat* or adj_var or LFC or score or FDR or high_in_treatment"],
        ..BLANK
    },
    KnownLayout {
        tool: "MACS",
        marks: &["fold_enrichment", "-log10(pvalue) or -10*log10(pvalue)"],
        p: &[("-log10(pvalue)", NegLog10), ("-10*log10(pvalue)", Phred)],
        id: Some("name"),
        from_test: &["length or pileup or tags or fold_enrichment or -log10(qvalue) or FDR(%)"],
        caveat: Some(
            "MACS lists only the peaks that passed its threshold, so the rows are not all the tests. Its own q-values count the whole genome.",
        ),
        ..BLANK
    },
    KnownLayout {
        tool: "fgsea",
        marks: &["pathway", "pval", "NES"],
        p: &[("pval", Plain)],
        id: Some("pathway"),
        covariate: Some("size"),
        from_test: &["ES or NES or padj or log2err or nMoreExtreme or leadingEdge"],
        ..BLANK
    },
    KnownLayout {
        tool: "GSEA",
        marks: &["NAME", "NOM p-val"],
        p: &[("NOM p-val", Plain)],
        id: Some("NAME"),
        covariate: Some("SIZE"),
        from_test: &["ES or NES or FDR q-val or FWER p-val or RANK AT MAX or LEADING EDGE"],
        ..BLANK
    },
    KnownLayout {
        tool: "clusterProfiler",
        marks: &["GeneRatio or enrichmentScore", "pvalue"],
        p: &[("pvalue", Plain)],
        id: Some("ID"),
        covariate: Some("setSize"),
        from_test: &[
            "GeneRatio or Count or RichFactor or FoldEnrichment or zScore or geneID",
            "enrichmentScore or NES or rank or p.adjust or qvalue*",
        ],
        ..BLANK
    },
    KnownLayout {
        tool: "Enrichr",
        marks: &["Term", "Overlap", "P-value"],
        p: &[("P-value", Plain)],
        id: Some("Term"),
        from_test: &["Overlap or *P-value or Odds Ratio or Combined Score or Genes"],
        ..BLANK
    },
    // General statistical software.
    KnownLayout {
        tool: "SPSS",
        marks: &["Sig. or *Sig. (*) or Asymp. Sig. or Two-Sided p"],
        // Beside the t-test's own column, a bare Sig. is Levene's test of the variances.
        p: &[
            ("*Sig. (2-*) or Two-Sided p", Plain),
            ("*Sig. (1-*) or One-Sided p", Plain),
            ("Sig. or Asymp. Sig.", Plain),
        ],
        from_test: &["t or F or Z or B or Beta or Wald or Exp(B) or *Difference or Lower or Upper"],
        ..BLANK
    },
    KnownLayout {
        tool: "SAS",
        marks: &[SAS_TESTS],
        p: &[(SAS_TESTS, Plain)],
        from_test: &["Estimate or t Value or F Value or Z or *ChiSq or *Chi-Square"],
        ..BLANK
    },
    KnownLayout {
        tool: "Stata or statsmodels",
        marks: &[STATA_TESTS],
        p: &[(STATA_TESTS, Plain)],
        from_test: &["Coef* or Odds Ratio or Haz. Ratio or t or z or F or [* or *]"],
        ..BLANK
    },
];
