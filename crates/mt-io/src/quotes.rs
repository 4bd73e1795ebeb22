//! Quotes around the text of a cell.

use std::borrow::Cow;

pub(crate) fn is_quoted(field: &[u8]) -> bool {
    matches!(field.trim_ascii(), [b'"', .., b'"'])
}

/// The text of a field, without its quotes. A field such as `"a" or "b"` is not in quotes, and keeps them.
pub(crate) fn unquote(field: &[u8]) -> Cow<'_, [u8]> {
    let [b'"', inner @ .., b'"'] = field.trim_ascii() else { return field.into() };
    if !inner.contains(&b'"') {
        return inner.into();
    }
    unescape(inner, b'"').or_else(|| unescape(inner, b'\\')).map_or(field.into(), Cow::Owned)
}

/// The text without the `escape` before each quote, if every quote has one.
fn unescape(mut rest: &[u8], escape: u8) -> Option<Vec<u8>> {
    let mut text = Vec::with_capacity(rest.len());
    loop {
        let (byte, after) = match rest {
            [] => return Some(text),
            [first, b'"', after @ ..] if *first == escape => (b'"', after),
            [b'"', ..] => return None,
            [byte, after @ ..] => (*byte, after),
        };
        text.push(byte);
        rest = after;
    }
}
