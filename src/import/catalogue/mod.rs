//! Reads a level's objects from a table or JSON. `docs/files.md` describes the format.

mod json;

use std::collections::BTreeMap;

use serde::Serialize;

use super::table::{Column, Row, Table};
use super::text::{decode_table, unpack};
use crate::error::ensure;
use crate::{Error, Result};

/// These are the planner's limits.
const MAX_OBJECTS: usize = 2_000_000;
const MAX_BYTES: f64 = 1e15;

const ID: usize = 0;
const X: usize = 1;
const Y: usize = 2;
const Z: usize = 3;
const ASSET: usize = 4;
const BYTES: usize = 5;
const KIND: usize = 6;
const REQUIRED: usize = 7;
const SCALE: usize = 8;
const ROTATION: usize = 9;
const COLUMNS: &[Column] = &[
    Column { names: &["id"], is_required: true, holds_numbers: true },
    Column { names: &["x"], is_required: true, holds_numbers: true },
    Column { names: &["y"], is_required: true, holds_numbers: true },
    Column { names: &["z"], is_required: false, holds_numbers: true },
    Column { names: &["asset"], is_required: false, holds_numbers: false },
    Column { names: &["bytes"], is_required: false, holds_numbers: true },
    Column { names: &["kind"], is_required: false, holds_numbers: false },
    Column { names: &["required"], is_required: false, holds_numbers: true },
    Column { names: &["scale"], is_required: false, holds_numbers: true },
    Column { names: &["rotation"], is_required: false, holds_numbers: true },
];

/// One placed object. It has an asset, or else both a size and a kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CatalogueObject {
    /// The object's id, which is unique in its file.
    pub id: u32,
    /// A path with forward slashes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asset: Option<String>,
    /// The object's size, as a whole number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<f64>,
    /// What the game's table of importance calls it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The position along the ground's first axis, in the map's units.
    pub x: f64,
    /// The position along the ground's second axis.
    pub y: f64,
    /// The position along the third axis, which is the height unless the file's y is up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub z: Option<f64>,
    /// What the model's size is multiplied by, which is above 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    /// The turn about the up axis, in radians.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<f64>,
    /// Whether the game cannot do without it.
    pub required: bool,
}

/// A table's row or a JSON object. A field is named by its index in `COLUMNS`.
trait Record {
    /// Where the record is in its file, such as "line 3".
    fn place(&self) -> String;
    /// The field's text, which is empty where the field is absent.
    fn text(&self, field: usize) -> &str;
    fn number(&self, field: usize) -> Result<f64>;
    fn flag(&self, field: usize) -> Result<bool>;
    fn refuse(&self, field: usize, fault: &str) -> Error;
}

/// Reads a table or JSON, gzipped or not, and keeps its order.
///
/// # Errors
/// If a value cannot be read with certainty or an id is doubled, with the place and the fix; or if
/// the file has over 256 MiB of text or 2 million objects.
pub fn read_catalogue(file: &[u8]) -> Result<Vec<CatalogueObject>> {
    let bytes = unpack(file)?;
    let text = decode_table(&bytes)?;
    let mut collector = Collector::default();
    if json::is_json(&text) {
        json::for_each_object(&text, |object| collector.add(object))?;
    } else {
        let table = Table::open(&text, COLUMNS)?;
        check_count(table.row_count())?;
        table.for_each_row(|row| collector.add(row))?;
    }
    Ok(collector.objects)
}

fn check_count(count: usize) -> Result<()> {
    ensure!(
        count <= MAX_OBJECTS,
        LimitExceeded,
        "a catalogue has at most {MAX_OBJECTS} objects, got {count}"
    );
    Ok(())
}

#[derive(Default)]
struct Collector {
    objects: Vec<CatalogueObject>,
    places: BTreeMap<u32, String>,
}

impl Collector {
    fn add(&mut self, record: &dyn Record) -> Result<()> {
        let whole = |field, most: f64| match record.number(field) {
            Ok(value) if (0.0..=most).contains(&value) && value.fract() == 0.0 => Ok(value),
            // A doubtful mark between digits has advice of its own.
            Err(error) if record.text(field).contains(|c: char| c.is_ascii_digit()) => Err(error),
            _ => Err(record.refuse(field, &format!("not a whole number from 0 to {most}"))),
        };
        let text = |field| Some(record.text(field)).filter(|text| !text.is_empty());
        let number = |field| text(field).map(|_| record.number(field)).transpose();
        let object = CatalogueObject {
            id: whole(ID, u32::MAX.into())? as u32,
            asset: text(ASSET).map(|path| path.replace('\\', "/").trim_start_matches("./").into()),
            bytes: text(BYTES).map(|_| whole(BYTES, MAX_BYTES)).transpose()?,
            kind: text(KIND).map(String::from),
            x: record.number(X)?,
            y: record.number(Y)?,
            z: number(Z)?,
            scale: number(SCALE)?,
            rotation: number(ROTATION)?,
            required: record.flag(REQUIRED)?,
        };
        if object.scale.is_some_and(|scale| scale <= 0.0) {
            return Err(record.refuse(SCALE, "not above 0"));
        }
        ensure!(
            object.asset.is_some() || (object.bytes.is_some() && object.kind.is_some()),
            BadData,
            "{}: an object needs an asset, or else both bytes and a kind",
            record.place()
        );
        if let Some(place) = self.places.insert(object.id, record.place()) {
            return Err(record.refuse(ID, &format!("as in {place}; give each object its own")));
        }
        self.objects.push(object);
        Ok(())
    }
}

impl Record for Row<'_> {
    fn place(&self) -> String {
        format!("line {}", self.line)
    }

    fn text(&self, field: usize) -> &str {
        Row::text(self, field)
    }

    fn number(&self, field: usize) -> Result<f64> {
        Row::number(self, field)
    }

    fn flag(&self, field: usize) -> Result<bool> {
        Row::flag(self, field)
    }

    fn refuse(&self, field: usize, fault: &str) -> Error {
        Row::refuse(self, field, fault)
    }
}
