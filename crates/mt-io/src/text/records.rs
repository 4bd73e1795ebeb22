//! Records and fields as slices of the input, so that a row can be written back byte for byte.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr3};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Blanks,
}

/// One line, or several if a quoted field holds line ends.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Record<'a> {
    /// Without the line end.
    pub text: &'a [u8],
    /// LF, CRLF or CR; empty on an unfinished last line.
    pub end: &'a [u8],
    has_quote: bool,
    /// A quote is still open at the end of the input, so more input could change this record.
    pub open: bool,
}

impl<'a> Record<'a> {
    pub fn len(&self) -> usize {
        self.text.len() + self.end.len()
    }

    /// The number of lines it spans.
    pub fn lines(&self) -> u64 {
        1 + if self.has_quote { memchr_iter(b'\n', self.text).count() as u64 } else { 0 }
    }

    pub fn is_comment(&self) -> bool {
        self.text.starts_with(b"#")
    }

    /// The same record without the `#` that marks a header.
    pub fn uncommented(self) -> Self {
        let marks = self.text.iter().take_while(|&&byte| byte == b'#').count();
        Self { text: &self.text[marks..], ..self }
    }
}

enum Quote {
    /// The field's closing quote lies just before this position.
    Closed(usize),
    /// The quote is part of the text.
    Literal,
    Open,
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

impl Separator {
    /// The byte to write between fields.
    pub fn byte(self) -> u8 {
        match self {
            Self::Byte(byte) => byte,
            Self::Blanks => b' ',
        }
    }

    /// Whether a field ends at the start of `bytes`, give or take some padding.
    fn borders<'a>(self, mut bytes: impl Iterator<Item = &'a u8>) -> bool {
        match self {
            Self::Byte(separator) => bytes
                .find(|&&byte| byte != b' ')
                .is_none_or(|&byte| byte == separator || byte == b'\n' || byte == b'\r'),
            Self::Blanks => bytes.next().is_none_or(u8::is_ascii_whitespace),
        }
    }

    /// Follows the quote at `start`. Inside, a quote is doubled, or follows a backslash as R's `write.table` has it.
    fn follow_quote(self, bytes: &[u8], start: usize) -> Quote {
        let mut at = start + 1;
        while let Some(found) = memchr(b'"', &bytes[at..]) {
            at += found + 1;
            let escaped = bytes[at - 2] == b'\\';
            let closes = |at: usize| self.borders(bytes[at..].iter());
            if bytes.get(at) == Some(&b'"') {
                at += usize::from(!(escaped && closes(at + 1)));
            } else if closes(at) && !(escaped && bytes.get(at) == Some(&b' ')) {
                return Quote::Closed(at);
            } else if !escaped {
                return Quote::Literal;
            }
        }
        Quote::Open
    }

    /// The record at the start of `bytes`.
    #[inline]
    pub fn record(self, bytes: &[u8]) -> Record<'_> {
        let (mut at, mut has_quote, mut open) = (0, false, false);
        loop {
            at = memchr3(b'\n', b'\r', b'"', &bytes[at..]).map_or(bytes.len(), |found| at + found);
            let end = match bytes[at..] {
                [] => 0,
                [b'\r', b'\n', ..] => 2,
                [b'"', ..] => {
                    has_quote = true;
                    let opens = self.borders(bytes[..at].iter().rev());
                    match if opens { self.follow_quote(bytes, at) } else { Quote::Literal } {
                        Quote::Closed(after) => at = after,
                        Quote::Literal => at += 1,
                        Quote::Open => (at, open) = (at + 1, true),
                    }
                    continue;
                }
                _ => 1,
            };
            return Record { text: &bytes[..at], end: &bytes[at..at + end], has_quote, open };
        }
    }

    pub fn records(self, mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> {
        std::iter::from_fn(move || {
            let record = (!bytes.is_empty()).then(|| self.record(bytes))?;
            bytes = &bytes[record.len()..];
            Some(record)
        })
    }

    /// Puts at least the first `wanted` fields in `fields`, quotes and padding included, and returns the number of all.
    #[inline]
    pub fn split<'a>(
        self,
        record: &Record<'a>,
        wanted: usize,
        fields: &mut Vec<&'a [u8]>,
    ) -> usize {
        /// From this many bytes up, counting separators is faster than finding each.
        const LONG: usize = 64;
        fields.clear();
        let mut rest = record.text;
        let past_quotes = |field: &[u8]| {
            let start = field.iter().take_while(|&&byte| byte == b' ').count();
            match field
                .get(start)
                .filter(|&&byte| byte == b'"')
                .map(|_| self.follow_quote(field, start))
            {
                Some(Quote::Closed(after)) => after,
                _ => 0,
            }
        };
        let mut count = 0;
        loop {
            if self == Self::Blanks {
                rest = rest.trim_ascii_start();
                if rest.is_empty() {
                    return count;
                }
            }
            let from = if record.has_quote { past_quotes(rest) } else { 0 };
            let found = match self {
                Self::Byte(byte) if count >= wanted && rest.len() > LONG && !record.has_quote => {
                    return count + 1 + memchr_iter(byte, rest).count();
                }
                Self::Byte(byte) => memchr(byte, &rest[from..]),
                Self::Blanks => rest[from..].iter().position(|&byte| is_blank(byte)),
            };
            if count < wanted {
                fields.push(found.map_or(rest, |found| &rest[..from + found]));
            }
            count += 1;
            let Some(found) = found else { return count };
            rest = &rest[from + found + 1..];
        }
    }
}

pub(crate) fn is_quoted(field: &[u8]) -> bool {
    matches!(field.trim_ascii(), [b'"', .., b'"'])
}

/// The text of a field, without its quotes.
pub(crate) fn unquote(field: &[u8]) -> Cow<'_, [u8]> {
    let [b'"', inner @ .., b'"'] = field.trim_ascii() else { return field.into() };
    if !inner.contains(&b'"') {
        return inner.into();
    }
    let doubled = inner.split(|&byte| byte != b'"').all(|quotes| quotes.len() % 2 == 0);
    let escape = if doubled { b'"' } else { b'\\' };
    let (mut text, mut rest) = (Vec::new(), inner);
    while let [byte, after @ ..] = rest {
        let escaped = *byte == escape && after.starts_with(b"\"");
        text.push(if escaped { b'"' } else { *byte });
        rest = &after[usize::from(escaped)..];
    }
    text.into()
}

/// Appends `text` as one field, in quotes if it needs them or if `quote` is set.
pub(crate) fn push_field(out: &mut Vec<u8>, text: &[u8], separator: Separator, quote: bool) {
    let breaks = match separator {
        Separator::Byte(byte) => text.contains(&byte),
        Separator::Blanks => text.is_empty() || text.iter().any(|&byte| is_blank(byte)),
    };
    if !(quote || breaks || memchr3(b'\n', b'\r', b'"', text).is_some()) {
        return out.extend_from_slice(text);
    }
    out.push(b'"');
    for &byte in text {
        out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"')));
    }
    out.push(b'"');
}
