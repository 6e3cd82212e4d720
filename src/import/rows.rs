//! Splits delimited text into rows of cells: RFC 4180, with any line ending and padded cells.
//!
//! The `csv` crate accepts a quote that never closes, and would swallow the rows after it.

use std::borrow::Cow;

use super::text::{bad_data, excerpt};
use crate::Result;
use crate::error::ensure;

/// A spreadsheet's last column.
const MAX_COLUMNS: usize = 16_384;
const MAX_CELL_BYTES: usize = 1 << 20;

/// A position in the text, at the start of a row.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub rest: &'a str,
    /// Of the next row, from 1.
    pub line: u32,
    /// A space stands for any run of spaces and tabs.
    pub delimiter: u8,
}

impl<'a> Rows<'a> {
    /// Replaces `cells` with those of the next row, trimmed.
    pub fn read(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<()> {
        cells.clear();
        loop {
            self.skip_padding();
            let cell = match self.rest.strip_prefix('"') {
                Some(inside) => self.quoted_cell(inside)?,
                None => self.take_until_break().trim().into(),
            };
            ensure!(
                cells.len() <= MAX_COLUMNS,
                LimitExceeded,
                "line {}: a table has at most {MAX_COLUMNS} columns",
                self.line
            );
            ensure!(
                cell.len() <= MAX_CELL_BYTES,
                LimitExceeded,
                "line {}: a cell holds at most 1 MiB",
                self.line
            );
            cells.push(cell);
            if self.rest.is_empty() || self.rest.starts_with(['\r', '\n']) {
                self.skip_line();
                return Ok(());
            }
            self.rest = &self.rest[1..];
        }
    }

    pub fn skip_line(&mut self) {
        let rest = self.rest.trim_start_matches(|c| c != '\r' && c != '\n');
        // Text mode on Windows turns CRLF into CR CR LF.
        let ending = ["\r\r\n", "\r\n", "\r", "\n"].iter().find_map(|end| rest.strip_prefix(end));
        self.rest = ending.unwrap_or_default();
        self.line += 1;
    }

    fn skip_padding(&mut self) {
        let tabs_pad = self.delimiter != b'\t';
        self.rest = self.rest.trim_start_matches(|c| c == ' ' || (tabs_pad && c == '\t'));
    }

    fn take_until_break(&mut self) -> &'a str {
        let ends_cell = |byte| {
            matches!((byte, self.delimiter), (b'\r' | b'\n', _) | (b'\t', b' '))
                || byte == self.delimiter
        };
        let length = self.rest.bytes().position(ends_cell).unwrap_or(self.rest.len());
        let (cell, rest) = self.rest.split_at(length);
        self.rest = rest;
        cell
    }

    fn quoted_cell(&mut self, inside: &'a str) -> Result<Cow<'a, str>> {
        let line = self.line;
        let unclosed = || {
            bad_data(format!(
                "line {line}: the quote before {} does not close at the end of its cell; \
                 close it, and double any quote inside",
                excerpt(inside.lines().next().unwrap_or_default())
            ))
        };
        let mut end = 0;
        loop {
            end += inside[end..].find('"').ok_or_else(unclosed)?;
            if !inside[end + 1..].starts_with('"') {
                break;
            }
            end += 2;
        }
        self.rest = &inside[end + 1..];
        if !self.take_until_break().trim().is_empty() {
            return Err(unclosed());
        }
        self.line += inside[..end].matches('\n').count() as u32;
        let cell = inside[..end].trim();
        Ok(if cell.contains('"') { cell.replace("\"\"", "\"").into() } else { cell.into() })
    }
}
