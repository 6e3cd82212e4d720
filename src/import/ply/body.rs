//! The rows that follow a PLY header, in text or binary.

use super::header::{Element, Format, Header, Scalar, split_line};
use crate::error::{ensure, refusal};
use crate::import::statements::Numbers;
use crate::import::text::is_padding;
use crate::{Error, Result};

/// One row's values, by property.
#[derive(Default)]
pub struct Row {
    values: Vec<f64>,
    ends: Vec<usize>,
}

impl Row {
    /// A list's items, or a scalar as one item.
    pub fn values(&self, column: usize) -> &[f64] {
        let start = if column == 0 { 0 } else { self.ends[column - 1] };
        &self.values[start..self.ends[column]]
    }
}

pub struct Body<'a> {
    format: Format,
    rest: &'a [u8],
    /// What is left of the current line of text. A row is held to its line, so that one missing
    /// value cannot shift all that follow.
    line: &'a [u8],
    line_number: usize,
    numbers: Numbers,
}

impl<'a> Body<'a> {
    pub fn new(bytes: &'a [u8], header: &Header) -> Self {
        let rest = &bytes[header.size_bytes..];
        Self {
            format: header.format,
            rest,
            line: &[],
            line_number: header.line_count,
            numbers: Numbers::default(),
        }
    }

    /// Refuses an element whose rows could not fit in the rest of the file.
    pub fn check_room_for(&self, element: &Element) -> Result<()> {
        let sizes = element.properties.iter().map(|property| match self.format {
            Format::Ascii => 2,
            _ => property.list_length.unwrap_or(property.scalar).size_bytes() as u64,
        });
        // The last line of text needs no ending.
        let room_bytes = self.rest.len() as u64 + u64::from(self.format == Format::Ascii);
        if sizes.sum::<u64>() * element.rows as u64 <= room_bytes {
            return Ok(());
        }
        Err(cut_short(element))
    }

    pub fn read_rows(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        if element.properties.is_empty() {
            return Ok(());
        }
        let mut row = Row::default();
        for _ in 0..element.rows {
            self.read_row(element, &mut row)?;
            visit(&row)?;
        }
        Ok(())
    }

    /// Data after the last row means that the header's counts or types are wrong.
    pub fn finish(&self) -> Result<()> {
        ensure!(
            self.rest.iter().copied().all(is_padding),
            BadData,
            "the PLY file has {} bytes more than its header declares: check the element counts",
            self.rest.len()
        );
        Ok(())
    }

    fn read_row(&mut self, element: &Element, row: &mut Row) -> Result<()> {
        row.values.clear();
        row.ends.clear();
        while self.format == Format::Ascii && self.line.is_empty() {
            if self.rest.is_empty() {
                return Err(cut_short(element));
            }
            (self.line, self.rest) = split_line(self.rest, false);
            self.line = self.line.trim_ascii();
            self.line_number += 1;
        }
        for property in &element.properties {
            let length = match property.list_length {
                Some(scalar) => self.read_value(scalar, element)?,
                None => 1.0,
            };
            ensure!(
                length.fract() == 0.0 && (0.0..=super::MAX_ROWS as f64).contains(&length),
                BadData,
                "a list in the PLY element \"{}\" has the impossible length {length}",
                element.name
            );
            ensure!(
                row.values.len() + length as usize <= super::MAX_ROWS,
                LimitExceeded,
                "a PLY row holds at most {} values",
                super::MAX_ROWS
            );
            for _ in 0..length as usize {
                row.values.push(self.read_value(property.scalar, element)?);
            }
            row.ends.push(row.values.len());
        }
        if self.line.is_empty() { Ok(()) } else { Err(self.wrong_width("more", element)) }
    }

    fn read_value(&mut self, scalar: Scalar, element: &Element) -> Result<f64> {
        if self.format == Format::Ascii {
            return self.read_word(element);
        }
        let (bytes, rest) =
            self.rest.split_at_checked(scalar.size_bytes()).ok_or_else(|| cut_short(element))?;
        self.rest = rest;
        let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = match self.format {
            Format::BigEndian => bytes.iter().fold(0, append),
            _ => bytes.iter().rev().fold(0, append),
        };
        Ok(match scalar {
            Scalar::I8 => bits as i8 as f64,
            Scalar::I16 => bits as i16 as f64,
            Scalar::I32 => bits as i32 as f64,
            Scalar::I64 => bits as i64 as f64,
            Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => bits as f64,
            Scalar::F32 => f32::from_bits(bits as u32) as f64,
            Scalar::F64 => f64::from_bits(bits),
        })
    }

    fn read_word(&mut self, element: &Element) -> Result<f64> {
        if self.line.is_empty() {
            return Err(self.wrong_width("fewer", element));
        }
        let length = self.line.iter().position(u8::is_ascii_whitespace).unwrap_or(self.line.len());
        let (word, rest) = self.line.split_at(length);
        self.line = rest.trim_ascii_start();
        self.numbers.read(&String::from_utf8_lossy(word)).map_err(|cause| {
            refusal!(BadData, "line {} of the PLY file: {cause}", self.line_number)
        })
    }

    fn wrong_width(&self, comparison: &str, element: &Element) -> Error {
        refusal!(
            BadData,
            "line {} of the PLY file has {comparison} values than a \"{}\" row should: the line is \
             damaged, or the header's counts or properties are wrong",
            self.line_number,
            element.name
        )
    }
}

fn cut_short(element: &Element) -> Error {
    refusal!(
        BadData,
        "the PLY file is cut short: its header promises {} \"{}\" rows, and the data ends first",
        element.rows,
        element.name
    )
}
