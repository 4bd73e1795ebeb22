/// A scenario or setting that does not exist. Each message lists the choices.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// No scenario has this name.
    #[error("there is no scenario `{name}`; choose from {}", .choices.join(", "))]
    UnknownScenario {
        /// The name asked for.
        name: String,
        /// The scenarios that exist.
        choices: Vec<&'static str>,
    },
    /// The scenario has no such parameter.
    #[error("scenario `{scenario}` has no parameter `{name}`; choose from {}", .choices.join(", "))]
    UnknownParameter {
        /// The scenario.
        scenario: &'static str,
        /// The name asked for.
        name: String,
        /// The scenario's parameters.
        choices: Vec<&'static str>,
    },
    /// The value is outside the parameter's range.
    #[error("`{name}` of scenario `{scenario}` cannot be `{value}`; it must be {allowed}")]
    BadValue {
        /// The scenario.
        scenario: &'static str,
        /// The parameter.
        name: &'static str,
        /// The value given.
        value: String,
        /// The values allowed, in words.
        allowed: String,
    },
}
