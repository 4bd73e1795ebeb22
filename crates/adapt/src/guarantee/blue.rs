//! Where the `auto` mask puts its blue interval for continuous p-values.

/// The length of the blue interval and of the widest red one. It is no round number, so that
/// p-values on a decimal grid do not fold onto zero.
pub(super) const LENGTH: f64 = 0.3607;

/// A blue interval, and the p-values as the mask will see them.
pub(super) struct Placed {
    /// `None` if that is as they are.
    pub redrawn: Option<Vec<f64>>,
    pub blue: (f64, f64),
    /// The smallest stretch whose red interval holds no draw.
    pub least_zeta: u8,
    pub reason: String,
}

/// For continuous p-values: decided by the count in a top tail that neither candidate hides.
pub(super) fn place_continuous(p: &[f64], n: usize, assume_independent: bool) -> Placed {
    let tail = (25.0 / n as f64).clamp(0.01, 0.1);
    let top = 1.0 - tail;
    let above = p.iter().filter(|&&p| p > top).count();
    let expected = tail * n as f64;
    // The low interval counts more weak signals as nulls, and fewer narrow nulls. That is a better
    // bargain where the second count would doubt those signals anyway.
    let bar = match assume_independent {
        true => (expected + 2.0 * expected.sqrt()).max(1.2 * expected),
        false => expected,
    };
    let (blue, reason) = if above as f64 > bar {
        let reason = format!(
            "{above} p-values lie above {top:.2} where uniform nulls would put at most about {expected:.0}, so the blue \
             interval is placed low, away from any conservative nulls."
        );
        ((0.37, 0.37 + LENGTH), reason)
    } else {
        (
            (top - LENGTH, top),
            "The p-values do not pile up near 1, so the blue interval is placed high.".into(),
        )
    };
    Placed { redrawn: None, blue, least_zeta: 1, reason }
}
