//! From a file's bytes to its text, however it was compressed or encoded.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;

use crate::error::ensure;
use crate::{Error, ErrorCode, Result};

/// The most text in a table or JSON file, after decompression.
const MAX_TEXT_BYTES: usize = 256 << 20;

/// Windows-1252 from 0x80 to 0x9f. Everywhere else it agrees with Unicode.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

pub(super) fn bad_data(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::BadData, message)
}

/// Undoes gzip, if the file has it.
pub(super) fn unpack(file: &[u8]) -> Result<Cow<'_, [u8]>> {
    unpack_up_to(file, MAX_TEXT_BYTES)
}

pub(super) fn unpack_up_to(file: &[u8], max_bytes: usize) -> Result<Cow<'_, [u8]>> {
    let damaged =
        |cause| bad_data(format!("the gzip file is damaged or cut short ({cause}); copy it again"));
    let is_gzip = file.starts_with(&[0x1f, 0x8b]);
    let mut size_bytes = file.len();
    if is_gzip {
        // Measured first and kept nowhere, since a wasm never gives back the memory that it took.
        let mut reader = MultiGzDecoder::new(file).take(max_bytes as u64 + 1);
        size_bytes = io::copy(&mut reader, &mut io::sink()).map_err(damaged)? as usize;
    }
    ensure!(
        size_bytes <= max_bytes,
        LimitExceeded,
        "a file may hold at most {} MiB, after decompression",
        max_bytes >> 20
    );
    let mut bytes = Cow::from(file);
    if is_gzip {
        bytes = vec![0; size_bytes].into();
        MultiGzDecoder::new(file).read_exact(bytes.to_mut()).map_err(damaged)?;
    }
    ensure!(
        !bytes.starts_with(b"PK\x03\x04") && !bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]),
        BadData,
        "this is a zip archive or a spreadsheet; unpack it, or save a table as CSV"
    );
    Ok(bytes)
}

/// Reads UTF-8 or UTF-16, and Windows-1252 where it is neither. Drops a byte-order mark, and the
/// Ctrl-Z with which old DOS tools end a file.
pub(super) fn decode(file: &[u8]) -> Cow<'_, str> {
    let Some(unit) = utf16_unit(file) else {
        let file = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file);
        return match str::from_utf8(file) {
            Ok(text) => strip_marks(text).into(),
            Err(_) => gathered(from_windows_1252(file)),
        };
    };
    let units = file.as_chunks().0.iter().map(|&pair| unit(pair));
    gathered(char::decode_utf16(units).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)))
}

/// In one allocation of the right size, since it may be three times as large as its file.
fn gathered(letters: impl Iterator<Item = char> + Clone) -> Cow<'static, str> {
    let letters = letters.skip_while(|&letter| letter == '\u{feff}');
    let mut text = String::with_capacity(letters.clone().map(char::len_utf8).sum());
    text.extend(letters);
    text.truncate(strip_marks(&text).len());
    text.into()
}

/// Our files start with ASCII, so a zero in the first two bytes means UTF-16 even with no mark.
fn utf16_unit(file: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match file {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

pub(super) fn is_utf16(file: &[u8]) -> bool {
    utf16_unit(file).is_some()
}

/// Enough of a file's text to tell its format.
pub(super) fn decode_start(file: &[u8]) -> Cow<'_, str> {
    let start = &file[..file.len().min(4096)];
    // A cut through a character would make all of it look like Windows-1252.
    match str::from_utf8(start) {
        Err(fault) if fault.error_len().is_none() => decode(&start[..fault.valid_up_to()]),
        _ => decode(start),
    }
}

/// Binary numbers are full of zeros and other control characters, which text has only as padding.
pub(super) fn is_text(file: &[u8]) -> bool {
    let start = decode_start(file);
    !start.trim_end_matches('\0').contains(|c| matches!(c, '\0'..='\u{8}' | '\u{e}'..='\u{19}'))
}

/// The lines that are not blank, trimmed.
pub(super) fn numbered_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    // Files that were joined or padded have marks and zeros inside them.
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}' | '\0');
    (1..)
        .zip(lines.map(move |line| line.trim_matches(is_blank)))
        .filter(|(_, line)| !line.is_empty())
}

fn strip_marks(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}')
}

fn from_windows_1252(file: &[u8]) -> impl Iterator<Item = char> + Clone {
    let special = |byte: u8| WINDOWS_1252.chars().nth(byte.checked_sub(0x80)?.into());
    file.iter().map(move |&byte| special(byte).unwrap_or(byte.into()))
}

/// The start of a user's text, fit to quote in a message.
pub(super) fn excerpt(text: &str) -> String {
    text.chars().take(30).map(|c| if c.is_control() { '?' } else { c }).collect()
}

/// A parser's message without its middle, if it is long. Its end gives the place.
pub(super) fn shortened(message: &str) -> String {
    const KEPT_BYTES: usize = 100;
    if message.len() <= 2 * KEPT_BYTES {
        return message.into();
    }
    let [end, start] =
        [KEPT_BYTES, message.len() - KEPT_BYTES].map(|at| message.floor_char_boundary(at));
    format!("{}...{}", &message[..end], &message[start..])
}

/// Such as "1 tile" or "3 tiles".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
