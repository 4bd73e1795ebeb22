//! Numbers and labels as a reader wants them.

/// Up to three significant digits, with a power of ten for the very large and very small.
///
/// ```
/// use mt_report::plot::number;
/// assert_eq!([0.1 + 0.2, 13932.0, -2.5e-7, 1e9].map(number), ["0.3", "13,900", "−2.5×10⁻⁷", "10⁹"]);
/// ```
#[must_use]
pub fn number(x: f64) -> String {
    digits(x, 3)
}

/// A whole number with its thousands marked.
#[must_use]
pub fn count(n: usize) -> String {
    let digits = n.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub(crate) fn digits(x: f64, significant: usize) -> String {
    if !x.is_finite() {
        return if x.is_nan() {
            "NA"
        } else if x > 0.0 {
            "∞"
        } else {
            "−∞"
        }
        .into();
    }
    let scientific = format!("{:.*e}", significant - 1, x.abs());
    let (mantissa, exponent) = scientific.split_once('e').expect("the format has an exponent");
    let value = |text: &str| text.parse::<f64>().expect("the format gives a number");
    let rounded = value(&scientific);
    let text = if (1e4..1e6).contains(&rounded) && rounded.fract() == 0.0 {
        count(rounded as usize)
    } else if rounded == 0.0 || (1e-3..1e6).contains(&rounded) {
        rounded.to_string()
    } else if value(mantissa) == 1.0 {
        power_of_ten(exponent)
    } else {
        format!("{}×{}", value(mantissa), power_of_ten(exponent))
    };
    if x < 0.0 { format!("−{text}") } else { text }
}

fn power_of_ten(exponent: &str) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raised = exponent.chars().map(|c| c.to_digit(10).map_or('⁻', |d| RAISED[d as usize]));
    "10".chars().chain(raised).collect()
}

/// The width of one character of a label, on average, in pixels.
pub(super) const CHARACTER: f64 = 6.5;

pub(super) fn width(text: &str) -> f64 {
    CHARACTER * text.chars().count() as f64
}

/// `text` cut to about `pixels`.
pub(super) fn fitted(text: &str, pixels: f64) -> String {
    shortened(text, ((pixels / CHARACTER) as usize).max(2))
}

/// `text` cut to `most` characters, without the control characters that XML forbids.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let clean = text.chars().map(|c| if forbidden(c) { ' ' } else { c });
    if text.chars().count() <= most {
        clean.collect()
    } else {
        clean.take(most - 1).chain(['…']).collect()
    }
}
