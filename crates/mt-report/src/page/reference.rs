/// An entry in a report's list of references.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference(pub &'static str);

impl Reference {
    /// Benjamini and Hochberg (1995).
    pub const BH: Self = Self(
        "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical and powerful \
         approach to multiple testing. Journal of the Royal Statistical Society B 57, 289–300.",
    );
    /// Lei and Fithian (2018).
    pub const ADAPT: Self = Self(
        "Lei, L. and Fithian, W. (2018). AdaPT: an interactive procedure for multiple testing with side \
         information. Journal of the Royal Statistical Society B 80, 649–679.",
    );
    /// Chao and Fithian (2021).
    pub const ADAPT_GMM: Self = Self(
        "Chao, P. and Fithian, W. (2021). AdaPT-GMM: powerful and robust covariate-assisted multiple testing. \
         arXiv:2106.15812.",
    );
    /// Storey, Taylor and Siegmund (2004).
    pub const STOREY: Self = Self(
        "Storey, J. D., Taylor, J. E. and Siegmund, D. (2004). Strong control, conservative point estimation and \
         simultaneous conservative consistency of false discovery rates: a unified approach. Journal of the Royal \
         Statistical Society B 66, 187–205.",
    );
    /// Efron (2010).
    pub const EFRON: Self =
        Self("Efron, B. (2010). Large-Scale Inference. Cambridge University Press.");
    /// Pounds and Morris (2003).
    pub const BUM: Self = Self(
        "Pounds, S. and Morris, S. W. (2003). Estimating the occurrence of false positives and false negatives in \
         microarray studies by approximating and partitioning the empirical distribution of p-values. \
         Bioinformatics 19, 1236–1242.",
    );
    /// Patra and Sen (2016).
    pub const PATRA_SEN: Self = Self(
        "Patra, R. K. and Sen, B. (2016). Estimation of a two-component mixture model with applications to \
         multiple testing. Journal of the Royal Statistical Society B 78, 869–893.",
    );
}
