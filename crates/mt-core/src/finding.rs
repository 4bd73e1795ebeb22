use std::convert::Infallible;
use std::fmt;

/// How much a [`Finding`] matters, in ascending order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Severity {
    /// The run chose something from the data, and says why.
    Choice,
    /// Something went other than asked, or costs power. The error rate is still controlled.
    Caution,
    /// The error rate may be above its level.
    Threat,
}

/// Something that a run has to tell besides its discoveries. Each method has an enum of them, so
/// programs match on variants or on [`name`](Self::name), and people read what it prints.
pub trait Finding: fmt::Debug + fmt::Display {
    /// A short name in kebab case. Unlike the printed text, it stays the same between releases.
    fn name(&self) -> &'static str;

    /// How much it matters.
    fn severity(&self) -> Severity;
}

/// For a method that never has a finding.
impl Finding for Infallible {
    fn name(&self) -> &'static str {
        match *self {}
    }

    fn severity(&self) -> Severity {
        match *self {}
    }
}
