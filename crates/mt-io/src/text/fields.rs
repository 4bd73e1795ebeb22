//! Fields as slices of the input, so that a row can be written back byte for byte.

use memchr::{memchr, memchr_iter, memchr3};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Blanks,
}

/// How a quote is written inside a quoted field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Escape {
    /// `""`, as RFC 4180 has it. A backslash is then a character like any other.
    Doubled,
    /// `\"`, as R's `write.table` has it.
    Backslash,
}

/// What becomes of a quote at the start of a field.
pub(super) enum Quote {
    /// The field's closing quote lies just before this position.
    Closed(usize),
    /// The quote is part of the text.
    Stray,
    /// The input ends first.
    Open,
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

impl Separator {
    pub const TAB: Self = Self::Byte(b'\t');

    /// The byte to write between fields.
    pub fn byte(self) -> u8 {
        match self {
            Self::Byte(byte) => byte,
            Self::Blanks => b' ',
        }
    }

    /// Whether a field ends at the start of `bytes`, give or take some padding.
    pub(super) fn borders<'a>(self, mut bytes: impl Iterator<Item = &'a u8>) -> bool {
        match self {
            Self::Byte(separator) => bytes
                .find(|&&byte| byte != b' ')
                .is_none_or(|&byte| byte == separator || byte == b'\n' || byte == b'\r'),
            Self::Blanks => bytes.next().is_none_or(u8::is_ascii_whitespace),
        }
    }

    /// Follows the quote at `start`. At each line end, `may_hold` is shown the input after it.
    #[inline]
    pub(super) fn follow_quote(
        self,
        bytes: &[u8],
        start: usize,
        escape: Escape,
        may_hold: impl Fn(&[u8]) -> bool,
    ) -> Quote {
        let mut at = start + 1;
        while let Some(distance) = memchr3(b'"', b'\n', b'\r', &bytes[at..]) {
            let found = at + distance;
            at = found + 1;
            let after = &bytes[at..];
            match (bytes[found], escape) {
                (b'"', Escape::Doubled) if after.starts_with(b"\"") => at += 1,
                (b'"', Escape::Backslash) if bytes[found - 1] == b'\\' => {}
                (b'"', _) if self.borders(after.iter()) => return Quote::Closed(at),
                (b'"', _) => return Quote::Stray,
                _ if may_hold(after) => {}
                _ => return Quote::Stray,
            }
        }
        Quote::Open
    }

    /// Puts at least the first `wanted` fields in `fields`, quotes and padding included, and returns the number of all.
    /// Without an `escape`, quotes have no meaning.
    #[inline]
    pub(super) fn split<'a>(
        self,
        mut rest: &'a [u8],
        escape: Option<Escape>,
        wanted: usize,
        fields: &mut Vec<&'a [u8]>,
    ) -> usize {
        /// From this many bytes up, counting separators is faster than finding each.
        const LONG: usize = 64;
        fields.clear();
        let mut count = 0;
        loop {
            if self == Self::Blanks {
                rest = rest.trim_ascii_start();
                if rest.is_empty() {
                    return count;
                }
            }
            let from = escape.map_or(0, |escape| self.quoted_length(rest, escape));
            let found = match self {
                Self::Byte(byte) if count >= wanted && rest.len() > LONG && escape.is_none() => {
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

    /// The length of the quoted text that `bytes` start with, or 0.
    fn quoted_length(self, bytes: &[u8], escape: Escape) -> usize {
        let start = bytes.iter().take_while(|&&byte| byte == b' ').count();
        if bytes.get(start) == Some(&b'"')
            && let Quote::Closed(after) = self.follow_quote(bytes, start, escape, |_| true)
        {
            after
        } else {
            0
        }
    }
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

/// Appends the text cell of a format that has types. Quotes mark text that looks like a number, so that it is written
/// as text again.
#[cfg(any(feature = "parquet", feature = "xlsx"))]
pub(crate) fn push_text(out: &mut Vec<u8>, text: &[u8]) {
    push_field(out, text, Separator::TAB, crate::cell::is_number(text));
}
