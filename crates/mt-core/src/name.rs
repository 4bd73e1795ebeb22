/// A name that is not one of the choices.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("there is no {what} called '{name}': choose from {}", known.join(", "))]
pub struct UnknownName {
    /// The kind of thing asked for.
    pub what: &'static str,
    /// The name given.
    pub name: String,
    /// The names that are known.
    pub known: Vec<String>,
}

/// The one of `all` that prints as `name`, ignoring case and taking `_` for `-`.
///
/// # Errors
/// If there is none. The message calls the choices `what`.
pub fn by_name<T: Copy + ToString>(
    what: &'static str,
    name: &str,
    all: &[T],
) -> Result<T, UnknownName> {
    let known: Vec<String> = all.iter().map(T::to_string).collect();
    let wanted = name.to_lowercase().replace('_', "-");
    let found = known.iter().position(|known| *known == wanted);
    found.map(|index| all[index]).ok_or_else(|| UnknownName { what, name: name.into(), known })
}
