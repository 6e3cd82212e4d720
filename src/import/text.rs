//! Turns a file's bytes into text, and quotes that text in messages.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;

use crate::error::ensure;
use crate::{Error, ErrorCode, Result};

/// The most text in a table or JSON file, after decompression.
const MAX_TEXT_BYTES: usize = 256 << 20;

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
        // The output is first only counted, since a wasm never gives back memory that it took.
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

/// Decodes UTF-8, or UTF-16 with its byte-order mark. A stray byte becomes U+FFFD, so one in a
/// comment does no harm.
pub(super) fn decode(file: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units).into()
    };
    match file {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}

/// Decodes a table, and refuses a stray byte, which would garble an id or a path.
pub(super) fn decode_table(file: &[u8]) -> Result<Cow<'_, str>> {
    // Old DOS tools end a file with Ctrl-Z.
    let text = decode(file.strip_suffix(b"\x1a").filter(|_| !is_utf16(file)).unwrap_or(file));
    let stray_at = match &text {
        // Only valid UTF-8 is borrowed. UTF-16 with no mark can be that, but starts with zeros.
        Cow::Borrowed(text) => text.bytes().take(2).position(|byte| byte == 0),
        Cow::Owned(text) => text.find(char::REPLACEMENT_CHARACTER),
    };
    let Some(at) = stray_at else { return Ok(text) };
    let line = text[..at].matches('\n').count() + 1;
    Err(bad_data(format!(
        "line {line}: the text is not UTF-8; save the file as UTF-8 (in Excel, as \"CSV UTF-8\")"
    )))
}

pub(super) fn is_utf16(file: &[u8]) -> bool {
    matches!(file, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// Decodes enough of a file to tell its format.
pub(super) fn decode_start(file: &[u8]) -> Cow<'_, str> {
    decode(&file[..file.len().min(4096)])
}

/// Binary numbers are full of zeros and other control characters, which text has only as padding.
pub(super) fn is_text(file: &[u8]) -> bool {
    let start = decode_start(file);
    !start.trim_end_matches('\0').contains(|c| matches!(c, '\0'..='\u{8}' | '\u{e}'..='\u{19}'))
}

/// Whether a byte is one that programs add after the end of a file: a space, a zero or Ctrl-Z.
pub(super) fn is_padding(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, 0 | 0x1a)
}

/// Lists the lines that are not blank, trimmed and numbered from 1.
pub(super) fn numbered_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    // Files that were joined or padded have byte-order marks and zeros inside them.
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}' | '\0');
    (1..)
        .zip(lines.map(move |line| line.trim_matches(is_blank)))
        .filter(|(_, line)| !line.is_empty())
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

/// Writes a count with its noun, such as "1 tile" or "3 tiles".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
