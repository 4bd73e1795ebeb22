//! What results have to tell, as text for the Python half.

use std::collections::BTreeMap;

use mt_core::{Discoveries, Finding, PValues};

/// Each item as it prints.
pub fn texts(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// The notes on a result, after the one on any zeros that were not evidence.
pub fn notes_on(p: &PValues, notes: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    [texts(p.zeros()), texts(notes)].concat()
}

/// The sentences of the findings under their names.
pub fn findings(fit: &impl Discoveries) -> BTreeMap<&'static str, String> {
    let mut by_name = BTreeMap::<_, Vec<String>>::new();
    for found in fit.findings() {
        by_name.entry(found.name()).or_default().push(found.to_string());
    }
    by_name.into_iter().map(|(name, sentences)| (name, sentences.join(" "))).collect()
}
