//! Text that comes from people: safe display, spelling suggestions and file encodings.

use std::fmt::{self, Write};
use std::io::Read;
use std::path::Path;

use arrayvec::ArrayString;

/// Displays text with control characters escaped, so that it cannot steer a terminal or forge a log line.
pub(crate) struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match is_unprintable(c) {
            true => write!(out, "{}", c.escape_default()),
            false => out.write_char(c),
        })
    }
}

/// Control characters, and the marks that reorder or break a line.
pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A line of fixed capacity, which drops what does not fit instead of allocating.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Line(ArrayString<160>);

impl Line {
    pub fn new(text: impl fmt::Display) -> Self {
        let mut line = Self::default();
        let _ = write!(line, "{text}");
        line
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|c| self.0.try_push(c)).map_err(|_| fmt::Error)
    }
}

/// "1 input", "2 inputs".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The candidate that `name` most likely misspells.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(name, candidates).filter(|&(_, likeness)| likeness >= 0.55).map(|(candidate, _)| candidate)
}

/// The most similar candidate, however far, with its likeness from 0 to 1.
pub(crate) fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, f64)> {
    let fold = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphanumeric()).take(80).flat_map(char::to_lowercase).collect()
    };
    let name = fold(name);
    let likeness = |candidate: &str| {
        let candidate = fold(candidate);
        let edits = strsim::normalized_damerau_levenshtein(&name, &candidate);
        let contained =
            name.len().min(candidate.len()) >= 3 && (candidate.contains(&name) || name.contains(&candidate));
        if contained { 0.55 + 0.45 * edits } else { edits }
    };
    candidates
        .into_iter()
        .map(|candidate| (candidate, likeness(candidate)))
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
}

/// Advice for a name that is not among `candidates`: the likely one, else all of them.
pub(crate) fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match nearest(name, candidates.iter().copied()) {
        Some(best) => format!("did you mean `{best}`?"),
        None if candidates.is_empty() => "there are none to choose from".into(),
        None => format!("choose from: {}", candidates.join(", ")),
    }
}

/// Reads a text file of at most `limit` bytes, however Notepad saved it.
pub(crate) fn read_file(path: &Path, limit: u64) -> Result<String, String> {
    let mut bytes = Vec::new();
    open_file(path)?.take(limit + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > limit {
        return Err(format!("it is larger than the limit of {} kB", limit / 1024));
    }
    decode(&bytes)
}

/// Opens a file, with the common failures in plain words.
pub(crate) fn open_file(path: &Path) -> Result<std::fs::File, String> {
    if path.is_dir() {
        return Err("it is a folder, not a file".into());
    }
    std::fs::File::open(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => "no such file".into(),
        _ => error.to_string(),
    })
}

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, and gives every line a plain LF.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => std::str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
            let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            format!("line {line} is not UTF-8 text; save the file with the encoding UTF-8 instead of ANSI")
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
    text.ok().filter(|_| odd_byte.is_empty()).ok_or_else(|| "it is damaged UTF-16 text; save it as UTF-8".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notepads_encodings_read_alike() {
        let saved = "a = \"é\"\r\nb = 1\r\n";
        let marked = format!("\u{feff}{saved}");
        let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [saved.into(), marked.clone().into_bytes(), little(&marked), little(saved), big] {
            assert_eq!(decode(&bytes).unwrap(), "a = \"é\"\nb = 1\n");
        }
        assert!(decode(b"a\nb = \"\xe9\"").unwrap_err().starts_with("line 2 is not UTF-8"));
    }

    #[test]
    fn escape_sequences_are_defused() {
        assert_eq!(Printable("顔\x1b[2J\n\u{202e}").to_string(), "顔\\u{1b}[2J\\n\\u{202e}");
    }

    #[test]
    fn suggestions_find_slips_and_ignore_strangers() {
        assert_eq!(nearest("lisen", ["name", "listen"]), Some("listen"));
        assert_eq!(nearest("LiveLink", ["osc", "live-link-face"]), Some("live-link-face"));
        assert_eq!(nearest("colour", ["name", "listen"]), None);
    }
}
