//! How finely a column of numbers was printed.

/// Decimals past this many are lost in the arithmetic that made a p-value, as in `1 - 0.998`.
const SURE_DECIMALS: i32 = 15;
/// Single precision holds this many digits, and fills in the further ones at random.
const SURE_DIGITS: i32 = 6;
/// A limit on the digits is evident once it explains so many absent ones, each of which had one
/// chance in ten to be a trailing zero.
const EVIDENT: i32 = 3;

/// A column is printed to a number of decimals, to a number of significant digits, or to both.
#[derive(Debug, Clone, Copy)]
pub(super) struct Precision {
    /// The most decimals of any value.
    decimals: i32,
    /// The most significant digits of any value, if the column is evidently limited to them.
    digits: Option<i32>,
    /// Whether a value far below the last decimal would have been printed as 0.
    is_fixed: bool,
}

impl Precision {
    /// From distinct values between 0 and 1.
    pub fn of(values: &[f64]) -> Self {
        let is_single = values.iter().all(|&value| f64::from(value as f32) == value);
        let printed = |value: f64| if is_single { shortest_single(value) } else { value };
        let values: Vec<f64> = values.iter().copied().map(printed).collect();
        let most = |of: fn(f64) -> i32| values.iter().copied().map(of).max().unwrap_or(0);
        let decimals = most(decimals_of);
        let digits = most(|value| decimals_of(value) - leading_zeros(value));

        let (mut cut_by_digits, mut cut_by_decimals) = (0, 0);
        for zeros in values.iter().copied().map(leading_zeros) {
            cut_by_digits += (decimals - (zeros + digits)).max(0);
            cut_by_decimals += (zeros + digits.min(SURE_DIGITS) - decimals).max(0);
        }
        let digits = (cut_by_digits >= EVIDENT).then_some(digits);
        Self { decimals, digits, is_fixed: digits.is_none() || cut_by_decimals >= EVIDENT }
    }

    /// The number of decimals, unless smaller values get more of them.
    pub fn fixed_decimals(self) -> Option<i32> {
        self.is_fixed.then_some(self.decimals)
    }

    /// One unit of the last place that `value` was printed to.
    pub fn unit(self, value: f64) -> f64 {
        let decimals = match self.digits {
            Some(digits) if value > 0.0 => self.decimals.min(leading_zeros(value) + digits),
            _ => self.decimals,
        };
        10f64.powi(-decimals)
    }

    /// How far `value` may be from the number that it stands for. Any program may have kept that
    /// in single precision.
    pub fn error(self, value: f64) -> f64 {
        0.5 * self.unit(value) + f64::from(f32::EPSILON) * value + f64::EPSILON
    }
}

/// The shortest decimal that single precision stores as `value`.
fn shortest_single(value: f64) -> f64 {
    (value as f32).to_string().parse().unwrap_or(value)
}

fn decimals_of(value: f64) -> i32 {
    let is_enough = |&decimals: &i32| {
        let scale = 10f64.powi(decimals);
        ((value * scale).round() / scale - value).abs() <= f64::EPSILON
    };
    (1..SURE_DECIMALS).find(is_enough).unwrap_or(SURE_DECIMALS)
}

/// The zeros between the point and the first significant digit.
fn leading_zeros(value: f64) -> i32 {
    // The margin keeps 0.01 in its decade when it is stored as a little less.
    let margin = 1.0 + f64::from(f32::EPSILON);
    (-(value * margin).log10().floor() as i32 - 1).max(0)
}
