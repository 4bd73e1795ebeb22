/// A named setting of a scenario, with its default and its range.
#[derive(Debug, Clone, Copy)]
pub struct Parameter {
    /// The name users type.
    pub name: &'static str,
    /// What it sets, as a phrase.
    pub about: &'static str,
    /// A number, or the position of a choice.
    pub(crate) default: f64,
    range: Range,
}

#[derive(Debug, Clone, Copy)]
enum Range {
    Count([usize; 2]),
    Real([f64; 2]),
    Choice(&'static [&'static str]),
}

impl Parameter {
    /// The number of tests, which every scenario has.
    pub const fn n(default: usize) -> Self {
        Self::count("n", default, [1, 100_000_000], "number of tests")
    }

    /// A whole number within inclusive limits.
    pub const fn count(
        name: &'static str,
        default: usize,
        limits: [usize; 2],
        about: &'static str,
    ) -> Self {
        Self { name, about, default: default as f64, range: Range::Count(limits) }
    }

    /// A number within inclusive limits.
    pub const fn real(
        name: &'static str,
        default: f64,
        limits: [f64; 2],
        about: &'static str,
    ) -> Self {
        Self { name, about, default, range: Range::Real(limits) }
    }

    /// One of several words. The first is the default.
    pub const fn choice(
        name: &'static str,
        choices: &'static [&'static str],
        about: &'static str,
    ) -> Self {
        Self { name, about, default: 0.0, range: Range::Choice(choices) }
    }

    /// The default, as a user would type it.
    pub fn default_value(&self) -> String {
        self.show(self.default)
    }

    /// The values allowed, in words.
    pub fn allowed(&self) -> String {
        match self.range {
            Range::Count([low, high]) => format!("a whole number from {low} to {high}"),
            Range::Real([low, high]) => format!("a number from {low} to {high}"),
            Range::Choice(choices) => format!("one of {}", choices.join(", ")),
        }
    }

    pub(crate) fn parse(&self, text: &str) -> Option<f64> {
        let within = |low: f64, high: f64| text.parse().ok().filter(|x| (low..=high).contains(x));
        match self.range {
            Range::Count([low, high]) => {
                within(low as f64, high as f64).filter(|x: &f64| x.fract() == 0.0)
            }
            Range::Real([low, high]) => within(low, high),
            Range::Choice(choices) => choices.iter().position(|&c| c == text).map(|i| i as f64),
        }
    }

    pub(crate) fn word(&self, value: f64) -> Option<&'static str> {
        match self.range {
            Range::Choice(choices) => Some(choices[value as usize]),
            _ => None,
        }
    }

    pub(crate) fn show(&self, value: f64) -> String {
        self.word(value).map_or_else(|| value.to_string(), String::from)
    }
}
