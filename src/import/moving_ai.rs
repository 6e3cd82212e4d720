//! Reads the grid maps of the Moving AI benchmarks (Sturtevant, 2012): a header of `type`,
//! `height` and `width`, a line that says `map`, then a character for each cell.

use super::text::{decode, excerpt, numbered_lines, unpack};
use crate::error::{ensure, refusal};
use crate::world::Grid;
use crate::{Error, ErrorCode, Result};

/// Reads a `.map` file. `.`, `G` and `S` are free; `@`, `O`, `T` and `W` are blocked.
///
/// It takes gzip, UTF-8 or UTF-16, any line ending, any order and case in the header, and blank
/// lines.
///
/// # Errors
/// If the file is not such a map, with the line and the cause; or if it is past [`Grid`]'s limits.
pub fn read_moving_ai(file: &[u8]) -> Result<Grid> {
    let file = unpack(file)?;
    let text = decode(&file);
    ensure!(!text.trim().is_empty(), BadData, "the file is empty: no line says \"map\"");
    let mut lines = numbered_lines(&text);
    let (width, height) = read_header(&mut lines)?;
    let mut blocked = Vec::with_capacity(Grid::check_size(width, height)?.min(file.len()));
    let mut rows = 0;
    for (number, line) in lines {
        ensure!(
            rows < height,
            BadData,
            "line {number}: more rows than the header's height of {height}"
        );
        let start = blocked.len();
        for (column, cell) in (1..).zip(line.chars()) {
            blocked.push(is_wall(cell).ok_or_else(|| unknown_cell(number, column, cell))?.into());
        }
        let length = blocked.len() - start;
        ensure!(
            length == width as usize,
            BadData,
            "line {number}: a row of {length} cells, but the header's width is {width}"
        );
        rows += 1;
    }
    ensure!(
        rows == height,
        BadData,
        "the file ends after {rows} rows, but the header's height is {height}"
    );
    Grid::new(width, height, blocked, 1.0)
}

fn is_wall(cell: char) -> Option<bool> {
    match cell.to_ascii_uppercase() {
        '.' | 'G' | 'S' => Some(false),
        '@' | 'O' | 'T' | 'W' => Some(true),
        _ => None,
    }
}

fn unknown_cell(line: u32, column: u32, cell: char) -> Error {
    refusal!(
        BadData,
        "line {line}, column {column}: unknown terrain \"{cell}\" (U+{:04X}); \
         free cells are . G S and blocked ones are @ O T W",
        u32::from(cell)
    )
}

fn read_header<'a>(lines: &mut impl Iterator<Item = (u32, &'a str)>) -> Result<(u32, u32)> {
    let (mut width, mut height) = (None, None);
    for (number, line) in lines {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let side = match key.to_ascii_lowercase().as_str() {
            "type" => continue,
            "width" => &mut width,
            "height" => &mut height,
            "map" if value.is_empty() => {
                let missing = if width.is_none() { "width" } else { "height" };
                return width.zip(height).ok_or_else(|| {
                    refusal!(BadData, "line {number}: the header ends with no {missing}")
                });
            }
            _ => {
                return Err(refusal!(
                    BadData,
                    "line {number}: expected type, height, width or map, as in the header of a \
                     Moving AI map, got \"{}\"",
                    excerpt(line)
                ));
            }
        };
        ensure!(side.is_none(), BadData, "line {number}: {key} is given twice");
        *side = value.trim().parse().ok().filter(|&cells: &u32| cells > 0);
        ensure!(
            side.is_some(),
            BadData,
            "line {number}: {key} must be a whole number above 0, got \"{}\"",
            excerpt(value.trim())
        );
    }
    Err(Error::new(ErrorCode::BadData, "not a Moving AI map: no line says \"map\""))
}
